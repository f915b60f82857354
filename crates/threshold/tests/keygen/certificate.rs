//! Certificates that were changed after signing, or that all members signed though they are wrong.

use proptest::prelude::*;
use proptest::sample::Index;
use quorate_curve::{
    CurveAffine, G2_BYTES, G2Affine, G2Projective, Group, Scalar, challenge_scalar,
};
use quorate_testing::{rng, seeded};
use quorate_threshold::committee::{CertificateFields, Committee, Error, Purpose};
use quorate_threshold::local::{local_identity, run_locally};
use quorate_wire::{Malformed, Transcript, Writer};

use crate::support::{members, party, point_outside_g2};

/// The fields of a certificate, encoded here from the format's description.
#[derive(Clone)]
struct Fields {
    version: u8,
    epoch: u32,
    threshold: usize,
    members: Vec<(String, [u8; 64])>,
    /// For each purpose, P(0) to P(n).
    points: [Vec<[u8; G2_BYTES]>; 3],
    signatures: Vec<Vec<u8>>,
}

/// P(0) to P(3) for a polynomial given by its coefficients, lowest first.
fn points(coefficients: &[u64]) -> Vec<[u8; G2_BYTES]> {
    let at = |x| Scalar::from(coefficients.iter().rev().fold(0, |sum, c| sum * x + c));
    (0..=3).map(|x| (G2Projective::generator() * at(x)).to_compressed()).collect()
}

impl Fields {
    fn valid() -> Self {
        let members = members(3).into_iter().map(|each| (each.url, each.identity.to_bytes()));
        let (members, points) =
            (members.collect(), [points(&[5, 7]), points(&[11, 13]), points(&[17, 19])]);
        Self { version: 1, epoch: 1, threshold: 2, members, points, signatures: vec![] }.signed()
    }

    fn statement(&self) -> Vec<u8> {
        Writer::new()
            .u8(self.version)
            .u32(self.epoch)
            .flag(false) // No parent.
            .count(self.threshold)
            .list(&self.members, |writer, (url, identity)| {
                writer.bytes(url).count(0).array(identity)
            })
            .count(0) // No credential definitions.
            .array(self.points.concat().concat())
            .finish()
    }

    fn signed(self) -> Self {
        let digest = Transcript::new("committee").field(self.statement()).digest();
        let signatures = [1, 2, 3].map(|number| {
            let (share, nonce) = (Scalar::from(5 + 7 * number as u64), Scalar::from(99));
            let [point, first] =
                [share, nonce].map(|s| (G2Projective::generator() * s).to_compressed());
            let challenge = challenge_scalar(
                Transcript::new("possession").field(digest).field(point).field(first),
            );
            let by_share = [challenge, nonce + challenge * share].map(|s| s.to_bytes_be());
            [&local_identity(party(number)).sign(&digest), by_share.as_flattened()].concat()
        });
        Self { signatures: signatures.into(), ..self }
    }

    fn encode(&self) -> Vec<u8> {
        [self.statement(), self.signatures.concat()].concat()
    }
}

fn changed(change: impl FnOnce(&mut Fields)) -> Fields {
    let mut fields = Fields::valid();
    change(&mut fields);
    fields
}

fn after_signing(change: impl FnOnce(&mut Fields)) -> Option<Error> {
    Committee::decode(&changed(change).encode()).err()
}

fn before_signing(change: impl FnOnce(&mut Fields)) -> Option<Error> {
    Committee::decode(&changed(change).signed().encode()).err()
}

#[test]
fn the_format_is_as_described() {
    let fields = Fields::valid();
    let committee = Committee::decode(&fields.encode()).unwrap();
    assert_eq!(committee.encode(), fields.encode());
    assert_eq!((committee.epoch(), committee.threshold(), committee.roster().size()), (1, 2, 3));
    for (purpose, points) in Purpose::ALL.into_iter().zip(&fields.points) {
        assert_eq!(quorate_wire::decode(&[purpose as u8]), Ok(purpose));
        assert_eq!(committee.public_key(purpose).to_compressed(), points[0]);
        assert_eq!(committee.public_share(purpose, party(3)).unwrap().to_compressed(), points[3]);
        assert_eq!(committee.public_share(purpose, party(4)), None);
    }
    assert!(quorate_wire::decode::<Purpose>(&[Purpose::ALL.len() as u8]).is_err());
}

#[test]
fn all_members_of_a_ceremony_hold_one_valid_certificate_of_epoch_one() {
    let memberships = run_locally(3, 4, &mut rng(1));
    let committee = Committee::decode(&memberships[0].committee().encode()).unwrap();
    assert_eq!(committee.epoch(), 1);
    assert!(memberships.iter().all(|membership| *membership.committee() == committee));
}

#[test]
fn the_signatures_cover_every_field() {
    let changes: [fn(&mut Fields); 6] = [
        |fields| fields.threshold = 3,
        |fields| fields.members[2].0.push_str(":8443"),
        |fields| fields.members[2].1 = local_identity(party(9)).public().to_bytes(),
        |fields| fields.points[0] = points(&[5, 8]),
        |fields| fields.points[1] = points(&[12, 13]),
        |fields| fields.points.swap(0, 1),
    ];
    for change in changes {
        assert_eq!(after_signing(change), Some(Error::Signature(party(1))));
    }
}

#[test]
fn every_member_must_sign_in_its_own_place() {
    for number in 1..=3 {
        let refused = Some(Error::Signature(party(number)));
        assert_eq!(after_signing(|fields| fields.signatures[number - 1][0] ^= 1), refused);
        assert_eq!(
            after_signing(|f| f.signatures[number - 1] = f.signatures[number % 3].clone()),
            refused
        );
    }
    let malformed = |fault| Some(Error::Malformed(Malformed(fault)));
    assert_eq!(after_signing(|fields| fields.signatures.truncate(2)), malformed("too few bytes"));
    assert_eq!(
        after_signing(|fields| fields.signatures.push(vec![0; 128])),
        malformed("trailing bytes")
    );
}

#[test]
fn members_cannot_sign_for_a_key_that_they_do_not_hold() {
    let copied = before_signing(|fields| fields.points[0] = points(&[6, 7]));
    assert_eq!(copied, Some(Error::Signature(party(1))));
}

#[test]
fn a_signed_certificate_with_a_wrong_roster_is_refused() {
    assert_eq!(before_signing(|fields| fields.version = 3), Some(Error::Version(3)));
    assert_eq!(before_signing(|fields| fields.epoch = 0), Some(Error::Epoch));
    assert_eq!(before_signing(|fields| fields.epoch = 2), Some(Error::Lineage));
    for threshold in [1, 4] {
        let error = before_signing(|fields| fields.threshold = threshold);
        assert_eq!(error, Some(Error::Threshold { threshold, size: 3 }));
    }
    let error = before_signing(|fields| fields.members = vec![fields.members[0].clone(); 33]);
    assert_eq!(error, Some(Error::Size(33)));
    let error = before_signing(|fields| fields.members[1].0 = "https://a.example".into());
    assert!(matches!(error, Some(Error::Url(who, _)) if who == party(2)));
    let error = before_signing(|fields| fields.members[1].1 = [0; 64]);
    assert!(matches!(error, Some(Error::Identity(who, _)) if who == party(2)));
    let error = before_signing(|fields| fields.members[2].0 = fields.members[1].0.clone());
    assert_eq!(error, Some(Error::SameUrl(party(2), party(3))));
    let error = before_signing(|fields| fields.members[2].1 = fields.members[1].1);
    assert_eq!(error, Some(Error::SameIdentity(party(2), party(3))));
}

#[test]
fn more_than_seven_further_replicas_are_refused_by_their_count() {
    let fields = Fields::valid();
    let (url, _) = &fields.members[1];
    let honest = fields.encode();
    let at = honest.windows(url.len()).position(|text| text == url.as_bytes()).unwrap() + url.len();
    let claiming = |count: u32, listed: usize| {
        let replicas = Writer::new().bytes("wss://a.example").finish().repeat(listed);
        let bytes = [&honest[..at], &count.to_le_bytes(), &replicas, &honest[at + 4..]].concat();
        CertificateFields::from_certificate(&bytes).err()
    };
    assert_eq!(claiming(7, 7), None);
    assert_eq!(claiming(8, 8), Some(Error::Replicas(party(2))));
    assert_eq!(claiming(u32::MAX, 0), Some(Error::Replicas(party(2))));
}

#[test]
fn a_signed_certificate_with_wrong_keys_is_refused() {
    let [outside, infinity] = [point_outside_g2(), G2Affine::identity().to_compressed()];
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        let with_point = |x: usize, point| before_signing(|fields| fields.points[index][x] = point);
        for point in [outside, infinity] {
            assert_eq!(with_point(3, point), Some(Error::Share(purpose, party(3))));
        }
        for point in [outside, infinity, G2Affine::generator().to_compressed()] {
            assert_eq!(with_point(0, point), Some(Error::KeyMismatch(purpose)));
        }
        let with_polynomial = |c: &[u64]| before_signing(|fields| fields.points[index] = points(c));
        // A good polynomial passes these checks. The members hold no share of another BBS key.
        let unheld = (purpose == Purpose::Bbs).then_some(Error::Signature(party(1)));
        assert_eq!(with_polynomial(&[2, 3]), unheld);
        assert_eq!(with_polynomial(&[2, 3, 1]), Some(Error::Degree(purpose)));
        assert_eq!(with_polynomial(&[0, 3]), Some(Error::ZeroKey(purpose)));
    }
    let error = before_signing(|fields| fields.points[1] = points(&[5, 13]));
    assert_eq!(error, Some(Error::SameKey(Purpose::Bbs, Purpose::BbsPlus)));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_flipped_bit_or_cut_is_refused(position: Index, bit in 0..8u8) {
        let mut bytes = Fields::valid().encode();
        prop_assert!(Committee::decode(&bytes[..position.index(bytes.len())]).is_err());
        *position.get_mut(&mut bytes) ^= 1u8 << bit;
        prop_assert!(Committee::decode(&bytes).is_err());
    }
}
