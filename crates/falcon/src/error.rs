use crate::MAX_CONTEXT_LENGTH;

/// Why a key or an argument was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Not a secret key, or one that has changed since it was made.
    #[error("the secret key is damaged or of another kind; pass it as it was generated")]
    InvalidSecretKey,
    /// Not a public key.
    #[error("the public key is damaged or of another kind; pass it as it was generated")]
    InvalidPublicKey,
    /// The key's first byte is not a version that this release reads.
    #[error(
        "the key does not start with format version 1; use a key from this release of Quorate, \
         not from a later one or another library"
    )]
    UnsupportedVersion,
    /// The context is past its limit.
    #[error("the context is longer than {MAX_CONTEXT_LENGTH} bytes; pass a hash of it instead")]
    ContextTooLong,
}
