//! Secret scalars and public points.

use ff::Field;
use quorate_wire::{Malformed, Reader};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::Error;
use crate::arithmetic::{
    Base, Curve, POINT_LENGTH, Point, SCALAR_LENGTH, Scalar, decode_point, decode_scalar,
    encode_point, encode_scalar, mul_secret,
};

/// A point other than the identity, kept with its encoding, which costs an inversion to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Element<C: Curve> {
    pub point: Point<C>,
    pub bytes: [u8; POINT_LENGTH],
}

impl<C: Curve> Element<C> {
    pub fn new(point: Point<C>) -> Self {
        Self { point, bytes: encode_point::<C>(&point) }
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Some(Self { point: decode_point::<C>(bytes)?, bytes: bytes.try_into().ok()? })
    }

    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Self::parse(reader.take(POINT_LENGTH)?).ok_or(Malformed("a point off the curve"))
    }

    pub fn times(&self, secret: &Scalar<C>) -> Self {
        Self::new(mul_secret(Base::<C>::Variable(self.point), secret))
    }
}

pub(crate) fn read_scalar<C: Curve>(reader: &mut Reader) -> Result<Scalar<C>, Malformed> {
    decode_scalar::<C>(reader.take(SCALAR_LENGTH)?).ok_or(Malformed("a scalar out of range"))
}

/// A signer's public key Q.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey<C: Curve>(pub(crate) Element<C>);

impl<C: Curve> PublicKey<C> {
    /// Reads a compressed SEC1 point.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Element::parse(bytes).map(Self).ok_or(Error::InvalidPublicKey)
    }

    /// The compressed SEC1 form.
    pub fn to_bytes(&self) -> [u8; POINT_LENGTH] {
        self.0.bytes
    }
}

macro_rules! secret_scalar {
    ($(#[$doc:meta])* $name:ident, $invalid:expr) => {
        $(#[$doc])*
        pub struct $name<C: Curve>(pub(crate) Zeroizing<Scalar<C>>);

        impl<C: Curve> $name<C> {
            /// Draws a new one.
            pub fn generate(rng: &mut impl CryptoRng) -> Self {
                loop {
                    let scalar = Zeroizing::new(Scalar::<C>::random(rng));
                    if !bool::from(scalar.is_zero()) {
                        return Self(scalar);
                    }
                }
            }

            /// Reads 32 big-endian bytes, refusing zero and anything out of range.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
                Ok(Self(Zeroizing::new(decode_scalar::<C>(bytes).ok_or($invalid)?)))
            }

            /// The 32 big-endian bytes.
            pub fn to_bytes(&self) -> Zeroizing<[u8; SCALAR_LENGTH]> {
                Zeroizing::new(encode_scalar::<C>(&self.0))
            }

            pub(crate) fn point(&self) -> Point<C> {
                mul_secret(Base::<C>::generator(), &self.0)
            }
        }
    };
}

secret_scalar!(
    /// A signing key x.
    SecretKey,
    Error::InvalidSecretKey
);
secret_scalar!(
    /// The secret y that turns a pre-signature into a signature.
    Witness,
    Error::InvalidWitness
);

impl<C: Curve> SecretKey<C> {
    /// Q = xG.
    pub fn public_key(&self) -> PublicKey<C> {
        PublicKey(Element::new(self.point()))
    }
}
