//! The draft's CoreSign and CoreVerify, and the paper's Algorithms 2.2 and 2.3.

use quorate_curve::{
    CurveAffine, Field, G1_BYTES, G1Affine, SCALAR_BYTES, Scalar, decode_g1, decode_scalar,
    random_nonzero_scalar, random_scalar, sum_secret,
};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::{Zeroize, Zeroizing};

use crate::keys::read_nonzero_scalar;
use crate::recent::Recent;
use crate::{Context, Error, Scheme, SecretKey};

/// Hashes of the signatures that verified last, each with its context and messages.
static VERIFIED: Recent<Digest, ()> = Recent::new(64);

/// `(A, e)` or `(A, e, s)`. Its signer would recognise it, so its holder shows only proofs of it.
#[derive(Clone)]
pub struct Signature {
    pub(crate) scheme: Scheme,
    pub(crate) a: G1Affine,
    pub(crate) e: Scalar,
    /// Unused in BBS.
    pub(crate) s: Scalar,
}

impl Signature {
    /// Reads `A || e` (80 bytes) for BBS, or `A || e || s` (112 bytes) for BBS+.
    pub fn from_bytes(scheme: Scheme, bytes: &[u8]) -> Result<Self, Error> {
        Reader::whole(bytes, |reader| {
            let a = decode_g1(reader.array()?)?;
            let e = read_nonzero_scalar(reader)?;
            let s = match scheme {
                Scheme::Bbs => Scalar::ZERO,
                Scheme::BbsPlus => decode_scalar(reader.array()?)?,
            };
            Ok(Self { scheme, a, e, s })
        })
        .map_err(|_: Malformed| Error::InvalidSignature)
    }

    /// The compressed point, then the big-endian scalars.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::with_capacity(G1_BYTES + 2 * SCALAR_BYTES);
        writer.array(self.a.to_compressed()).array(self.e.to_bytes_be());
        if self.scheme == Scheme::BbsPlus {
            writer.array(self.s.to_bytes_be());
        }
        writer.finish()
    }
}

impl Drop for Signature {
    fn drop(&mut self) {
        self.e.zeroize();
        self.s.zeroize();
        // Points have no `zeroize`; `black_box` keeps the store from being optimised away.
        self.a = G1Affine::identity();
        std::hint::black_box(&mut self.a);
    }
}

impl Context {
    /// Signs with the secret half of this context's key. Only BBS+ draws from `rng`.
    pub fn sign(
        &self,
        key: &SecretKey,
        messages: &[Scalar],
        rng: &mut impl CryptoRng,
    ) -> Result<Signature, Error> {
        if !self.key.belongs_to(key) {
            return Err(Error::KeyMismatch);
        }
        let (e, s) = match self.scheme() {
            Scheme::Bbs => (self.deterministic_e(key, messages), Scalar::ZERO),
            Scheme::BbsPlus => (random_nonzero_scalar(rng), random_scalar(rng)),
        };
        let slots = self.fill_slots(&s, messages)?;
        let inverse = (key.0 + e).invert().into_option().ok_or(Error::InvalidSignature)?;
        let inverse = Zeroizing::new(inverse);
        let a = sum_secret(self.base_terms(&slots, *inverse)).into();
        Ok(Signature { scheme: self.scheme(), a, e, s })
    }

    /// Checks a signature, in time that depends on neither it nor the messages.
    pub fn verify(&self, signature: &Signature, messages: &[Scalar]) -> Result<(), Error> {
        let slots = self.signed_slots(signature, messages)?;
        let minus_b = self.base_terms(&slots, -Scalar::ONE);
        let rest = sum_secret(minus_b.chain([(signature.a.into(), signature.e)]));
        if !self.key.cancels(&signature.a, &rest.into()) {
            return Err(Error::InvalidSignature);
        }
        VERIFIED.insert(self.fingerprint(signature, &slots), ());
        Ok(())
    }

    /// Refuses an invalid signature. Runs `is_valid` only if this one has not verified lately.
    pub(crate) fn ensure_verified(
        &self,
        signature: &Signature,
        slots: &[Scalar],
        is_valid: impl FnOnce() -> bool,
    ) -> Result<(), Error> {
        let fingerprint = self.fingerprint(signature, slots);
        if VERIFIED.get(&fingerprint).is_none() {
            if !is_valid() {
                return Err(Error::InvalidSignature);
            }
            VERIFIED.insert(fingerprint, ());
        }
        Ok(())
    }

    /// The value of each slot that `signature` claims to cover.
    pub(crate) fn signed_slots(
        &self,
        signature: &Signature,
        messages: &[Scalar],
    ) -> Result<Zeroizing<Vec<Scalar>>, Error> {
        if signature.scheme != self.scheme() {
            return Err(Error::InvalidSignature);
        }
        self.fill_slots(&signature.s, messages)
    }

    fn deterministic_e(&self, key: &SecretKey, messages: &[Scalar]) -> Scalar {
        let scalars = [&key.0].into_iter().chain(messages).chain([&self.domain]);
        let encoded = Zeroizing::new(scalars.map(Scalar::to_bytes_be).collect::<Vec<_>>());
        self.interface.hash_to_scalar(&[encoded.as_flattened()])
    }

    fn fingerprint(&self, signature: &Signature, slots: &[Scalar]) -> Digest {
        let mut transcript = Transcript::new("bbs/verified");
        transcript.field(signature.a.to_compressed());
        for scalar in [&self.domain, &signature.e].into_iter().chain(slots) {
            transcript.field(scalar.to_bytes_be());
        }
        transcript.digest()
    }
}
