//! The draft's "Key Generation Operations".

use std::sync::{Arc, OnceLock};

use quorate_curve::{
    Field, G1Affine, G2_BYTES, G2Affine, G2Projective, Group, PreparedG2, SCALAR_BYTES, Scalar,
    decode_g2, decode_scalar, pairing_product_is_one,
};
use quorate_wire::{Digest, Malformed, Reader, Transcript};
use rand_core::CryptoRng;
use subtle::ConstantTimeEq;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::recent::Recent;
use crate::{Error, Suite};

/// The signing key `x` of a single signer.
#[derive(Zeroize, ZeroizeOnDrop)]
pub struct SecretKey(pub(crate) Scalar);

impl SecretKey {
    /// KeyGen on fresh random material.
    pub fn generate(suite: Suite, rng: &mut impl CryptoRng) -> Result<Self, Error> {
        let mut material = Zeroizing::new([0; 32]);
        rng.fill_bytes(&mut *material);
        Self::derive(suite, &*material, &[], &[suite.id(), b"KEYGEN_DST_"].concat())
    }

    /// KeyGen. `material` is secret and uniformly random.
    pub fn derive(suite: Suite, material: &[u8], info: &[u8], tag: &[u8]) -> Result<Self, Error> {
        let info_length = u16::try_from(info.len()).map_err(|_| Error::InvalidKeyMaterial)?;
        if material.len() < 32 || !(1..=255).contains(&tag.len()) {
            return Err(Error::InvalidKeyMaterial);
        }
        let key = Self(suite.hash_to_scalar(&[material, &info_length.to_be_bytes(), info], &[tag]));
        if key.0.is_zero().into() { Err(Error::InvalidKeyMaterial) } else { Ok(key) }
    }

    /// Reads 32 big-endian bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Reader::whole(bytes, read_nonzero_scalar).map(Self).map_err(|_| Error::InvalidSecretKey)
    }

    /// The key as 32 big-endian bytes.
    pub fn to_bytes(&self) -> Zeroizing<[u8; SCALAR_BYTES]> {
        Zeroizing::new(self.0.to_bytes_be())
    }

    /// SkToPk.
    pub fn public_key(&self) -> PublicKey {
        PublicKey::from_point((G2Projective::generator() * self.0).into())
    }

    fn hash(&self) -> Digest {
        Transcript::new("bbs/key-owner").field(self.to_bytes()).digest()
    }
}

/// The point `W = x * G2`. Clones share what has been computed from it.
#[derive(Clone)]
pub struct PublicKey(Arc<Shared>);

struct Shared {
    point: G2Affine,
    lines: OnceLock<PreparedG2>,
    /// The hash of the secret key, once one has matched. It tells no more about `x` than `W` does.
    owner: OnceLock<Digest>,
}

impl PublicKey {
    /// Reads a compressed point. The 32 keys used last are not checked or prepared again.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::cached(bytes, |bytes| decode_g2(bytes).ok().map(Self::from_point))
    }

    /// The same for a key that should be that of `secret`. Signing has to derive it anyway, so it
    /// is decompressed and checked only if it turns out to be another.
    pub fn from_bytes_of_signer(bytes: &[u8], secret: &SecretKey) -> Result<Self, Error> {
        Self::cached(bytes, |bytes| {
            let derived = secret.public_key();
            if derived.to_bytes() != *bytes {
                return Self::from_bytes(bytes).ok();
            }
            derived.0.owner.get_or_init(|| secret.hash());
            Some(derived)
        })
    }

    fn cached(
        bytes: &[u8],
        read: impl FnOnce(&[u8; G2_BYTES]) -> Option<Self>,
    ) -> Result<Self, Error> {
        static PARSED: Recent<[u8; G2_BYTES], PublicKey> = Recent::new(32);
        let bytes = bytes.try_into().map_err(|_| Error::InvalidPublicKey)?;
        if let Some(key) = PARSED.get(bytes) {
            return Ok(key);
        }
        let key = read(bytes).ok_or(Error::InvalidPublicKey)?;
        PARSED.insert(*bytes, key.clone());
        Ok(key)
    }

    /// Wraps a point that the caller knows to be in G2 and not its identity.
    pub fn from_point(point: G2Affine) -> Self {
        Self(Arc::new(Shared { point, lines: OnceLock::new(), owner: OnceLock::new() }))
    }

    /// The compressed point.
    pub fn to_bytes(&self) -> [u8; G2_BYTES] {
        self.0.point.to_compressed()
    }

    /// Whether `x * point + rest` is the identity, by `e(point, W) * e(rest, G2) = 1`.
    pub(crate) fn cancels(&self, point: &G1Affine, rest: &G1Affine) -> bool {
        let lines = self.0.lines.get_or_init(|| PreparedG2::new(&self.0.point));
        pairing_product_is_one(&[(point, lines), (rest, PreparedG2::generator())])
    }

    /// Whether this is the public key of `secret`.
    pub(crate) fn belongs_to(&self, secret: &SecretKey) -> bool {
        let hash = secret.hash();
        if self.0.owner.get().is_none() && secret.public_key() == *self {
            self.0.owner.get_or_init(|| hash);
        }
        self.0.owner.get().is_some_and(|owner| owner.ct_eq(&hash).into())
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.point == other.0.point
    }
}

impl Eq for PublicKey {}

/// The draft allows no zero in a key, a signature or a proof.
pub(crate) fn read_nonzero_scalar(reader: &mut Reader) -> Result<Scalar, Malformed> {
    let scalar = decode_scalar(reader.array()?)?;
    if scalar.is_zero().into() { Err(Malformed("a scalar that is zero")) } else { Ok(scalar) }
}
