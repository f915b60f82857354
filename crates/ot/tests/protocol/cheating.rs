use quorate_curve::{Field, Scalar};
use quorate_ot::{
    AliceSetup, Bob, Check, EXTENSION_BYTES, Error, Extension, Malformed, RESPONSE_BYTES, Response,
};
use quorate_testing::rng;

use crate::plain::{self, Damage};
use crate::{PAIR, SID, exchange, set_up};

const ONE: Scalar = Scalar::ONE;
const IDENTITY: Malformed = Malformed("a base OT point that is the identity");
const NOT_A_POINT: Malformed = Malformed("a base OT point that is not in ristretto255");
const OUT_OF_RANGE: Malformed = Malformed("a scalar out of range");

fn replaced(message: &[u8], offset: usize, bytes: [u8; 32]) -> Vec<u8> {
    [&message[..offset], &bytes, &message[offset + 32..]].concat()
}

fn flipped(message: &[u8], offset: usize) -> Vec<u8> {
    let mut message = message.to_vec();
    message[offset] ^= 1;
    message
}

fn wrong_lengths(message: &[u8]) -> [Vec<u8>; 3] {
    [Vec::new(), message[..message.len() - 1].to_vec(), [message, &[0]].concat()]
}

/// The identity, an unreduced encoding, and one whose sign is wrong.
fn bad_points() -> [([u8; 32], Malformed); 3] {
    [([0; 32], IDENTITY), ([255; 32], NOT_A_POINT), ([1; 32], NOT_A_POINT)]
}

/// What Alice of `plain::set_up(&PAIR, &mut rng(0))` makes of an answer.
fn finish_setup(answer: &[u8]) -> Result<(), Error> {
    AliceSetup::begin(&PAIR, &mut rng(0)).0.finish(answer).map(drop)
}

#[test]
fn bob_refuses_bad_points() {
    let (_, points) = AliceSetup::begin(&PAIR, &mut rng(0));
    let verdict = |points: &[u8]| Bob::set_up(&PAIR, points, &mut rng(1)).err().unwrap();
    for (point, fault) in bad_points() {
        for offset in [0, 32, points.len() - 32] {
            assert_eq!(verdict(&replaced(&points, offset, point)), fault.into());
        }
    }
    let cancelling = -plain::hash_to_group(&PAIR, 0, 0, &points[32..64]);
    assert_eq!(verdict(&replaced(&points, 0, cancelling.compress().0)), IDENTITY.into());
    for points in wrong_lengths(&points) {
        assert!(matches!(verdict(&points), Error::Malformed(_)));
    }
}

#[test]
fn alice_refuses_a_malformed_answer_before_she_checks_it() {
    let failing = flipped(&plain::set_up(&PAIR, &mut rng(0)).answer, 32 + 96);
    for (point, fault) in bad_points() {
        assert_eq!(finish_setup(&replaced(&failing, 0, point)), Err(fault.into()));
    }
    for answer in wrong_lengths(&failing) {
        assert!(matches!(finish_setup(&answer), Err(Error::Malformed(_))));
    }
}

#[test]
fn a_bad_seed_tree_fails_wherever_alice_would_use_it() {
    let setup = plain::set_up(&PAIR, &mut rng(0));
    let with_hole = |hole| (0..64).find(|&block| setup.hole(block) == hole).unwrap();
    for block in (0..4).map(with_hole).chain([63]) {
        let damaged =
            |field: usize| finish_setup(&flipped(&setup.answer, 32 + 128 * block + 32 * field));
        let unused = setup.hole(block) / 2;
        for field in [1 - unused, 2, 3] {
            assert_eq!(damaged(field), Err(Check::SeedTree.into()));
        }
        assert_eq!(damaged(unused), Ok(()));
    }
}

#[test]
fn a_setup_for_another_pair_fails() {
    let (setup, points) = AliceSetup::begin(&PAIR, &mut rng(0));
    let (_, answer) = Bob::set_up(&[9; 32], &points, &mut rng(1)).unwrap();
    assert_eq!(setup.finish(&answer).err(), Some(Check::SeedTree.into()));
}

/// This is why a failed check must be final: each verdict tells Bob something about `Delta`.
#[test]
fn an_inconsistent_block_passes_only_with_a_right_guess_of_delta() {
    let (setup, (alice, _)) = (plain::set_up(&PAIR, &mut rng(0)), set_up(0));
    for block in [0, 17, 63] {
        for guess in 0..4 {
            let start = setup.start(&SID, ONE, Some(Damage { block, guess }), &mut rng(1));
            let message = Extension::parse(&start.message).unwrap();
            let verdict = alice.respond(&SID, &message, &ONE, &mut rng(2)).err();
            assert_eq!(verdict, (guess != setup.hole(block)).then_some(Check::Extension));
        }
    }
}

#[test]
fn an_altered_or_misplaced_extension_fails() {
    let ((alice, bob), (other_alice, _)) = (set_up(0), set_up(1));
    let (_, message) = bob.start(&SID, &ONE, &mut rng(2));
    let verdict = |alice: &quorate_ot::Alice, sid, message: &[u8]| {
        alice.respond(sid, &Extension::parse(message).unwrap(), &ONE, &mut rng(3)).err()
    };
    // The salt, every block of `U`, `wf` and `hv`.
    for offset in (0..64).map(|block| 32 + 97 * block).chain([0, 6176, 6192]) {
        assert_eq!(verdict(&alice, &SID, &flipped(&message, offset)), Some(Check::Extension));
    }
    assert_eq!(verdict(&alice, &[9; 32], &message), Some(Check::Extension));
    assert_eq!(verdict(&other_alice, &SID, &message), Some(Check::Extension));
    assert_eq!(verdict(&alice, &SID, &message), None);
}

#[test]
fn a_wrong_row_passes_only_with_a_right_guess_of_its_bit_and_then_changes_nothing() {
    let (setup, (_, bob)) = (plain::set_up(&PAIR, &mut rng(0)), set_up(0));
    let (a, b) = (Scalar::from(6), Scalar::from(7));
    let start = setup.start(&SID, b, None, &mut rng(1));
    for choice in [false, true] {
        let mut rows = (0..640).filter(|&j| start.choice(j) == choice);
        for row in [rows.next(), rows.next_back()] {
            let (response, c, _) = setup.respond(&start, a, row, &mut rng(2));
            let (multiplication, _) = bob.start(&SID, &b, &mut rng(1));
            let product =
                multiplication.finish(&Response::parse(&response).unwrap()).map(|d| c + *d);
            assert_eq!(product, if choice { Err(Check::Multiplication) } else { Ok(a * b) });
        }
    }
}

#[test]
fn an_altered_or_misplaced_response_fails() {
    let parties = set_up(0);
    let verdict = |response: &[u8]| {
        let (multiplication, _) = parties.1.start(&SID, &ONE, &mut rng(1));
        multiplication.finish(&Response::parse(response).unwrap()).err()
    };
    let (_, _, response) = exchange(&parties, ONE, ONE, 1);
    // The salt, the first and last rows of `tau`, `eta` and `mu`.
    for offset in [0, 32, 64, 40_928, 40_960, 40_992, 41_024] {
        assert_eq!(verdict(&flipped(&response, offset)), Some(Check::Multiplication));
    }
    assert_eq!(verdict(&exchange(&parties, ONE, ONE, 2).2), Some(Check::Multiplication));
    assert_eq!(verdict(&response), None);
}

#[test]
fn a_response_to_another_delta_fails() {
    let (alice, bob) = set_up(0);
    let (multiplication, message) = bob.start(&SID, &ONE, &mut rng(1));
    let message = Extension::parse(&flipped(&message, EXTENSION_BYTES - 32)).unwrap();
    let (_, response) = alice.respond(&SID, &message, &ONE, &mut rng(2)).unwrap();
    let verdict = multiplication.finish(&Response::parse(&response).unwrap());
    assert_eq!(verdict.unwrap_err(), Check::Multiplication);
}

#[test]
fn scalars_out_of_range_and_wrong_lengths_are_malformed() {
    let (extension, response) = ([0; EXTENSION_BYTES], [0; RESPONSE_BYTES]);
    let scalars = [
        ((-ONE).to_bytes_le(), None),
        (Scalar::char(), Some(OUT_OF_RANGE)),
        ([255; 32], Some(OUT_OF_RANGE)),
    ];
    for (scalar, fault) in scalars {
        let message = replaced(&extension, EXTENSION_BYTES - 32, scalar);
        assert_eq!(Extension::parse(&message).err(), fault);
        for offset in (32..RESPONSE_BYTES - 32).step_by(32) {
            assert_eq!(Response::parse(&replaced(&response, offset, scalar)).err(), fault);
        }
    }
    assert!(wrong_lengths(&extension).iter().all(|message| Extension::parse(message).is_err()));
    assert!(wrong_lengths(&response).iter().all(|message| Response::parse(message).is_err()));
}
