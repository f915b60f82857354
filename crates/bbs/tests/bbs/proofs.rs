use std::collections::HashSet;

use proptest::prelude::*;
use quorate_bbs::{Context, Error, MAX_MESSAGES, Proof, Prover, Scheme, Signature};
use quorate_curve::{Field, G1Projective, Group, Scalar};
use quorate_testing::seeded;

use crate::fixture::{Fixture, identity, outside_subgroup, patched, shapes};

const NONCE: &[u8] = b"nonce";

fn prove(fixture: &mut Fixture, positions: &[usize]) -> Result<Vec<u8>, Error> {
    let context = fixture.context();
    let Fixture { signature, messages, rng, .. } = fixture;
    Ok(Prover::commit(&context, signature, messages, positions, rng)?.respond(NONCE).to_bytes())
}

fn verify(context: &Context, disclosed: &[(usize, Scalar)], proof: &[u8]) -> Result<(), Error> {
    Proof::parse(context, disclosed, proof)?.verify(NONCE)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_proof_holds_for_its_own_claim_only((mut fixture, positions) in shapes()) {
        let proof = prove(&mut fixture, &positions).unwrap();
        let (context, disclosed) = (fixture.context(), fixture.disclosed(&positions));
        let count = Proof::message_count(fixture.scheme, &proof, positions.len());
        prop_assert_eq!(count, Ok(fixture.messages.len()));
        prop_assert_eq!(verify(&context, &disclosed, &proof), Ok(()));

        let parsed = Proof::parse(&context, &disclosed, &proof).unwrap();
        prop_assert_eq!(parsed.verify(b"another nonce"), Err(Error::InvalidProof));
        for other in fixture.other_contexts() {
            prop_assert_eq!(verify(&other, &disclosed, &proof), Err(Error::InvalidProof));
        }
        for index in 0..disclosed.len() {
            let mut changed = disclosed.clone();
            changed[index].1 += Scalar::ONE;
            prop_assert_eq!(verify(&context, &changed, &proof), Err(Error::InvalidProof));
        }
    }

    #[test]
    fn no_bit_of_a_proof_can_change((mut fixture, positions) in shapes(), bit: usize) {
        let mut proof = prove(&mut fixture, &positions).unwrap();
        let bit = bit % (8 * proof.len());
        proof[bit / 8] ^= 1 << (bit % 8);
        let verdict = verify(&fixture.context(), &fixture.disclosed(&positions), &proof);
        prop_assert_eq!(verdict, Err(Error::InvalidProof));
    }
}

#[test]
fn two_proofs_share_no_element() {
    for mut fixture in Fixture::each(1) {
        let both = [(); 2].map(|()| prove(&mut fixture, &[1]).unwrap()).concat();
        assert_eq!(both.chunks(16).collect::<HashSet<_>>().len(), both.len() / 16);
    }
}

#[test]
fn proving_refuses_what_is_not_signed_even_after_a_valid_proof() {
    for mut fixture in Fixture::each(2) {
        prove(&mut fixture, &[0]).unwrap();
        for other in fixture.other_contexts() {
            let Fixture { signature, messages, rng, .. } = &mut fixture;
            let prover = Prover::commit(&other, signature, messages, &[], rng);
            assert_eq!(prover.err(), Some(Error::InvalidSignature));
        }

        fixture.messages[3] += Scalar::ONE;
        for _ in 0..2 {
            assert_eq!(prove(&mut fixture, &[0]), Err(Error::InvalidSignature));
        }
        fixture.messages[3] -= Scalar::ONE;

        let bytes = fixture.signature.to_bytes();
        // The sign of A, and the last bits of e and s.
        for (offset, bit) in [(0, 0x20), (79, 1), (bytes.len() - 1, 1)] {
            let changed = patched(&bytes, offset, &[bytes[offset] ^ bit]);
            fixture.signature = Signature::from_bytes(fixture.scheme, &changed).unwrap();
            assert_eq!(prove(&mut fixture, &[0]), Err(Error::InvalidSignature));
        }
    }
}

#[test]
fn positions_must_exist_and_differ() {
    for mut fixture in Fixture::each(3) {
        let proof = prove(&mut fixture, &[1, 2]).unwrap();
        for (positions, error) in [
            ([1, 1], Error::RepeatedPosition(1)),
            ([1, 4], Error::PositionOutOfRange { position: 4, count: 4 }),
            ([1, usize::MAX], Error::PositionOutOfRange { position: usize::MAX, count: 4 }),
        ] {
            assert_eq!(prove(&mut fixture, &positions), Err(error));
            let disclosed = positions.map(|position| (position, fixture.messages[1]));
            assert_eq!(verify(&fixture.context(), &disclosed, &proof), Err(error));
        }
    }
}

#[test]
fn proofs_have_one_encoding() {
    for mut fixture in Fixture::each(4) {
        let proof = prove(&mut fixture, &[]).unwrap();
        let points = (0..144).step_by(48).flat_map(|offset| {
            let outside = outside_subgroup(&proof[offset..offset + 48]).to_compressed();
            [identity(), outside].map(|point| patched(&proof, offset, &point))
        });
        let scalars = (144..proof.len())
            .step_by(32)
            .flat_map(|offset| [0, 0xff].map(|byte| patched(&proof, offset, &[byte; 32])));
        let lengths = [proof[..proof.len() - 32].to_vec(), [&proof[..], &[1; 32]].concat()];
        for wrong in points.chain(scalars).chain(lengths) {
            let context = fixture.context();
            assert_eq!(Proof::parse(&context, &[], &wrong).err(), Some(Error::InvalidProof));
        }
    }
}

#[test]
fn a_length_implies_a_count_only_within_the_limit() {
    for (scheme, shortest) in [(Scheme::Bbs, 272), (Scheme::BbsPlus, 304)] {
        let count = |length, disclosed| Proof::message_count(scheme, &vec![0; length], disclosed);
        let longest = shortest + 32 * MAX_MESSAGES;
        assert_eq!((count(shortest, 0), count(longest, 0)), (Ok(0), Ok(MAX_MESSAGES)));
        for (length, disclosed) in [
            (shortest - 32, 1),
            (shortest + 1, 0),
            (longest + 32, 0),
            (longest, 1),
            (longest, usize::MAX),
        ] {
            assert_eq!(count(length, disclosed), Err(Error::InvalidProof));
        }
    }
}

#[test]
fn a_pseudonym_links_to_its_hidden_message_only() {
    let scope = G1Projective::generator().double();
    let header = |pseudonym: G1Projective, first: G1Projective| {
        [pseudonym.to_compressed(), first.to_compressed()].concat()
    };
    for mut fixture in Fixture::each(5) {
        let (context, disclosed) = (fixture.context(), fixture.disclosed(&[1]));
        for (claimed, verdict) in [(2, Ok(())), (3, Err(Error::InvalidProof))] {
            let Fixture { signature, messages, rng, .. } = &mut fixture;
            let pseudonym = scope * messages[claimed];
            let prover = Prover::commit(&context, signature, messages, &[1], rng).unwrap();
            assert_eq!([prover.nonce(1), prover.nonce(4)], [None; 2]);
            let first = scope * prover.nonce(2).unwrap();
            let bytes = prover.respond(&header(pseudonym, first)).to_bytes();

            let proof = Proof::parse(&context, &disclosed, &bytes).unwrap();
            assert_eq!([proof.response(1), proof.response(4)], [None; 2]);
            let implied = scope * proof.response(2).unwrap() - pseudonym * proof.challenge();
            assert_eq!(proof.verify(&header(pseudonym, implied)), verdict);
        }
    }
}
