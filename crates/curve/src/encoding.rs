//! Decoders for untrusted points and scalars.

use blstrs::{G1Affine, G2Affine, Scalar};
use group::CurveAffine;
use quorate_wire::{Malformed, typescript};

use crate::subgroup::is_in_g1;

/// The length of a compressed point of G1.
#[typescript]
pub const G1_BYTES: usize = 48;
/// The length of a compressed point of G2.
#[typescript]
pub const G2_BYTES: usize = 96;
/// The length of a scalar.
pub const SCALAR_BYTES: usize = 32;

/// A compressed point of the prime-order subgroup G1, other than the identity.
pub fn decode_g1(bytes: &[u8; G1_BYTES]) -> Result<G1Affine, Malformed> {
    // Decompression yields points of the curve only.
    G1Affine::from_compressed_unchecked(bytes)
        .into_option()
        .filter(|point| !bool::from(point.is_identity()) && is_in_g1(point))
        .ok_or(Malformed("a point that is not in G1, or is its identity"))
}

/// A compressed point of the prime-order subgroup G2, other than the identity.
pub fn decode_g2(bytes: &[u8; G2_BYTES]) -> Result<G2Affine, Malformed> {
    G2Affine::from_compressed(bytes)
        .into_option()
        .filter(|point| !bool::from(point.is_identity()))
        .ok_or(Malformed("a point that is not in G2, or is its identity"))
}

/// A big-endian scalar below the group order.
pub fn decode_scalar(bytes: &[u8; SCALAR_BYTES]) -> Result<Scalar, Malformed> {
    Scalar::from_bytes_be(bytes).into_option().ok_or(Malformed("a scalar out of range"))
}
