//! ECDSA signatures, in their compact and DER encodings.

use der::Decode;
use der::asn1::{AnyRef, UintRef};
use elliptic_curve::scalar::IsHigh;
use subtle::ConditionallySelectable;

use crate::Error;
use crate::arithmetic::{Curve, SCALAR_LENGTH, Scalar, decode_scalar, encode_scalar};

/// An ECDSA signature with low s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<C: Curve> {
    r: Scalar<C>,
    s: Scalar<C>,
}

impl<C: Curve> Signature<C> {
    /// The signature (r, s) or (r, -s), whichever has low s.
    pub(crate) fn new(r: Scalar<C>, s: Scalar<C>) -> Self {
        Self { r, s: Scalar::<C>::conditional_select(&s, &-s, s.is_high()) }
    }

    /// Reads 64 bytes as r and s, and any other length as strict DER. High s is accepted.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let signature = if bytes.len() == 64 { Self::compact(bytes) } else { Self::der(bytes) };
        signature.ok_or(Error::InvalidSignature)
    }

    /// Like [`Self::parse`], for a signature that must have this `r`. Knowing r also tells the
    /// rare DER signature of 64 bytes from a compact one, which its bytes alone cannot.
    pub(crate) fn parse_with_r(bytes: &[u8], r: &Scalar<C>) -> Result<Self, Error> {
        let readings = [Some(Self::parse(bytes)?), Self::der(bytes)];
        readings.into_iter().flatten().find(|found| found.r == *r).ok_or(Error::UnrelatedSignature)
    }

    /// The low s.
    pub fn s(&self) -> Scalar<C> {
        self.s
    }

    /// r and s, each in 32 big-endian bytes.
    pub fn to_compact(&self) -> [u8; 64] {
        let mut bytes = [0; 64];
        bytes[..32].copy_from_slice(&encode_scalar::<C>(&self.r));
        bytes[32..].copy_from_slice(&encode_scalar::<C>(&self.s));
        bytes
    }

    fn compact(bytes: &[u8]) -> Option<Self> {
        let (r, s) = bytes.split_at_checked(32)?;
        Some(Self::new(decode_scalar::<C>(r)?, decode_scalar::<C>(s)?))
    }

    fn der(bytes: &[u8]) -> Option<Self> {
        let integers = AnyRef::from_der(bytes).and_then(|outer| {
            outer.sequence(|body| Ok([UintRef::decode(body)?, UintRef::decode(body)?]))
        });
        let mut compact = [[0; SCALAR_LENGTH]; 2];
        for (wide, integer) in compact.iter_mut().zip(integers.ok()?) {
            let start = SCALAR_LENGTH.checked_sub(integer.as_bytes().len())?;
            wide[start..].copy_from_slice(integer.as_bytes());
        }
        Self::compact(compact.as_flattened())
    }
}
