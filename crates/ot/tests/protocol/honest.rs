use std::sync::LazyLock;

use proptest::prelude::*;
use quorate_curve::{Field, Scalar, random_scalar};
use quorate_ot::{
    ALICE_SETUP_BYTES, Alice, AliceSetup, BOB_SETUP_BYTES, Bob, EXTENSION_BYTES, Extension,
    RESPONSE_BYTES, Response,
};
use quorate_testing::{rng, seeded};

use crate::{PAIR, SID, exchange, plain, set_up};

static PARTIES: LazyLock<(Alice, Bob)> = LazyLock::new(|| set_up(0));

fn input() -> impl Strategy<Value = Scalar> {
    let random = any::<u64>().prop_map(|seed| random_scalar(&mut rng(seed)));
    prop_oneof![Just(Scalar::ZERO), Just(Scalar::ONE), Just(-Scalar::ONE), random]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn shares_add_up_to_the_product(a in input(), b in input(), seed: u64) {
        let (multiplication, c, response) = exchange(&PARTIES, a, b, seed);
        let d = multiplication.finish(&Response::parse(&response)?)?;
        prop_assert_eq!(c + *d, a * b);
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn every_byte_agrees_with_the_plain_steps(a in input(), b in input(), seed: u64) {
        let (tuned, slow) = (&mut rng(seed), &mut rng(seed));
        let expected = plain::set_up(&PAIR, slow);
        let (setup, points) = AliceSetup::begin(&PAIR, tuned);
        let (bob, answer) = Bob::set_up(&PAIR, &points, tuned)?;
        let alice = setup.finish(&answer)?;
        prop_assert!(points == expected.points && answer == expected.answer);
        prop_assert_eq!([alice.setup_id(), bob.setup_id()].map(|id| &id[..]), [&expected.id; 2]);

        let start = expected.start(&SID, b, None, slow);
        let (multiplication, first) = bob.start(&SID, &b, tuned);
        prop_assert!(first == start.message);

        let (c, second) = alice.respond(&SID, &Extension::parse(&first)?, &a, tuned)?;
        let d = multiplication.finish(&Response::parse(&second)?)?;
        prop_assert!((second, *c, *d) == expected.respond(&start, a, None, slow));
    }
}

#[test]
fn messages_have_their_stated_sizes() {
    let rng = &mut rng(1);
    let (_, points) = AliceSetup::begin(&PAIR, rng);
    let (bob, trees) = Bob::set_up(&PAIR, &points, rng).unwrap();
    let (_, first) = bob.start(&SID, &Scalar::ONE, rng);
    let (_, _, second) = exchange(&PARTIES, Scalar::ONE, Scalar::ONE, 1);

    let sizes = [ALICE_SETUP_BYTES, BOB_SETUP_BYTES, EXTENSION_BYTES, RESPONSE_BYTES];
    assert_eq!([points, trees, first, second].map(|message| message.len()), sizes);
    assert_eq!(sizes, [8_192, 8_224, 6_256, 41_056]);
}

/// With repeated pads, the difference of two responses would be that of Alice's inputs in each row.
#[test]
fn alice_uses_fresh_pads_when_bob_repeats_himself() {
    let (alice, bob) = &*PARTIES;
    let rng = &mut rng(1);
    let first = Extension::parse(&bob.start(&SID, &Scalar::ONE, rng).1).unwrap();
    let [one, other] = [(); 2].map(|()| alice.respond(&SID, &first, &Scalar::ONE, rng).unwrap().1);
    assert!(one.chunks(32).zip(other.chunks(32)).all(|(left, right)| left != right));
}

/// With repeated streams, the XOR of two messages would be that of Bob's choices in each block.
#[test]
fn bob_uses_fresh_streams_when_a_sid_repeats() {
    let rng = &mut rng(1);
    let [one, other] = [(); 2].map(|()| PARTIES.1.start(&SID, &Scalar::ONE, rng).1);
    let difference: Vec<u8> = one.iter().zip(other).map(|(left, right)| left ^ right).collect();
    assert_ne!(difference[32..][..96], difference[128..][..96]);
}

#[test]
fn secrets_are_not_printed() {
    quorate_testing::assert_not_debug!(
        AliceSetup,
        Alice,
        Bob,
        quorate_ot::Multiplication,
        Extension,
        Response
    );
}
