use quorate_bbs::{PublicKey, Scheme};
use quorate_credential::revocation::{Head, SignedHead};
use quorate_credential::{Contents, ContentsFields, Definition, HolderSecret, Question};
use quorate_curve::Scalar;
use quorate_threshold::committee::{self, Purpose, Roster};
use quorate_threshold::enrolment::reservation::Reservation;
use quorate_threshold::enrolment::{Account, Certificate, Enrolment};
use quorate_threshold::issuance::revocation::RevocationSubject;
use quorate_threshold::issuance::{Error, Route, credential, raw};
use quorate_threshold::local::{local_identity, local_roster};
use quorate_threshold::revocation::{RevocationOrder, Salt, SaltShares, SignedOrder};
use quorate_wire::{Reader, Writer, decode, encode};

use crate::network::{NOW, Network, order, party, replace, route, slices};

const DAY: u64 = 86_400;

fn definition(name: &str, key: u8, days: u32) -> Definition {
    let encoding = Writer::new().bytes(name).u8(key).u32(days * DAY as u32).count(0).finish();
    Definition::new(decode(&encoding).expect("it decodes")).expect("the definition is valid")
}

fn roster() -> Roster {
    let types = vec![definition("card", 128, 10), definition("plain", 0, 500)];
    local_roster(2, 3).issuing(types).expect("it is valid")
}

fn network() -> Network {
    Network::of(&roster(), 1)
}

fn head(time: u64) -> RevocationSubject {
    RevocationSubject::Head(Head { version: 1, time, list: [9; 32] })
}

fn bar(roster: &Roster, now: u64) -> RevocationSubject {
    RevocationSubject::Order(RevocationOrder::new(roster, "ada".into(), 0, true, now))
}

fn tokenless() -> Route<'static> {
    let mut route = route(&[1, 2], NOW + 60);
    route.signers.iter_mut().for_each(|signer| signer.token = "");
    route
}

fn request(network: &mut Network, subject: &RevocationSubject, route: &Route) -> Vec<u8> {
    subject.request(&network.committee, route, &mut network.rng).expect("it is valid").1.remove(0)
}

#[test]
fn an_order_and_a_head_verify_under_the_bbs_key_and_for_nothing_else() {
    let mut network = network();
    network.link_all(&[1, 2]);
    let [order, head] = [bar(&roster(), NOW), head(NOW)].map(|subject| {
        let (pending, requests) =
            subject.request(&network.committee, &tokenless(), &mut network.rng).unwrap();
        pending.finish(&slices(&network.replies(&[1, 2], &requests, |_, _| ()).unwrap())).unwrap()
    });
    let key = |purpose| PublicKey::from_point(*network.committee.public_key(purpose));
    let check =
        |bytes: &[u8], purpose| decode::<SignedOrder>(bytes).unwrap().check(&key(purpose)).is_ok();
    assert!(check(&order, Purpose::Bbs) && !check(&order, Purpose::BbsPlus));
    assert!(!check(&replace(&order, b"ada", b"eve"), Purpose::Bbs));
    assert!(!check(&replace(&order, b"ada\0\0\0\0\x01", b"ada\0\0\0\0\0"), Purpose::Bbs));
    assert_eq!(decode::<SignedHead>(&head).unwrap().check(&key(Purpose::Bbs), NOW), Ok(()));
}

#[test]
fn a_signer_demands_its_own_time_and_its_own_end() {
    let mut network = network();
    let shorter = local_roster(2, 3).issuing(vec![definition("card", 128, 9)]).unwrap();
    for (subject, valid) in [
        (head(NOW + 60), true),
        (head(NOW - 60), true),
        (head(NOW + 61), false),
        (head(NOW - 61), false),
        (bar(&roster(), NOW - NOW % DAY), true),
        (bar(&roster(), NOW - DAY), false),
        (bar(&roster(), NOW + DAY), false),
        (bar(&shorter, NOW), false),
    ] {
        let request = request(&mut network, &subject, &tokenless());
        assert_eq!(network.check(1, &request).err(), (!valid).then_some(Error::Expired));
    }
}

#[test]
fn an_order_outlasts_the_cards_of_a_retired_type() {
    let end = |roster: &Roster| decode::<u64>(encode(&bar(roster, NOW)).last_chunk::<8>().unwrap());
    assert_eq!(end(&roster()), Ok(NOW - NOW % DAY + 40 * DAY));
    let mut writer = Writer::new();
    let bare = local_roster(2, 3).fields().write(&mut Writer::new()).finish();
    writer
        .array(&bare[..bare.len() - 13])
        .count(1)
        .value(definition("card", 128, 10).fields())
        .bytes("")
        .flag(true)
        .count(0);
    let fields = Reader::whole(&writer.finish(), |reader| {
        committee::RosterFields::read(reader, committee::Version::Two)
    });
    assert_eq!(end(&Roster::from_fields(fields.unwrap()).unwrap()), end(&roster()));
}

#[test]
fn a_head_cannot_be_had_under_another_key_with_a_token_or_by_raw_signing() {
    const PURPOSE: usize = 1 + 4 + 32;
    let mut network = network();
    let honest = request(&mut network, &head(NOW), &tokenless());
    for purpose in [1, 2] {
        let mut other = honest.clone();
        other[PURPOSE] = purpose;
        assert_eq!(network.check(1, &other).err(), Some(Error::WrongKey));
    }
    let with_token = request(&mut network, &head(NOW), &route(&[1, 2], NOW + 60));
    let with_evidence = [&honest[..honest.len() - 4], &[1, 0, 0, 0, 7]].concat();
    for request in [with_token, with_evidence] {
        assert!(matches!(network.check(1, &request), Err(Error::MalformedRequest(_))));
    }
    let disguised =
        raw::RawOrder { header: b"quorate-revocation/v1/head", ..order(Scheme::Bbs, &[]) };
    let request = replace(&network.request(&disguised, &[1, 2]).1[0], b"quorate-", b"quorate/");
    assert_eq!(network.check(1, &request).err(), Some(Error::ReservedHeader));
}

fn salt(network: &Network, own: usize, peer: usize) -> Salt {
    let ((mut shares, _), (_, share)) =
        (SaltShares::new(&network.signers[own - 1]), SaltShares::new(&network.signers[peer - 1]));
    shares
        .add(&network.committee, party(peer), &*share)
        .expect("it is valid")
        .expect("two are enough")
}

#[test]
fn any_t_members_come_to_one_salt_and_a_false_share_is_refused() {
    let network = network();
    let handle = salt(&network, 1, 2).handle("ada", 0);
    for (own, peer) in [(2, 1), (1, 3), (3, 2)] {
        assert_eq!(salt(&network, own, peer).handle("ada", 0), handle);
    }
    let own = salt(&network, 1, 2);
    let stranger = salt(&Network::of(&roster(), 2), 1, 2);
    assert!(
        ![own.handle("ada", 1), own.handle("eve", 0), stranger.handle("ada", 0)].contains(&handle)
    );

    let (mut shares, own) = SaltShares::new(&network.signers[0]);
    let third = SaltShares::new(&network.signers[2]).1;
    for share in [&own[..], &third[..], &third[1..], &[0; 48]] {
        let refused = shares.add(&network.committee, party(2), share).err();
        assert_eq!(refused.and_then(|error| error.culprit()), Some(party(2)));
    }
    assert!(shares.add(&network.committee, party(1), &*own).unwrap().is_none());
}

fn ada(handle: Option<u64>) -> Account<'static> {
    Account { name: "ada", handle: handle.map(Scalar::from) }
}

fn enrolment(network: &Network) -> Enrolment {
    let key = network.committee.public_key(Purpose::Bbs).to_compressed();
    Enrolment::new(HolderSecret::from_seed(&[1; 32]).commitment(&key), NOW, DAY)
}

fn certify(network: &Network, handles: [Option<u64>; 3]) -> Option<Certificate> {
    let (enrolment, committee) = (enrolment(network), &network.committee);
    let replies = [1, 2, 3]
        .map(|k| enrolment.acknowledge(committee, &local_identity(party(k)), ada(handles[k - 1])));
    enrolment.certify(committee, &[1, 2, 3].map(|k| (party(k), &replies[k - 1][..])))
}

/// Whether issuer 1, which takes the wallet for `account`, would start to sign.
fn apply(
    network: &mut Network,
    name: &str,
    certificate: Option<Certificate>,
    account: Option<Account>,
) -> Result<(), Error> {
    let committee = network.committee.clone();
    let definition = committee.roster().credential(name).expect("it is issued");
    let contents = ContentsFields { expires: NOW + 100, values: vec![], handle: None };
    let order = credential::Order {
        definition,
        contents: Contents::new(&contents, definition)?,
        secret: &HolderSecret::from_seed(&[1; 32]),
        blinding: &[7; 32],
        certificate,
        extras: vec![Question::default(), Question::default()],
    };
    let requests = order.request(&committee, &route(&[1, 2], NOW + 60), &mut network.rng)?.1;
    let addressed = network.signers[0].admit(&requests[0], NOW)?;
    let (_, checked) = credential::CredentialView::check(&committee, &addressed, account, NOW)?;
    network.signers[0].start(checked, "ada", None, NOW, &mut network.rng).map(drop)
}

#[test]
fn a_card_needs_a_certificate_with_the_current_handle() {
    let mut network = network();
    network.link_all(&[1, 2]);
    for (name, certified, current, outcome) in [
        ("card", Some(5), Some(ada(Some(5))), Ok(())),
        ("card", Some(5), Some(ada(Some(6))), Err(Error::NotEnrolled)),
        ("plain", Some(5), Some(ada(Some(6))), Err(Error::NotEnrolled)),
        ("card", None, Some(ada(Some(5))), Err(Error::NotEnrolled)),
        // A node that knows no accounts, or no handles, cannot tell whether the wallet made it up.
        ("card", Some(5), None, Err(Error::NotEnrolled)),
        ("card", None, Some(ada(None)), Err(Error::NotEnrolled)),
    ] {
        let certificate = certify(&network, [certified; 3]);
        assert_eq!(apply(&mut network, name, certificate, current), outcome);
    }
    assert!(certify(&network, [Some(5), Some(5), Some(6)]).is_none());

    let honest = certify(&network, [Some(5); 3]).unwrap().write(&mut Writer::new()).finish();
    let forged = replace(&honest, &Scalar::from(5).to_bytes_be(), &Scalar::from(6).to_bytes_be());
    let forged = Reader::whole(&forged, Certificate::read).ok();
    assert_eq!(apply(&mut network, "card", forged, Some(ada(Some(6)))), Err(Error::NotEnrolled));
}

#[test]
fn grants_are_for_one_generation() {
    let network = network();
    let (committee, reservation) = (&network.committee, Reservation::new(enrolment(&network), NOW));
    let grants =
        [1, 2, 3].map(|k| reservation.grant(committee, &local_identity(party(k)), ada(Some(5))));
    let commit =
        reservation.commit(committee, &[1, 2, 3].map(|k| (party(k), &grants[k - 1][..]))).unwrap();
    assert!(Reservation::admit(committee, &commit, NOW).unwrap().2 == ada(Some(5)));
    let moved = replace(&commit, &Scalar::from(5).to_bytes_be(), &Scalar::from(6).to_bytes_be());
    assert_eq!(Reservation::admit(committee, &moved, NOW).err(), Some(Error::NotEnrolled));
}

#[test]
fn an_unknown_key_is_refused() {
    for key in [2, 127, 130] {
        let encoding = Writer::new().bytes("card").u8(key).u32(1).count(0).finish();
        assert!(Definition::new(decode(&encoding).unwrap()).is_err());
    }
}
