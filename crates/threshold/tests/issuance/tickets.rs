//! A ticket changes with anything that is signed, and with nothing else.

use std::collections::BTreeSet;

use quorate_bbs::{Scheme, Suite};
use quorate_credential::{Contents, Definition, HolderSecret, Question};
use quorate_testing::rng;
use quorate_threshold::ceremony::{Handover, Plan};
use quorate_threshold::committee::{Membership, Secret};
use quorate_threshold::issuance::raw::RawOrder;
use quorate_threshold::issuance::{Error, Signer, credential};
use quorate_threshold::local::{Node, local_identity, local_roster, run_locally, run_tampered};
use quorate_threshold::reshare::Epochs;
use quorate_wire::{Digest, Writer, decode};

use crate::credentials;
use crate::network::{NOW, Network, order, replace, route};

const COMMITMENT_BYTES: usize = 48;

fn ticket(network: &Network, request: &[u8]) -> Digest {
    let addressed = network.signers[0].admit(request, NOW).expect("it is valid");
    addressed.request.ticket(&network.committee).expect("it is valid")
}

fn raw_ticket(network: &mut Network, order: &RawOrder, set: &[usize]) -> Digest {
    let (_, requests) = network.request(order, set);
    ticket(network, &requests[0])
}

#[test]
fn a_raw_ticket_follows_the_contents_alone() {
    let mut network = Network::unlinked(2, 3, 1);
    let mut seen = BTreeSet::new();
    for scheme in Scheme::ALL {
        for hidden in [&[][..], &[0]] {
            let base = || order(scheme, hidden);
            for order in [
                base(),
                RawOrder { messages: vec![b"secreT", b"Ada", b""], ..base() },
                RawOrder { messages: vec![b"secret", b"Eve", b""], ..base() },
                RawOrder { messages: vec![b"secret", b"Ada"], ..base() },
                RawOrder { header: b"other", ..base() },
                RawOrder { suite: Suite::ALL[1], ..base() },
            ] {
                let first = raw_ticket(&mut network, &order, &[1, 2]);
                assert!(seen.insert(first));
                assert_eq!(raw_ticket(&mut network, &order, &[1, 2]), first);
                assert_eq!(raw_ticket(&mut network, &order, &[1, 3]), first);
            }
        }
        let fresh = RawOrder { blinding: &[8; 32], ..order(scheme, &[0]) };
        assert!(seen.insert(raw_ticket(&mut network, &fresh, &[1, 2])));
        let mut stranger = Network::unlinked(2, 3, 2);
        assert!(seen.insert(raw_ticket(&mut stranger, &order(scheme, &[]), &[1, 2])));
    }
}

#[test]
fn a_paid_commitment_does_not_carry_another_hidden_message() {
    let mut network = Network::unlinked(2, 2, 1);
    for scheme in Scheme::ALL {
        let paid = order(scheme, &[0]);
        let other = RawOrder { messages: vec![b"secreT", b"Ada", b""], ..order(scheme, &[0]) };
        let [paid, other] = [paid, other].map(|order| network.request(&order, &[1, 2]).1.remove(0));
        let commitment = |request: &[u8]| {
            let addressed = network.signers[0].admit(request, NOW).unwrap();
            addressed.request.subject().last_chunk::<COMMITMENT_BYTES>().copied().unwrap()
        };
        let forged = replace(&other, &commitment(&other), &commitment(&paid));
        assert_eq!(ticket(&network, &forged), ticket(&network, &paid));
        assert_eq!(
            network.check(1, &forged).err(),
            Some(Error::Subject(quorate_bbs::Error::InvalidProof))
        );
    }
}

/// A type with an open boolean and a hidden one.
fn definition(name: &str, scheme: Scheme) -> Definition {
    let mut writer = Writer::new();
    writer
        .bytes(name)
        .value(&scheme)
        .u32(1000)
        .list([("a", false), ("b", true)], |writer, (name, hidden)| {
            writer.bytes(name).u8(3).flag(false).flag(hidden).flag(false)
        });
    Definition::new(decode(&writer.finish()).expect("it decodes")).expect("the definition is valid")
}

#[test]
fn a_credential_ticket_follows_the_contents_alone() {
    let types = [("a", Scheme::Bbs), ("b", Scheme::Bbs), ("c", Scheme::BbsPlus)];
    let types = types.map(|(name, scheme)| definition(name, scheme));
    let mut network = Network::of(&local_roster(2, 3).issuing(types.to_vec()).unwrap(), 1);
    let mut seen = BTreeSet::new();
    for definition in &types {
        // The open value, the hidden one, the expiry, the holder's secret and the blinding.
        for changed in 0..=5 {
            let [open, hidden, later, secret, blinding] =
                [1, 2, 3, 4, 5].map(|k| u8::from(k == changed));
            let contents = Writer::new()
                .u64(NOW + 100 + u64::from(later))
                .count(2)
                .bytes([3, open])
                .bytes([3, hidden])
                .flag(false)
                .finish();
            let [first, second] = [[1, 2], [1, 3]].map(|set| {
                let order = credential::Order {
                    definition,
                    contents: Contents::new(&decode(&contents).unwrap(), definition).unwrap(),
                    secret: &HolderSecret::from_seed(&[secret; 32]),
                    blinding: &[blinding; 32],
                    certificate: None,
                    extras: vec![Question::default(), Question::default()],
                };
                let route = route(&set, NOW + 60 + set[1] as u64);
                let (_, requests) =
                    order.request(&network.committee, &route, &mut network.rng).unwrap();
                ticket(&network, &requests[0])
            });
            assert_eq!(first, second);
            assert!(seen.insert(first));
        }
    }
}

#[test]
fn an_enrolment_certificate_leaves_the_ticket_alone() {
    let mut network = credentials::network();
    let certificates = [None, credentials::certify(&network, 1, &credentials::ALL)];
    assert!(certificates[1].is_some());
    let [without, with] =
        certificates.map(|each| credentials::request(&mut network, [1, 3], 1, NOW + 100, each));
    assert_eq!(ticket(&network, &without), ticket(&network, &with));
}

#[test]
fn a_refresh_leaves_the_ticket_alone() {
    let old = run_locally(2, 2, &mut rng(1));
    let parent = old[0].committee();
    let plan = Handover::new(parent.clone(), &[1, 2], parent.roster().clone(), vec![]).unwrap();
    let node = |member: &Membership| Node {
        plan: Plan::Reshare(plan.clone().into()),
        identity: local_identity(member.party())
            .with_link_key(Secret::decode(&member.secret()).unwrap().link_key()),
        secret: Some(member.secret()),
        epochs: Epochs { highest: 1, tolerance: 0 },
    };
    let mut new = run_tampered(old.iter().map(node).collect(), &mut rng(2), |_, _| ());
    let Ok((_, Some(renewed))) = new.remove(0) else { panic!("it stays a member") };
    assert_ne!(renewed.committee().digest(), parent.digest());

    let [before, after] = [old.into_iter().next().unwrap(), renewed].map(|member| {
        let (committee, signers) =
            (member.committee().clone(), vec![Signer::new(member, 1).unwrap()]);
        let mut network = Network { committee, signers, mask_offers: [].into(), rng: rng(3) };
        Scheme::ALL.map(|scheme| raw_ticket(&mut network, &order(scheme, &[0]), &[1, 2]))
    });
    assert_eq!(before, after);
}
