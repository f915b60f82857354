//! Two issuers with two replicas each.

use quorate_bbs::Scheme;
use quorate_ot::Check;
use quorate_testing::rng;
use quorate_threshold::committee::{Member, Membership, Roster};
use quorate_threshold::issuance::{Error, Signer, raw};
use quorate_threshold::{link, local};
use zeroize::Zeroizing;

use crate::network::{NOW, Network, order, party, replica, route, slices};

type Seat = (usize, u8);
type Link = Zeroizing<Vec<u8>>;

struct Cluster(Vec<Membership>);

impl Cluster {
    fn new(seed: u64) -> Self {
        let doubled = |member: &Member| Member {
            replicas: vec![format!("{}/2", member.url)],
            ..member.clone()
        };
        let members = local::local_roster(2, 2).members().iter().map(doubled).collect();
        let roster = Roster::new(2, members).expect("it is valid");
        let members = local::run_roster(&roster, &mut rng(seed), |_, _| ()).into_iter();
        Self(members.map(|member| member.expect("all are honest")).collect())
    }

    fn open(&self, (issuer, replica): Seat) -> Result<Signer, Error> {
        let member = &self.0[issuer - 1];
        let copy = Membership::restore(member.committee().clone(), &member.secret());
        Signer::new(copy.expect("the secret is its own"), replica)
    }

    fn signer(&self, seat: Seat) -> Signer {
        self.open(seat).expect("it is in the roster")
    }

    /// Links replica `a` of issuer 1, which takes its peer for `believed`, to replica `b` of issuer 2.
    fn link(&self, a: u8, b: u8, believed: u8) -> Result<[Link; 2], Error> {
        let (rng, mut one, mut two) = (&mut rng(3), self.signer((1, a)), self.signer((2, b)));
        let (x, from_a) = link::open(&one, replica(2, believed), b"channel", rng)?;
        let (y, from_b) = link::open(&two, replica(1, a), b"channel", rng)?;
        let ((x, from_a), (y, from_b)) = (x.receive(&from_b, rng)?, y.receive(&from_a, rng)?);
        let ((x, from_a), (y, from_b)) = (x.receive(&from_b, rng)?, y.receive(&from_a, rng)?);
        Ok([x.finish(&mut one, &from_b)?, y.finish(&mut two, &from_a)?])
    }

    /// Signers that did not make their link themselves.
    fn network(&self, a: u8, b: u8) -> Network {
        let mut signers = vec![self.signer((1, a)), self.signer((2, b))];
        for (signer, link) in signers.iter_mut().zip(self.link(a, b, b).expect("they link")) {
            signer.attach(&link).expect("it is its own");
        }
        Network {
            committee: self.0[0].committee().clone(),
            signers,
            mask_offers: [].into(),
            rng: rng(4),
        }
    }
}

fn request(
    network: &mut Network,
    replicas: [u8; 2],
) -> Result<(raw::Pending, Vec<Vec<u8>>), Error> {
    let mut route = route(&[1, 2], NOW + 60);
    [route.signers[0].replica, route.signers[1].replica] = replicas;
    order(Scheme::Bbs, &[0]).request(&network.committee, &route, &mut network.rng)
}

#[test]
fn any_replicas_sign_on_attached_links() {
    let cluster = Cluster::new(1);
    for [a, b] in [[1, 2], [2, 1], [2, 2]] {
        let mut network = cluster.network(a, b);
        let (pending, requests) = request(&mut network, [a, b]).unwrap();
        let replies = network.replies(&[1, 2], &requests, |_, _| ()).unwrap();
        assert!(pending.finish(&slices(&replies)).is_ok());
    }
}

#[test]
fn a_request_runs_only_on_the_replicas_that_it_names() {
    let cluster = Cluster::new(1);
    let mut network = cluster.network(1, 1);
    let (_, requests) = request(&mut network, [1, 2]).unwrap();
    assert_eq!(network.check(2, &requests[1]).err(), Some(Error::WrongReplica));
    assert_eq!(network.start(1, &requests[0], "ada").err(), Some(Error::NoLink(party(2))));
    for unlisted in [0, 3] {
        assert_eq!(request(&mut network, [1, unlisted]).err(), Some(Error::BadSignerSet));
        assert_eq!(cluster.open((1, unlisted)).err(), Some(Error::WrongReplica));
        assert_eq!(cluster.link(1, 1, unlisted).err(), Some(Error::NoLink(party(2))));
    }
}

#[test]
fn ends_that_disagree_on_a_replica_get_no_link_and_no_ban() {
    assert_eq!(Cluster::new(1).link(1, 1, 2).err(), Some(Error::BadOpening(party(2))));
}

#[test]
fn a_link_fits_one_replica_of_one_committee() {
    let cluster = Cluster::new(1);
    let [link, _] = cluster.link(1, 1, 1).unwrap();
    for mut other in
        [cluster.signer((1, 2)), cluster.signer((2, 1)), Cluster::new(2).signer((1, 1))]
    {
        assert_eq!(other.attach(&link), Err(Error::ForeignLink));
    }
    assert_eq!(cluster.signer((1, 1)).attach(&link[..link.len() - 1]), Err(Error::ForeignLink));
}

#[test]
fn a_failed_check_ends_the_links_to_all_of_a_peers_replicas() {
    const EXTENSION_BLOCKS: usize = 96 + 32;
    let cluster = Cluster::new(1);
    let mut network = cluster.network(1, 1);
    let [to_second, _] = cluster.link(1, 2, 2).unwrap();
    network.signers[0].attach(&to_second).unwrap();
    let (_, requests) = request(&mut network, [1, 1]).unwrap();
    let cheat =
        |hop, message: &mut Vec<u8>| message[EXTENSION_BLOCKS] ^= u8::from(hop == (1, 2, 1));
    let verdict = Error::FailedCheck(party(2), Check::Extension);
    assert_eq!(network.replies(&[1, 2], &requests, cheat), Err((1, verdict)));

    let (_, requests) = request(&mut network, [1, 2]).unwrap();
    assert_eq!(network.start(1, &requests[0], "ada").err(), Some(Error::Banned(party(2))));
    assert_eq!(network.signers[0].attach(&to_second), Err(Error::Banned(party(2))));
}

#[test]
fn a_claimed_request_is_not_admitted_again() {
    let mut network = Network::unlinked(2, 2, 1);
    let (_, requests) = request(&mut network, [1, 1]).unwrap();
    let signer = &mut network.signers[0];
    let addressed = signer.admit(&requests[0], NOW).unwrap();
    assert_eq!(signer.claim(&addressed.request, NOW), Ok(()));
    assert_eq!(signer.claim(&addressed.request, NOW), Err(Error::Replayed));
    assert_eq!(signer.admit(&requests[0], NOW).err(), Some(Error::Replayed));
}
