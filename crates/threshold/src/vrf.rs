//! The verifiable random function of Dodis and Yampolskiy, on a hashed input.
//!
//! For the input's scalar e, the proof is π = G1 / (x + e). The output hashes π, where theirs is the
//! pairing of π with G2: each determines the other, and π is far cheaper to encode.

use quorate_curve::{
    CurveAffine, G1_BYTES, G1Affine, G2Affine, PreparedG2, Scalar, challenge_scalar, decode_g1,
    pairing_product_is_one, sum_secret,
};
use quorate_wire::{Digest, Transcript, Wire};
use zeroize::Zeroizing;

/// A verified output and its proof.
#[derive(Wire)]
pub struct Evaluation {
    /// The function's value.
    pub output: Digest,
    /// π, compressed.
    pub proof: [u8; G1_BYTES],
}

pub(crate) fn input_scalar(input: &[u8]) -> Zeroizing<Scalar> {
    challenge_scalar(Transcript::new("vrf-input").field(input)).into()
}

impl Evaluation {
    /// The evaluation of `input` under `key`, if `proof` is its proof.
    pub fn verify(key: &G2Affine, input: &[u8], proof: &[u8]) -> Option<Self> {
        Self::checked(key, &input_scalar(input), &decode_g1(proof.try_into().ok()?).ok()?)
    }

    /// `proof` must be in G1: a part of small order would pass the pairing and change the output.
    pub(crate) fn checked(key: &G2Affine, e: &Scalar, proof: &G1Affine) -> Option<Self> {
        let rest = G1Affine::from(sum_secret([((*proof).into(), *e)]) - G1Affine::generator());
        let holds = pairing_product_is_one(&[
            (proof, &PreparedG2::new(key)),
            (&rest, PreparedG2::generator()),
        ]);
        let proof = proof.to_compressed();
        let output = Transcript::new("vrf-output").field(key.to_compressed()).field(proof).digest();
        holds.then_some(Self { output, proof })
    }
}
