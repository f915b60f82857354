//! Points and scalars to and from bytes.

use elliptic_curve::FieldBytes;
use elliptic_curve::ops::Reduce;
use elliptic_curve::point::{AffineCoordinates, DecompressPoint};
use ff::{Field, PrimeField};
use group::CurveAffine;
use quorate_wire::Transcript;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::{Affine, Curve, Point, Scalar, to_affine};

/// The length of a compressed point.
pub const POINT_LENGTH: usize = 33;
/// The length of a scalar.
pub const SCALAR_LENGTH: usize = 32;

const EVEN_Y: u8 = 2;
const ODD_Y: u8 = 3;

/// Reads a compressed SEC1 point, which cannot be the identity.
#[inline(never)]
pub fn decode_point<C: Curve>(bytes: &[u8]) -> Option<Point<C>> {
    let [tag @ (EVEN_Y | ODD_Y), x @ ..] = bytes else { return None };
    let point = Affine::<C>::decompress(x.try_into().ok()?, Choice::from(tag & 1));
    point.into_option().map(Into::into)
}

/// The compressed SEC1 form. The identity becomes zeros, which [`decode_point`] refuses.
#[inline(never)]
pub fn encode_affine<C: Curve>(point: &Affine<C>) -> [u8; POINT_LENGTH] {
    let mut bytes = [0; POINT_LENGTH];
    let tag = EVEN_Y | point.y_is_odd().unwrap_u8();
    bytes[0] = u8::conditional_select(&tag, &0, point.is_identity());
    bytes[1..].copy_from_slice(&point.x());
    bytes
}

/// [`encode_affine`] after one inversion.
#[inline(never)]
pub fn encode_point<C: Curve>(point: &Point<C>) -> [u8; POINT_LENGTH] {
    encode_affine::<C>(&to_affine::<C>(point))
}

/// Reads 32 big-endian bytes, refusing zero and anything from the order upwards.
#[inline(never)]
pub fn decode_scalar<C: Curve>(bytes: &[u8]) -> Option<Scalar<C>> {
    let scalar = Scalar::<C>::from_repr(bytes.try_into().ok()?).into_option()?;
    (!bool::from(scalar.is_zero())).then_some(scalar)
}

/// A scalar as 32 big-endian bytes.
#[inline(never)]
pub fn encode_scalar<C: Curve>(scalar: &Scalar<C>) -> [u8; SCALAR_LENGTH] {
    scalar.to_repr().into()
}

/// A digest modulo the order, as ECDSA reads it.
#[inline(never)]
pub fn digest_scalar<C: Curve>(digest: &[u8; 32]) -> Scalar<C> {
    <Scalar<C> as Reduce<FieldBytes<C>>>::reduce(digest.into())
}

/// A uniform scalar from 512 bits of hash. With 256 bits, P-256's would be biased by 2^-32.
#[inline(never)]
pub fn hash_scalar<C: Curve>(transcript: &Transcript) -> Scalar<C> {
    let wide = Zeroizing::new(transcript.output::<64>());
    let radix = digest_scalar::<C>(&[0xff; 32]) + Scalar::<C>::ONE;
    let (halves, _) = wide.as_chunks();
    digest_scalar::<C>(&halves[0]) * radix + digest_scalar::<C>(&halves[1])
}
