//! That a commitment holds one of a public list of values, without saying which.
//!
//! This is the OR-composition of Cramer, Damgård and Schoenmakers: for each listed `m`, a Schnorr
//! proof that `V - m*G` is a multiple of `H`. Their challenges sum to the hash, so the prover can
//! choose all but one. A proof is a challenge and a response per value.

use quorate_curve::{
    Field, G1Projective, SCALAR_BYTES, Scalar, challenge_scalar, decode_scalar, normalize,
    random_scalar, sum_public,
};
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use crate::pedersen::{Opening, blinding_base, value_base};

/// A proof, or `None` if the value is not listed. Its time does not depend on which it is.
pub fn prove(
    context: &Digest,
    opening: &Opening,
    list: &[Scalar],
    rng: &mut impl CryptoRng,
) -> Option<Vec<u8>> {
    let mut challenges = Vec::from_iter(list.iter().map(|_| random_scalar(rng)));
    // In the true branch the value's term vanishes, so that branch's challenge can still change.
    let branch = |(listed, challenge): (&Scalar, &Scalar)| {
        Opening::new((listed - opening.value) * challenge, rng)
    };
    let branches = Vec::from_iter(list.iter().zip(&challenges).map(branch));
    let first_messages = branches.iter().map(Opening::commit).collect();
    let shortfall = challenge(context, opening.commit(), list, first_messages)
        - challenges.iter().sum::<Scalar>();

    let mut found = Choice::from(0);
    for (listed, challenge) in list.iter().zip(&mut challenges) {
        let is_true = listed.ct_eq(&opening.value) & !found;
        *challenge += Scalar::conditional_select(&Scalar::ZERO, &shortfall, is_true);
        found |= is_true;
    }
    let answer = |(challenge, branch): (&Scalar, &Opening)| {
        [*challenge, branch.blinding + challenge * opening.blinding]
    };
    let scalars = challenges.iter().zip(&branches).flat_map(answer);
    bool::from(found).then(|| scalars.flat_map(|scalar| scalar.to_bytes_be()).collect())
}

/// Whether the proof is valid.
#[must_use]
pub fn verify(context: &Digest, commitment: &G1Projective, list: &[Scalar], proof: &[u8]) -> bool {
    if proof.len() != 2 * SCALAR_BYTES * list.len() {
        return false;
    }
    let Ok(scalars) = proof.as_chunks().0.iter().map(decode_scalar).collect::<Result<Vec<_>, _>>()
    else {
        return false;
    };
    let (branches, _) = scalars.as_chunks::<2>();
    let first_message = |(listed, &[challenge, response]): (&Scalar, &[Scalar; 2])| {
        sum_public([
            (blinding_base().into(), response),
            (value_base().into(), challenge * listed),
            ((*commitment).into(), -challenge),
        ])
    };
    let first_messages = list.iter().zip(branches).map(first_message).collect();
    challenge(context, *commitment, list, first_messages)
        == branches.iter().map(|[challenge, _]| challenge).sum()
}

fn challenge(
    context: &Digest,
    commitment: G1Projective,
    list: &[Scalar],
    mut points: Vec<G1Projective>,
) -> Scalar {
    let mut transcript = Transcript::new("zk/one-of");
    transcript.field(context).number(list.len());
    for listed in list {
        transcript.field(listed.to_bytes_be());
    }
    points.push(commitment);
    for point in normalize(&points) {
        transcript.field(point.to_compressed());
    }
    challenge_scalar(&transcript)
}
