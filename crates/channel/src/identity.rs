//! A node's keys: Ed25519 for signatures, and an independent X25519 key for channels.

use curve25519_dalek::{EdwardsPoint, MontgomeryPoint};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use quorate_wire::{Digest, Malformed, Reader, Transcript, typescript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

/// The length of a [`PublicIdentity`]: its signing key, then its link key.
#[typescript]
pub const IDENTITY_BYTES: usize = 2 * IDENTITY_KEY_BYTES;
#[typescript]
const IDENTITY_KEY_BYTES: usize = 32;
/// The length of the seed from which a node's keys are derived.
#[typescript]
pub const IDENTITY_SEED_BYTES: usize = 32;

/// The secret X25519 key of a node's channels. Boxed, so that moving it leaves no copy behind.
#[derive(Clone)]
pub struct LinkKey(Box<Zeroizing<[u8; 32]>>);

impl LinkKey {
    /// A key that owes nothing to the seed, so that whoever once copied the seed cannot derive it.
    pub fn random(rng: &mut impl CryptoRng) -> Self {
        let mut key = Self(Box::default());
        rng.fill_bytes(&mut key.0[..]);
        key
    }

    /// The key that [`LinkKey::as_bytes`] gave.
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        let mut key = Self(Box::default());
        key.0.copy_from_slice(bytes);
        key
    }

    /// The secret, for storage.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The public key.
    pub fn public(&self) -> [u8; 32] {
        MontgomeryPoint::mul_base_clamped(**self.0).to_bytes()
    }
}

/// The secret keys of one node, wiped on drop.
pub struct Identity {
    signing: SigningKey,
    pub(crate) link: Zeroizing<[u8; 32]>,
}

impl Identity {
    /// Derives both keys from 32 uniformly random bytes.
    pub fn from_seed(seed: &[u8; IDENTITY_SEED_BYTES]) -> Self {
        let derive = |tag| Zeroizing::new(Transcript::new(tag).field(seed).digest());
        Self {
            signing: SigningKey::from_bytes(&derive("identity-signing")),
            link: derive("identity-link"),
        }
    }

    /// The same signing key with a renewed link key.
    #[must_use]
    pub fn with_link_key(mut self, link: &LinkKey) -> Self {
        self.link.copy_from_slice(link.as_bytes());
        self
    }

    /// The link key in use.
    pub fn link_key(&self) -> LinkKey {
        LinkKey::from_bytes(&self.link)
    }

    /// The keys by which other nodes know this one.
    pub fn public(&self) -> PublicIdentity {
        PublicIdentity { signing: self.signing.verifying_key(), link: self.link_key().public() }
    }

    /// An Ed25519 signature on `digest`, whose transcript tag must say what is being signed.
    pub fn sign(&self, digest: &Digest) -> [u8; 64] {
        self.signing.sign(digest).to_bytes()
    }
}

/// The public keys of one node. Both have prime order, and each has exactly one encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicIdentity {
    signing: VerifyingKey,
    pub(crate) link: [u8; 32],
}

impl PublicIdentity {
    /// Reads the Ed25519 key and then the X25519 key, and refuses weak ones.
    pub fn from_bytes(bytes: &[u8; IDENTITY_BYTES]) -> Result<Self, Malformed> {
        Reader::whole(bytes, |reader| {
            let signing = decode_signing_key(reader.array()?)
                .ok_or(Malformed("an identity whose signing key is invalid or weak"))?;
            Ok(Self { signing, link: decode_link_key(reader.array()?)? })
        })
    }

    /// The same signing key with a renewed link key, unless that is weak.
    pub fn with_link_key(&self, link: &[u8; 32]) -> Result<Self, Malformed> {
        Ok(Self { signing: self.signing, link: decode_link_key(link)? })
    }

    /// The Ed25519 key, which names an operator through all epochs.
    pub fn signing_key(&self) -> &[u8; 32] {
        self.signing.as_bytes()
    }

    /// The X25519 key.
    pub fn link_key(&self) -> &[u8; 32] {
        &self.link
    }

    /// The Ed25519 key and then the X25519 key.
    pub fn to_bytes(&self) -> [u8; IDENTITY_BYTES] {
        let mut bytes = [0; IDENTITY_BYTES];
        bytes[..IDENTITY_KEY_BYTES].copy_from_slice(self.signing.as_bytes());
        bytes[IDENTITY_KEY_BYTES..].copy_from_slice(&self.link);
        bytes
    }

    /// Whether this node signed `digest`. Malleable forms of a signature are refused.
    #[must_use]
    pub fn verify(&self, digest: &Digest, signature: &[u8; 64]) -> bool {
        self.signing.verify_strict(digest, &Signature::from_bytes(signature)).is_ok()
    }
}

fn decode_signing_key(bytes: &[u8; 32]) -> Option<VerifyingKey> {
    let key = VerifyingKey::from_bytes(bytes).ok()?;
    let point = key.to_edwards();
    (has_prime_order(&point) && point.compress().as_bytes() == bytes).then_some(key)
}

fn decode_link_key(bytes: &[u8; 32]) -> Result<[u8; 32], Malformed> {
    match MontgomeryPoint(*bytes).to_edwards(0) {
        Some(point) if has_prime_order(&point) && point.to_montgomery().0 == *bytes => Ok(*bytes),
        _ => Err(Malformed("an identity whose link key is invalid or weak")),
    }
}

fn has_prime_order(point: &EdwardsPoint) -> bool {
    point.is_torsion_free() && !point.is_small_order()
}
