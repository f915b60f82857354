//! Party 3 of a 2-of-3 ceremony cheats in its broadcasts.

use quorate_curve::{CurveAffine, G2_BYTES, G2Affine, G2Projective, Scalar};
use quorate_testing::rng;
use quorate_threshold::ceremony::{Error, Fault, Round};
use quorate_threshold::committee::{self, Purpose};
use quorate_threshold::local::local_identity;
use quorate_wire::{Digest, Malformed, Transcript, Writer};
use quorate_zk::fischlin::Proof;

use crate::support::{
    HEADER, Results, errors, message, party, point_outside_g2, run, run_changing,
};

const ECHO: usize = 32;
const SALT: usize = 32;
/// One purpose's point and proof.
const CLAIM: usize = G2_BYTES + 544;

/// The context of an honest run, and the opening that `from` makes in it.
fn look_ahead(from: usize) -> (Digest, Vec<u8>) {
    let mut sent = Vec::new();
    run_changing(Round::Opening, |inboxes| sent.clone_from(message(inboxes, from, from % 3 + 1)));
    (*sent[2..].first_chunk().expect("it has a context"), sent[HEADER + ECHO..].to_vec())
}

fn commitment(context: &Digest, opening: &[u8]) -> Digest {
    Transcript::new("keygen-commitment").field(context).number(3).field(opening).digest()
}

/// Party 3 commits to `openings[i]` towards party i + 1, opens it, and echoes what that party saw.
fn run_opening(openings: [&[u8]; 2]) -> Results {
    let (context, _) = look_ahead(3);
    run(2, 3, |round, inboxes| {
        for (to, opening) in [1, 2].into_iter().zip(openings) {
            let body = match round {
                Round::Commitment => commitment(&context, opening).to_vec(),
                Round::Opening => [&message(inboxes, to, 3)[HEADER..][..ECHO], opening].concat(),
                _ => return,
            };
            message(inboxes, 3, to).splice(HEADER.., body);
        }
    })
}

fn run_with_changed_opening(change: impl FnOnce(&Digest, &mut Vec<u8>)) -> Results {
    let (context, mut opening) = look_ahead(3);
    change(&context, &mut opening);
    run_opening([&opening, &opening])
}

#[track_caller]
fn assert_blamed(results: &Results, fault: Fault) {
    let error = Error::Cheated(party(3), fault);
    assert_eq!(errors(results)[..2], vec![Some(error.clone()); 2]);
    assert_eq!(error.culprit(), Some(party(3)));
}

/// Each honest party sees the other disagree, and must not blame it.
#[track_caller]
fn assert_split(results: &Results) {
    let expected = [2, 1].map(|other| Error::SplitBroadcast(party(other)));
    assert_eq!(errors(results)[..2], expected.clone().map(Some));
    assert_eq!(expected.map(|error| error.culprit()), [None; 2]);
}

#[test]
fn rewriting_an_opening_with_itself_changes_nothing() {
    assert_eq!(errors(&run_with_changed_opening(|_, _| ())), vec![None; 3]);
}

#[test]
fn an_opening_that_differs_from_its_commitment_is_blamed() {
    for position in [0, SALT + 5, SALT + G2_BYTES, SALT + 2 * CLAIM - 1] {
        let results = run_changing(Round::Opening, |inboxes| {
            for to in [1, 2] {
                message(inboxes, 3, to)[HEADER + ECHO + position] ^= 1;
            }
        });
        assert_blamed(&results, Fault::Opening);
    }
}

#[test]
fn a_bad_opening_towards_one_party_leaves_everyone_without_keys() {
    let results =
        run_changing(Round::Opening, |inboxes| message(inboxes, 3, 1)[HEADER + ECHO] ^= 1);
    let missing = Error::Missing(party(1));
    assert_eq!(
        errors(&results),
        [Error::Cheated(party(3), Fault::Opening), missing.clone(), missing].map(Some)
    );
}

#[test]
fn a_copied_commitment_cannot_be_opened() {
    let results = run(2, 3, |round, inboxes| {
        if matches!(round, Round::Commitment | Round::Opening) {
            let copy = message(inboxes, 1, 3).clone();
            for to in [1, 2] {
                message(inboxes, 3, to).clone_from(&copy);
            }
        }
    });
    assert_blamed(&results, Fault::Opening);
}

#[test]
fn a_bad_proof_is_blamed_for_each_purpose() {
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        let position = SALT + index * CLAIM + G2_BYTES + 2;
        let results = run_with_changed_opening(|_, opening| opening[position] ^= 1);
        assert_blamed(&results, Fault::Proof(purpose));
    }
}

#[test]
fn a_proof_copied_from_another_party_is_blamed() {
    let results = run_with_changed_opening(|_, opening| *opening = look_ahead(1).1);
    assert_blamed(&results, Fault::Proof(Purpose::Bbs));
}

#[test]
fn a_proof_copied_from_another_purpose_is_blamed() {
    let results = run_with_changed_opening(|_, opening| {
        opening.copy_within(SALT..SALT + CLAIM, SALT + CLAIM)
    });
    assert_blamed(&results, Fault::Proof(Purpose::BbsPlus));
}

/// Replaces the BBS share with one of party 3's own choice, proven in `context`.
fn claim_own_point(context: &Digest, opening: &mut [u8]) {
    let context = Transcript::new("keygen-proof").field(context).number(0).number(3).digest();
    let (point, proof) = Proof::<G2Projective>::create(&context, &Scalar::from(5), &mut rng(2));
    let claim = proof.write(Writer::new().array(point.to_compressed())).finish();
    opening[SALT..][..CLAIM].copy_from_slice(&claim);
}

#[test]
fn a_proof_from_another_ceremony_is_blamed() {
    let results = run_with_changed_opening(|_, opening| claim_own_point(&[0; 32], opening));
    assert_blamed(&results, Fault::Proof(Purpose::Bbs));
}

#[test]
fn a_proven_point_off_the_polynomial_fails_the_degree_test() {
    let results = run_with_changed_opening(|context, opening| claim_own_point(context, opening));
    let error = Error::Keys(committee::Error::Degree(Purpose::Bbs));
    assert_eq!(errors(&results)[..2], vec![Some(error); 2]);
}

#[test]
fn a_point_outside_the_subgroup_or_at_infinity_is_blamed() {
    for point in [point_outside_g2(), G2Affine::identity().to_compressed()] {
        let results = run_with_changed_opening(|_, opening| {
            opening[SALT..][..G2_BYTES].copy_from_slice(&point)
        });
        assert_blamed(&results, Malformed("a point that is not in G2, or is its identity").into());
    }
}

#[test]
fn an_opening_with_a_proof_too_few_or_too_many_is_blamed() {
    let results = run_with_changed_opening(|_, opening| opening.truncate(SALT + CLAIM));
    assert_blamed(&results, Malformed("too few bytes").into());
    let results = run_with_changed_opening(|_, opening| opening.extend_from_within(SALT + CLAIM..));
    assert_blamed(&results, Malformed("trailing bytes").into());
}

#[test]
fn two_valid_openings_for_two_parties_are_caught_by_the_echo() {
    let (_, first) = look_ahead(3);
    let mut second = first.clone();
    second[0] ^= 1;
    assert_split(&run_opening([&first, &second]));
}

#[test]
fn two_nonces_for_two_parties_get_no_honest_party_blamed() {
    assert_split(&run_changing(Round::Greeting, |inboxes| {
        *message(inboxes, 3, 2).last_mut().unwrap() ^= 1;
    }));
}

#[test]
fn a_false_echo_stops_the_ceremony_without_blame() {
    let results = run_changing(Round::Opening, |inboxes| message(inboxes, 3, 1)[HEADER] ^= 1);
    assert_eq!(errors(&results)[0], Some(Error::SplitBroadcast(party(3))));
    assert!(results.iter().all(Result::is_err));
}

#[test]
fn a_forged_acknowledgement_is_blamed() {
    let digest = *run(2, 3, |_, _| ())[0].as_ref().unwrap().committee().digest();
    let on_another_digest = local_identity(party(3)).sign(&[0; 32]);
    let by_another_member = local_identity(party(1)).sign(&digest);
    for forgery in [on_another_digest, by_another_member, [0; 64]] {
        let results = run_changing(Round::Acknowledgement, |inboxes| {
            for to in [1, 2] {
                message(inboxes, 3, to)[HEADER..][..64].copy_from_slice(&forgery);
            }
        });
        assert_blamed(&results, Fault::Acknowledgement);
    }
}
