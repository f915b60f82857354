//! Certificates that are valid in themselves but do not follow from their parent. They are made
//! here from the format's description, by someone who knows every secret.

use proptest::prelude::*;
use proptest::sample::Index;
use quorate_curve::{G2Projective, Group, Scalar, challenge_scalar};
use quorate_testing::seeded;
use quorate_threshold::committee::{
    Committee, Error, MAX_REPLICAS, MAX_URL_BYTES, Purpose, Roster,
};
use quorate_threshold::local::local_identity;
use quorate_wire::{Digest, Transcript, Writer};

use crate::support::{card, definition, party, roster};

pub struct Draft {
    epoch: u32,
    parent: Option<Digest>,
    operators: Vec<usize>,
    roster: Roster,
    /// The secret keys. Member j's share of each is the key plus j times `slope`.
    keys: [u64; 3],
    slope: u64,
    /// For each approval, the number that it claims and the operator that signs it.
    approvals: Vec<(usize, usize)>,
}

fn public(secret: Scalar) -> [u8; 96] {
    (G2Projective::generator() * secret).to_compressed()
}

impl Draft {
    fn first() -> Self {
        let operators = vec![1, 2, 3, 4];
        let roster = roster(3, &operators).issuing(vec![definition("card", 60)]);
        let roster = roster.expect("it is valid");
        Self {
            epoch: 1,
            parent: None,
            operators,
            roster,
            keys: [5, 11, 17],
            slope: 7,
            approvals: vec![],
        }
    }

    fn second() -> Self {
        Self {
            epoch: 5,
            parent: Some(Self::first().digest()),
            operators: vec![4, 9],
            roster: roster(2, &[4, 9]).issuing(vec![definition("card", 60)]).expect("it is valid"),
            slope: 13,
            approvals: vec![(1, 1), (2, 2), (4, 4)],
            ..Self::first()
        }
    }

    /// Certificates with these rosters, each approved by operators 1 and 2, who lead all of them.
    pub fn chain<const N: usize>(rosters: [Roster; N]) -> [Vec<u8>; N] {
        let (mut epoch, mut parent) = (0, None);
        rosters.map(|roster| {
            epoch += 1;
            let (operators, approvals) = ((1..=roster.size()).collect(), vec![(1, 1), (2, 2)]);
            let draft = Self { epoch, parent, operators, roster, approvals, ..Self::first() };
            parent = Some(draft.digest());
            draft.encode()
        })
    }

    fn share(&self, key: u64, number: usize) -> Scalar {
        Scalar::from(key + self.slope * number as u64)
    }

    fn statement(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.u8(self.roster.version() as u8).u32(self.epoch).optional(self.parent, Writer::array);
        self.roster.fields().write(&mut writer);
        for key in self.keys {
            for number in 0..=self.roster.size() {
                writer.array(public(self.share(key, number)));
            }
        }
        writer.finish()
    }

    fn digest(&self) -> Digest {
        Transcript::new("committee").field(self.statement()).digest()
    }

    fn encode(&self) -> Vec<u8> {
        self.encode_approving(&Transcript::new("committee-approval").field(self.digest()).digest())
    }

    fn encode_approving(&self, approved: &Digest) -> Vec<u8> {
        let (mut writer, digest) = (Writer::new(), self.digest());
        writer.array(self.statement());
        for (&operator, number) in self.operators.iter().zip(1..) {
            let (share, nonce) = (self.share(self.keys[0], number), Scalar::from(99));
            let mut transcript = Transcript::new("possession");
            let challenge = challenge_scalar(
                transcript.field(digest).field(public(share)).field(public(nonce)),
            );
            writer.array(local_identity(party(operator)).sign(&digest));
            writer.array(challenge.to_bytes_be()).array((nonce + challenge * share).to_bytes_be());
        }
        if self.parent.is_some() {
            writer.list(&self.approvals, |writer, &(number, operator)| {
                writer.count(number).array(local_identity(party(operator)).sign(approved))
            });
        }
        writer.finish()
    }
}

fn refusal(certificate: &[u8]) -> Option<Error> {
    Committee::decode_in_chain(certificate, Some(&Draft::first().encode()), &[]).err()
}

fn with(change: impl FnOnce(&mut Draft)) -> Option<Error> {
    let mut draft = Draft::second();
    change(&mut draft);
    refusal(&draft.encode())
}

fn with_approvals(approvals: &[(usize, usize)]) -> Option<Error> {
    with(|draft| draft.approvals = approvals.to_vec())
}

#[test]
fn the_format_is_as_described() {
    let (parent, certificate) = (Draft::first(), Draft::second().encode());
    let committee = Committee::decode_in_chain(&certificate, Some(&parent.encode()), &[]).unwrap();
    assert_eq!((committee.epoch(), committee.parent()), (5, Some(&parent.digest())));
    assert_eq!(committee.encode(), certificate);
}

#[test]
fn approvals_must_reach_the_threshold_of_the_parent() {
    assert_eq!(with_approvals(&[]), Some(Error::TooFewApprovals { given: 0, needed: 2 }));
    let error = with_approvals(&[(1, 1), (4, 4)]);
    assert_eq!(error, Some(Error::TooFewApprovals { given: 2, needed: 3 }));
    assert_eq!(with_approvals(&[(1, 1), (2, 2), (3, 3), (4, 4)]), None);
}

#[test]
fn repeated_or_unordered_approvals_are_refused() {
    assert_eq!(with_approvals(&[(1, 1), (4, 4), (4, 4)]), Some(Error::ApprovalOrder));
    assert_eq!(with_approvals(&[(2, 2), (1, 1), (4, 4)]), Some(Error::ApprovalOrder));
}

#[test]
fn every_approval_must_be_by_the_member_that_it_names() {
    assert_eq!(with_approvals(&[(1, 1), (2, 9), (4, 4)]), Some(Error::Approval(party(2))));
    assert_eq!(with_approvals(&[(1, 1), (2, 2), (5, 5)]), Some(Error::Approval(party(5))));
    assert_eq!(with_approvals(&[(1, 1), (2, 2), (3, 3), (4, 3)]), Some(Error::Approval(party(4))));
}

#[test]
fn neither_a_members_signature_nor_consent_to_another_successor_is_an_approval() {
    let (draft, other) = (Draft::second(), Draft { epoch: 6, ..Draft::second() });
    let for_other = Transcript::new("committee-approval").field(other.digest()).digest();
    for signed in [draft.digest(), for_other] {
        assert_eq!(refusal(&draft.encode_approving(&signed)), Some(Error::Approval(party(1))));
    }
}

#[test]
fn an_invented_certificate_is_valid_alone_but_no_successor() {
    let invented = Draft { approvals: vec![(1, 4), (2, 9), (3, 9)], ..Draft::second() }.encode();
    assert!(Committee::decode(&invented).is_ok());
    assert_eq!(refusal(&invented), Some(Error::Approval(party(1))));
    assert_eq!(with(|draft| draft.parent = Some([0; 32])), Some(Error::OtherParent));
    assert_eq!(refusal(&Draft::first().encode()), Some(Error::OtherParent));
}

#[test]
fn no_key_may_change_even_with_approval() {
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        assert_eq!(with(|draft| draft.keys[index] += 1), Some(Error::KeyChanged(purpose)));
    }
}

#[test]
fn epochs_rise_and_only_the_first_has_no_parent() {
    assert_eq!(with(|draft| draft.epoch = 1), Some(Error::Lineage));
    assert_eq!(with(|draft| draft.parent = None), Some(Error::Lineage));
    let second = Draft::second();
    for (epoch, error) in [(4, Some(Error::NotLater)), (5, Some(Error::NotLater)), (6, None)] {
        let (parent, approvals) = (Some(second.digest()), vec![(1, 4), (2, 9)]);
        let third = Draft { epoch, parent, approvals, ..Draft::second() };
        assert_eq!(
            Committee::decode_in_chain(&third.encode(), Some(&second.encode()), &[]).err(),
            error
        );
    }
}

#[test]
fn a_credential_type_may_be_added_but_not_redefined() {
    let issuing = |types| with(|draft| draft.roster = draft.roster.clone().issuing(types).unwrap());
    assert_eq!(issuing(vec![definition("card", 60), definition("pass", 1)]), None);
    assert_eq!(issuing(vec![definition("card", 61)]), Some(Error::Redefined("card".into())));
}

#[test]
fn the_largest_certificate_is_below_250_kib() {
    let operators = Vec::from_iter(1..=32);
    let members = operators.iter().map(|&operator| {
        let url = |replica| format!("{:a<MAX_URL_BYTES$}", format!("ws://a/{operator}/{replica}/"));
        let mut member = card(operator);
        (member.url, member.replicas) = (url(0), (1..=MAX_REPLICAS).map(url).collect());
        member
    });
    let roster = Roster::new(2, members.collect()).unwrap();
    let approvals = (1..=32).zip(1..).collect();
    let certificate = Draft { operators, roster, approvals, ..Draft::second() }.encode();
    assert!(Committee::decode(&certificate).is_ok());
    // An attribute takes at least 9 bytes, and its mark one more.
    let definitions = 80 << 10;
    assert!(certificate.len() + definitions + definitions / 9 < 250 << 10);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_flipped_bit_or_cut_is_refused(position: Index, bit in 0..8u8) {
        let mut bytes = Draft::second().encode();
        prop_assert!(refusal(&bytes[..position.index(bytes.len())]).is_some());
        *position.get_mut(&mut bytes) ^= 1u8 << bit;
        prop_assert!(refusal(&bytes).is_some());
    }
}
