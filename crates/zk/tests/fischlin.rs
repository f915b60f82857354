//! The Fischlin proof, on both groups of BLS12-381.
#![cfg(feature = "bls")]

use ff::PrimeField;
use group::{Group, GroupEncoding};
use proptest::prelude::*;
use quorate_curve::{Field, G1Projective, G2Projective, Scalar, random_scalar};
use quorate_testing::{rng, seeded};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use quorate_zk::fischlin::Proof;

const CONTEXT: Digest = [7; 32];
const ANSWER_BYTES: usize = 34;

type Point = G1Projective;

fn prove(seed: u64) -> (Scalar, Point, Vec<u8>) {
    let rng = &mut rng(seed);
    let secret = random_scalar(rng);
    let (point, proof) = Proof::<Point>::create(&CONTEXT, &secret, rng);
    (secret, point, proof.write(&mut Writer::new()).finish())
}

fn read(bytes: &[u8]) -> Result<Proof<Point>, Malformed> {
    Reader::whole(bytes, Proof::read)
}

fn accepts(bytes: &[u8], point: &Point) -> bool {
    read(bytes).is_ok_and(|proof| proof.verify(&CONTEXT, point))
}

/// A second prover, written from the description, whose hash of repetition n starts with `first(n)`.
fn prove_by_hand(secret: Scalar, first: impl Fn(usize) -> u8) -> Vec<u8> {
    let rng = &mut rng(9);
    let nonces: Vec<Scalar> = (0..16).map(|_| random_scalar(rng)).collect();
    let mut common = Transcript::new("fischlin");
    common.field(CONTEXT);
    for logarithm in [Scalar::ONE, secret].iter().chain(&nonces) {
        common.field((Point::generator() * logarithm).to_bytes());
    }
    let mut writer = Writer::new();
    for (n, nonce) in nonces.iter().enumerate() {
        let response =
            |challenge: u16| (nonce + Scalar::from(u64::from(challenge)) * secret).to_repr();
        let hits = |&challenge: &u16| {
            let mut hash = Transcript::new("fischlin-try");
            hash.field(common.digest()).number(n).number(challenge.into());
            hash.field(response(challenge)).digest()[0] == first(n)
        };
        let challenge = (0..=u16::MAX).rev().find(hits).expect("some challenge hits");
        writer.array(challenge.to_le_bytes()).array(response(challenge));
    }
    writer.finish()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_proof_holds_for_its_own_point_and_context_only(seed: u64, context: Digest) {
        let rng = &mut rng(seed);
        let secret = random_scalar(rng);
        let (point, proof) = Proof::<G2Projective>::create(&context, &secret, rng);
        prop_assert_eq!(point, G2Projective::generator() * secret);
        prop_assert!(proof.verify(&context, &point));
        prop_assert!(!proof.verify(&CONTEXT, &point));
        prop_assert!(!proof.verify(&context, &-point));
    }
}

#[test]
fn a_change_to_any_challenge_or_response_is_refused() {
    let (_, point, bytes) = prove(1);
    assert_eq!(bytes.len(), 16 * ANSWER_BYTES);
    assert!(accepts(&bytes, &point));
    for position in (0..16).flat_map(|n| [0, 1, 2, 20].map(|offset| n * ANSWER_BYTES + offset)) {
        let mut changed = bytes.clone();
        changed[position] ^= 1;
        assert!(!accepts(&changed, &point), "byte {position}");
    }
}

#[test]
fn every_repetition_needs_all_eight_zero_bits() {
    let (secret, point, _) = prove(2);
    assert!(accepts(&prove_by_hand(secret, |_| 0), &point));
    for lazy in 0..16 {
        let proof = prove_by_hand(secret, |n| u8::from(n == lazy) << (lazy % 8));
        assert!(!accepts(&proof, &point), "repetition {lazy}");
    }
}

#[test]
fn a_proof_cannot_be_shifted_to_a_related_point() {
    let (_, point, bytes) = prove(3);
    // z + c answers c for P + G with the same A, so only the hashes can refuse it.
    let mut shifted = Writer::new();
    for answer in bytes.chunks(ANSWER_BYTES) {
        let challenge = Scalar::from(u64::from(u16::from_le_bytes([answer[0], answer[1]])));
        let response = Scalar::from_repr(answer[2..].try_into().unwrap()).unwrap();
        shifted.array(&answer[..2]).array((response + challenge).to_repr());
    }
    assert!(!accepts(&shifted.finish(), &(point + Point::generator())));
}

#[test]
fn the_identity_is_refused() {
    assert!(!accepts(&prove_by_hand(Scalar::ZERO, |_| 0), &Point::identity()));
}

#[test]
fn only_sixteen_canonical_answers_are_read() {
    let (_, _, mut bytes) = prove(4);
    assert_eq!(read(&bytes[ANSWER_BYTES..]), Err(Malformed("too few bytes")));
    let longer = [&bytes, &bytes[..ANSWER_BYTES]].concat();
    assert_eq!(read(&longer), Err(Malformed("trailing bytes")));
    bytes[2..ANSWER_BYTES].fill(0xff);
    assert_eq!(read(&bytes), Err(Malformed("a scalar out of range")));
}

#[test]
fn challenges_are_drawn_from_the_whole_range() {
    // A prover that counted up from 0 would stay below a few thousand.
    let (_, _, bytes) = prove(5);
    let high = bytes.chunks(ANSWER_BYTES).filter(|answer| answer[1] >= 0x80).count();
    assert!((2..=14).contains(&high), "{high} of 16 challenges are in the upper half");
}
