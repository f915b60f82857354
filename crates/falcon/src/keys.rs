use fn_dsa::{
    FN_DSA_LOGN_512, FN_DSA_LOGN_1024, KeyPairGenerator, KeyPairGeneratorStandard, SigningKey,
    SigningKeyStandard, VerifyingKey, VerifyingKeyStandard, sign_key_size, signature_size,
    vrfy_key_size,
};
use fn_dsa_comm::hashed_vrfykey_from_vrfykey;
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::random::Lent;
use crate::{Error, Statement, basis};

/// Stands for the encodings and hashing of fn-dsa 0.4.
const VERSION: u8 = 1;

/// The degree of the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degree {
    /// NIST's security category 1.
    N512,
    /// NIST's security category 5.
    N1024,
}

/// A new secret key and its public key, each in its stored form.
pub fn generate(degree: Degree, rng: &mut impl CryptoRng) -> (Zeroizing<Vec<u8>>, Vec<u8>) {
    let logn = match degree {
        Degree::N512 => FN_DSA_LOGN_512,
        Degree::N1024 => FN_DSA_LOGN_1024,
    };
    let checked = 1 + sign_key_size(logn);
    let mut secret = Zeroizing::new(vec![VERSION; checked + size_of::<Digest>()]);
    let mut public = vec![VERSION; 1 + vrfy_key_size(logn)];
    let (body, sum) = secret.split_at_mut(checked);
    KeyPairGeneratorStandard::default().keygen(
        logn,
        &mut Lent(rng),
        &mut body[1..],
        &mut public[1..],
    );
    sum.copy_from_slice(&checksum(body));
    (secret, public)
}

/// A key that signs. It is wiped on drop.
pub struct SecretKey(Box<SigningKeyStandard>);

impl SecretKey {
    /// Reads the version, the FN-DSA signing key and a checksum of both. Anyone can recompute a
    /// checksum, so the key must also be a short NTRU basis, with the hash of its own public key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        check_version(bytes)?;
        let (body, sum) = bytes.split_last_chunk::<32>().ok_or(Error::InvalidSecretKey)?;
        if !bool::from(checksum(body).ct_eq(sum)) {
            return Err(Error::InvalidSecretKey);
        }
        let encoded = body.get(1..).ok_or(Error::InvalidSecretKey)?;
        let key =
            SigningKeyStandard::decode(encoded).map(Box::new).ok_or(Error::InvalidSecretKey)?;
        basis::check(key.get_logn(), encoded).map_err(|_| Error::InvalidSecretKey)?;
        // With a wrong hash, no signature would verify.
        let mut public = vec![0; vrfy_key_size(key.get_logn())];
        key.to_verifying_key(&mut public);
        if !encoded.ends_with(&hashed_vrfykey_from_vrfykey(&public)) {
            return Err(Error::InvalidSecretKey);
        }
        Ok(Self(key))
    }

    /// Signs with fresh randomness. The key holds the working memory, hence `&mut`.
    pub fn sign(
        &mut self,
        Statement { context, mode, content }: &Statement,
        rng: &mut impl CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let mut signature = vec![0; signature_size(self.0.get_logn())];
        let signed = self.0.sign(&mut Lent(rng), context, mode, content, &mut signature);
        signed.map(|()| signature).ok_or(Error::InvalidSecretKey)
    }
}

/// A key that verifies.
#[derive(Clone, Debug)]
pub struct PublicKey(VerifyingKeyStandard);

impl PublicKey {
    /// Reads the version and the FN-DSA verifying key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        check_version(bytes)?;
        let key = bytes.get(1..).and_then(VerifyingKeyStandard::decode);
        key.map(Self).ok_or(Error::InvalidPublicKey)
    }

    /// False for any bytes but a signature of `statement` under this key.
    #[must_use]
    pub fn verify(&self, statement: &Statement, signature: &[u8]) -> bool {
        self.0.verify(signature, &statement.context, &statement.mode, &statement.content)
    }
}

fn check_version(key: &[u8]) -> Result<(), Error> {
    match key.first() {
        Some(&found) if found != VERSION => Err(Error::UnsupportedVersion),
        _ => Ok(()),
    }
}

fn checksum(body: &[u8]) -> Digest {
    Transcript::new("falcon-secret-key").field(body).digest()
}
