use zeroize::{Zeroize, ZeroizeOnDrop};

/// The length of a [`Digest`].
#[crate::typescript]
pub const DIGEST_BYTES: usize = 32;

/// A hash.
pub type Digest = [u8; DIGEST_BYTES];

const PREFIX: &str = "quorate-v1/";

/// BLAKE3 over a tag and a list of fields, each preceded by its length in 8 bytes, so that no two
/// uses and no two lists share an input. Every hash that no standard prescribes is this one.
#[derive(Clone, Zeroize, ZeroizeOnDrop)]
pub struct Transcript(blake3::Hasher);

impl Transcript {
    /// Starts a hash for the one use that `tag` names.
    pub fn new(tag: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&((PREFIX.len() + tag.len()) as u64).to_le_bytes());
        hasher.update(PREFIX.as_bytes()).update(tag.as_bytes());
        Self(hasher)
    }

    /// Appends one field.
    pub fn field(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    /// Appends a small integer as a field of 4 bytes.
    pub fn number(&mut self, value: usize) -> &mut Self {
        self.field((value as u32).to_le_bytes())
    }

    /// The first `N` bytes of the hash of the fields so far.
    pub fn output<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.finalize_xof().fill(&mut bytes);
        bytes
    }

    /// The 32-byte hash of the fields so far.
    pub fn digest(&self) -> Digest {
        self.0.finalize().into()
    }
}
