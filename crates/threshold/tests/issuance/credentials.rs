use quorate_credential::{Contents, ContentsFields, Definition, HolderSecret, Question};
use quorate_threshold::committee::{self, Purpose};
use quorate_threshold::enrolment::reservation::{EnrolmentStep, Reservation};
use quorate_threshold::enrolment::{self, Account, Certificate, Enrolment};
use quorate_threshold::issuance::{Error, credential, raw};
use quorate_threshold::local::{local_identity, local_roster};
use quorate_wire::{Reader, Writer, decode};

use crate::network::{NOW, Network, party, replace, route};

const VALID_FOR: u64 = 10_000;

/// A type with a boolean attribute for each owner.
fn definition(name: &str, owners: &[usize]) -> Definition {
    let mut writer = Writer::new();
    writer.bytes(name).u8(0).u32(VALID_FOR as u32).list(owners, |writer, &owner| {
        writer.bytes(format!("of{owner}")).u8(3).flag(false).flag(false).flag(true).count(owner)
    });
    Definition::new(decode(&writer.finish()).expect("it decodes")).expect("the definition is valid")
}

pub fn network() -> Network {
    Network::of(
        &local_roster(2, 3).issuing(vec![definition("card", &[3])]).expect("it is valid"),
        1,
    )
}

pub fn request(
    network: &mut Network,
    set: [usize; 2],
    seed: u8,
    expires: u64,
    certificate: Option<Certificate>,
) -> Vec<u8> {
    let definition = &definition("card", &[3]);
    let contents = ContentsFields { expires, values: vec![&[3, 1]], handle: None };
    let order = credential::Order {
        definition,
        contents: Contents::new(&contents, definition).expect("they fit"),
        secret: &HolderSecret::from_seed(&[seed; 32]),
        blinding: &[7; 32],
        certificate,
        extras: vec![Question::default(), Question::default()],
    };
    order
        .request(&network.committee, &route(&set, NOW + 60), &mut network.rng)
        .expect("it is valid")
        .1
        .remove(0)
}

fn check(network: &Network, request: &[u8], account: Option<&str>) -> Result<(), Error> {
    let addressed = network.signers[0].admit(request, NOW)?;
    credential::CredentialView::check(&network.committee, &addressed, account.map(Into::into), NOW)
        .map(drop)
}

fn enrolment(network: &Network, seed: u8) -> Enrolment {
    let key = network.committee.public_key(Purpose::Bbs).to_compressed();
    Enrolment::new(HolderSecret::from_seed(&[seed; 32]).commitment(&key), NOW, VALID_FOR)
}

/// `acknowledgers` are the claimed issuer, the one that really signs, and the account.
pub fn certify(
    network: &Network,
    seed: u8,
    acknowledgers: &[(usize, usize, &str)],
) -> Option<Certificate> {
    let (enrolment, committee) = (enrolment(network, seed), &network.committee);
    let reply = |&(_, signer, account): &(_, _, &str)| {
        enrolment.acknowledge(committee, &local_identity(party(signer)), account.into())
    };
    let replies = Vec::from_iter(acknowledgers.iter().map(reply));
    let replies = acknowledgers
        .iter()
        .zip(&replies)
        .map(|(&(number, ..), reply)| (party(number), &reply[..]));
    enrolment.certify(committee, &Vec::from_iter(replies))
}

pub const ALL: [(usize, usize, &str); 3] = [(1, 1, "ada"), (2, 2, "ada"), (3, 3, "ada")];

#[test]
fn a_holder_cannot_leave_an_owner_out() {
    let mut network = network();
    let [with, without] =
        [[1, 3], [1, 2]].map(|set| request(&mut network, set, 1, NOW + 100, None));
    assert_eq!(check(&network, &with, None), Ok(()));
    assert_eq!(check(&network, &without, None), Err(Error::OwnerLeftOut(3)));
}

#[test]
fn the_type_its_key_and_its_validity_are_the_committees() {
    const PURPOSE: usize = 1 + 4 + 32;
    let mut network = network();
    let honest = request(&mut network, [1, 3], 1, NOW + VALID_FOR, None);
    assert_eq!(check(&network, &replace(&honest, b"card", b"cart"), None), Err(Error::UnknownType));
    let mut other_key = honest.clone();
    other_key[PURPOSE] = 1;
    assert_eq!(check(&network, &other_key, None), Err(Error::WrongKey));
    let addressed = network.signers[0].admit(&honest, NOW).unwrap();
    assert_eq!(raw::Subject::check(&network.committee, &addressed).err(), Some(Error::WrongKey));
    for expires in [NOW - 600, NOW + VALID_FOR + 601, u64::MAX] {
        let request = request(&mut network, [1, 3], 1, expires, None);
        assert_eq!(check(&network, &request, None), Err(Error::BadExpiry));
    }
}

#[test]
fn a_definition_that_no_signers_could_issue_is_refused() {
    for definitions in [
        vec![definition("a", &[4])],
        vec![definition("a", &[1, 2, 3])],
        vec![definition("a", &[]); 2],
    ] {
        assert!(matches!(
            local_roster(2, 3).issuing(definitions),
            Err(committee::Error::Definition(_))
        ));
    }
}

#[test]
fn an_account_gets_credentials_on_its_enrolled_secret_only() {
    let mut network = network();
    let mut apply = |seed, enrolled: Option<u8>, account| {
        let certificate = enrolled.and_then(|seed| certify(&network, seed, &ALL));
        let request = request(&mut network, [1, 3], seed, NOW + 100, certificate);
        check(&network, &request, Some(account))
    };
    assert_eq!(apply(1, Some(1), "ada"), Ok(()));
    assert_eq!(apply(1, None, "ada"), Err(Error::NotEnrolled));
    assert_eq!(apply(1, Some(1), "eve"), Err(Error::NotEnrolled));
    assert_eq!(apply(2, Some(1), "ada"), Err(quorate_credential::Error::InvalidProof.into()));
}

#[test]
fn no_credential_outlives_its_enrolment() {
    let mut network = network();
    let short = Enrolment { until: NOW + 100, ..enrolment(&network, 1) };
    let replies = [1, 2, 3]
        .map(|k| short.acknowledge(&network.committee, &local_identity(party(k)), "ada".into()));
    let replies = [1, 2, 3].map(|k| (party(k), &replies[k - 1][..]));
    for (expires, outcome) in [(NOW + 100, Ok(())), (NOW + 101, Err(Error::NotEnrolled))] {
        let certificate = short.certify(&network.committee, &replies);
        let request = request(&mut network, [1, 3], 1, expires, certificate);
        assert_eq!(check(&network, &request, Some("ada")), outcome);
    }
}

#[test]
fn a_certificate_needs_a_quorum_of_distinct_issuers() {
    const SIGNATURES: usize = 1 + 48 + 8;
    let mut network = network();
    for third in [(2, 2, "ada"), (3, 2, "ada"), (3, 3, "eve")] {
        assert!(certify(&network, 1, &[ALL[0], ALL[1], third]).is_none());
    }
    let honest = certify(&network, 1, &ALL).unwrap().write(&mut Writer::new()).finish();
    let (head, signatures) = (&honest[..SIGNATURES], honest[SIGNATURES + 4..].as_chunks::<68>().0);
    for forged in
        [&[signatures[0], signatures[1]][..], &[signatures[0], signatures[1], signatures[1]]]
    {
        let forged = Writer::new().array(head).list(forged, Writer::array).finish();
        let certificate = Reader::whole(&forged, Certificate::read).unwrap();
        let request = request(&mut network, [1, 3], 1, NOW + 100, Some(certificate));
        assert_eq!(check(&network, &request, Some("ada")), Err(Error::NotEnrolled));
    }
}

#[test]
fn any_two_quorums_share_an_honest_issuer() {
    for (threshold, size, expected) in [(2, 2, 2), (2, 3, 3), (2, 4, 3), (3, 5, 4)] {
        let quorum = enrolment::quorum_of(threshold, size);
        assert_eq!(quorum, expected);
        assert!(2 * quorum - size > threshold - 1);
    }
}

#[test]
fn an_enrolment_cannot_bind_an_account_for_longer_than_a_credential_needs() {
    let network = network();
    let honest = Reservation::new(enrolment(&network, 1), NOW);
    let admit = |until, lapses| {
        let reservation =
            Reservation { enrolment: Enrolment { until, ..honest.enrolment }, lapses };
        let request = reservation.reserve(&network.committee, "token");
        Reservation::admit(&network.committee, &request, NOW).err()
    };
    let (until, lapses) = (honest.enrolment.until, honest.lapses);
    assert_eq!(admit(until, lapses), None);
    for (until, lapses) in
        [(NOW + 3 * VALID_FOR, lapses), (NOW, lapses), (until, NOW), (until, NOW + 601)]
    {
        assert_eq!(admit(until, lapses), Some(Error::Expired));
    }
}

#[test]
fn a_commit_needs_a_quorum_of_grants_for_its_own_account_and_secret() {
    /// The version, the committee and the step, the reservation, the account "ada" and no handle.
    const GRANTS: usize = (1 + 32 + 1) + (48 + 8 + 8) + (4 + 3 + 1);
    let network = network();
    let committee = &network.committee;
    let commit = |seed, account| {
        let reservation = Reservation::new(enrolment(&network, seed), NOW);
        let grants = [1, 2, 3].map(|k| {
            reservation.grant(committee, &local_identity(party(k)), Account::from(account))
        });
        let grants = [1, 2, 3].map(|k| (party(k), &grants[k - 1][..]));
        assert!(reservation.commit(committee, &grants[..2]).is_none());
        // Grants lapse, so they must not make a certificate.
        assert!(reservation.enrolment.certify(committee, &grants).is_none());
        reservation.commit(committee, &grants).unwrap()
    };
    let honest = commit(1, "ada");
    let (_, step, account) = Reservation::admit(committee, &honest, NOW).unwrap();
    assert_eq!((step, account.name), (EnrolmentStep::Commit, "ada"));
    assert_eq!(Reservation::admit(committee, &honest, NOW + 300).err(), Some(Error::Expired));

    let (head, grants) = (&honest[..GRANTS], honest[GRANTS + 4..].as_chunks::<68>().0);
    let with = |grants: &[[u8; 68]]| Writer::new().array(head).list(grants, Writer::array).finish();
    assert_eq!(with(grants), honest);
    for forged in [
        with(&grants[..2]),
        with(&[grants[0], grants[1], grants[1]]),
        [head, &commit(2, "ada")[GRANTS..]].concat(),
        [head, &commit(1, "eve")[GRANTS..]].concat(),
    ] {
        assert_eq!(Reservation::admit(committee, &forged, NOW).err(), Some(Error::NotEnrolled));
    }
}
