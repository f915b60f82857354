use crate::MAX_MESSAGES;

/// Why an operation failed. No variant holds a secret or a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// More messages than [`MAX_MESSAGES`].
    #[error("a signature covers at most {MAX_MESSAGES} messages; combine some or sign in parts")]
    TooManyMessages,
    /// Another number of messages than the context was made for.
    #[error("expected {expected} messages but got {actual}; pass every signed message")]
    MessageCount {
        /// The context's count.
        expected: usize,
        /// The caller's count.
        actual: usize,
    },
    /// A position past the last message.
    #[error("there is no position {position} among {count} messages; positions count from 0")]
    PositionOutOfRange {
        /// The position asked for.
        position: usize,
        /// The number of messages.
        count: usize,
    },
    /// A position that is listed twice.
    #[error("position {0} is listed twice; list each position once")]
    RepeatedPosition(usize),
    /// Inputs that the draft's KeyGen refuses.
    #[error("a key needs 32 or more bytes of material, under 64 KiB of info and a tag of 1 to 255")]
    InvalidKeyMaterial,
    /// Bytes that are no secret key.
    #[error("the secret key must be 32 big-endian bytes, not zero and below the group order")]
    InvalidSecretKey,
    /// Bytes that are no public key.
    #[error("the public key must be 96 bytes: a compressed point of G2 other than the identity")]
    InvalidPublicKey,
    /// A secret key used with the public key of another.
    #[error("the public key is not that of the secret key; pass both halves of one key pair")]
    KeyMismatch,
    /// A signature that cannot be read or does not verify.
    #[error("the signature is not valid; check the scheme, suite, key, header and messages")]
    InvalidSignature,
    /// A proof that cannot be read or does not verify.
    #[error("the proof is not valid for this key, these headers and these disclosed messages")]
    InvalidProof,
    /// A blind request whose `B'` is unusable.
    #[error("the commitment must be a compressed point of G1 other than the identity")]
    InvalidCommitment,
    /// A proof asked of a plain request.
    #[error("a plain request hides nothing and has no proof; send its messages")]
    NotBlind,
    /// A request continued under another context than it began with.
    #[error("the request was made for another scheme, suite, key, header or message count")]
    ContextMismatch,
}
