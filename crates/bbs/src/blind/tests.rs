//! Holders who run the prover on a commitment or a claim of their own making.

use quorate_curve::{Field, G1Affine, G1Projective, Scalar, random_scalar, sum_public};
use quorate_testing::rng;
use quorate_zk::linear::implied_first_message;

use super::proof::challenge;
use super::{RequestProof, RequestProver};
use crate::statement::Statement;
use crate::{Context, Error, Scheme, SecretKey, Suite};

const BINDING: &[u8; 32] = &[1; 32];

fn context(scheme: Scheme) -> Context {
    let key = SecretKey::generate(Suite::Sha256, &mut rng(1)).unwrap().public_key();
    Context::new(scheme, Suite::Sha256, &key, b"header", 3).unwrap()
}

/// Claims `value` at position 0 of `commitment`, with any witnesses.
fn submit(
    context: &Context,
    commitment: G1Projective,
    value: u64,
    slots: &[Scalar],
    rho: Scalar,
) -> Option<Error> {
    let disclosed = [(0, Scalar::from(value))];
    let statement = Statement::new(context, &disclosed).unwrap();
    let rho = (context.scheme() == Scheme::Bbs).then_some(&rho);
    let prover = RequestProver::new(statement, commitment.into(), slots, rho, &mut rng(2));
    let proof = prover.respond(BINDING).to_bytes();
    RequestProof::parse(context, &commitment.to_compressed(), &disclosed, &proof)
        .and_then(|proof| proof.verify(BINDING))
        .err()
}

#[test]
fn a_false_disclosed_value_is_refused() {
    for context in Scheme::ALL.map(context) {
        let slots = context.fill_slots(&Scalar::from(9), &[15, 2, 3].map(Scalar::from)).unwrap();
        let commitment = sum_public(context.base_terms(&slots, Scalar::ONE));
        assert_eq!(submit(&context, commitment, 15, &slots, Scalar::ONE), None);
        assert_eq!(
            submit(&context, commitment, 25, &slots, Scalar::ONE),
            Some(Error::InvalidProof)
        );
    }
}

/// `B' = H_j` opens as `0 * K + 1 * H_j`, whatever is disclosed.
#[test]
fn the_request_with_r0_zero_is_refused() {
    for context in Scheme::ALL.map(context) {
        let generator = sum_public([(context.generator(context.slot(2).unwrap()), Scalar::ONE)]);
        for (rho, hidden) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let slots = context.fill_slots(&Scalar::ZERO, &[0, 0, hidden].map(Scalar::from));
            let error = submit(&context, generator, 25, &slots.unwrap(), Scalar::from(rho));
            assert_eq!(error, Some(Error::InvalidProof));
        }
    }
}

/// The same request, with a proof that a verifier of the unsound opening would accept.
#[test]
fn a_proof_of_the_opening_with_r0_zero_is_refused() {
    let context = context(Scheme::Bbs);
    let disclosed = [(0, Scalar::from(25))];
    let statement = Statement::new(&context, &disclosed).unwrap();
    let known = sum_public(statement.public_terms());
    let bases = [known.into(), context.generator(1), context.generator(2)];
    let commitment = G1Affine::from(sum_public([(bases[2], Scalar::ONE)]));

    let mut responses = [3, 4, 5].map(|seed| random_scalar(&mut rng(seed)));
    let first = sum_public(bases.into_iter().zip(responses));
    let challenge = challenge(&statement, &commitment, &first, BINDING);
    responses[2] += challenge;
    let opened = [(commitment.into(), -Scalar::ONE)];
    assert_eq!(implied_first_message(bases.into_iter().zip(responses), opened, &challenge), first);

    let proof: Vec<_> =
        responses.iter().chain([&challenge]).flat_map(Scalar::to_bytes_be).collect();
    let base = RequestProof::parse(&context, &commitment.to_compressed(), &disclosed, &proof)
        .and_then(|proof| proof.verify(BINDING));
    assert_eq!(base.err(), Some(Error::InvalidProof));
}
