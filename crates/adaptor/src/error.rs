use quorate_wire::Malformed;

/// Why an operation failed. No variant holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A secret key of the wrong length, zero or out of range.
    #[error("the secret key must be 32 big-endian bytes, above zero and below the curve's order")]
    InvalidSecretKey,
    /// A public key that is no compressed point of the curve.
    #[error("the public key must be a point of the curve in use, in 33 compressed SEC1 bytes")]
    InvalidPublicKey,
    /// Such a public key, at this position of a batch.
    #[error("counterparties[{0}] must be a point of the curve in use, in 33 compressed SEC1 bytes")]
    InvalidCounterparty(usize),
    /// A public key that is no x-coordinate of the curve.
    #[error(
        "the public key must be the x-coordinate of a point, in 32 bytes. Drop the first byte of a compressed key"
    )]
    InvalidXOnlyKey,
    /// An encryption point that is no compressed point of the curve.
    #[error("the point must lie on the curve, in 33 compressed SEC1 bytes")]
    InvalidPoint,
    /// A secret key that does not belong to the public key.
    #[error("the secret key is not the one for this lock's public key. Use that key's own lock")]
    KeyMismatch,
    /// A witness of the wrong length, zero or out of range.
    #[error("the witness must be 32 big-endian bytes, above zero and below the curve's order")]
    InvalidWitness,
    /// A witness that is not the logarithm of Y.
    #[error("the witness belongs to another statement. Use the one made with this statement")]
    WrongWitness,
    /// A witness and a Schnorr pre-signature that make no valid signature. Either may be at fault.
    #[error(
        "the witness does not complete this pre-signature for this public key and digest. If it pre-verifies, the witness is not the point's"
    )]
    NotCompleted,
    /// A digest of the wrong length.
    #[error("the digest must be exactly 32 bytes. Hash the message first")]
    InvalidDigest,
    /// A pre-signature that cannot be read.
    #[error("the pre-signature has the wrong length or a value out of range. Pass it as it came")]
    InvalidPreSignature,
    /// A pre-signature that fails pre-verification.
    #[error("the pre-signature is not valid for this lock and digest. Pre-verify it on receipt")]
    WrongPreSignature,
    /// A signature that cannot be read.
    #[error(
        "the signature must be r and s in 64 bytes or in strict DER, both in range. Remove any sighash or recovery byte"
    )]
    InvalidSignature,
    /// A Schnorr signature that cannot be read.
    #[error("the signature must be r and s in 64 bytes, with s in range. Remove any sighash byte")]
    InvalidSchnorrSignature,
    /// A signature that did not come from the pre-signature.
    #[error(
        "the signature was not adapted from this pre-signature with the expected witness. Check that both are for the same transaction"
    )]
    UnrelatedSignature,
    /// A statement whose proof fails.
    #[error("the statement's proof fails. Check that both sides use the same context")]
    InvalidStatement,
    /// A binding whose Z is wrong or whose proof fails.
    #[error("the binding is not valid for this statement, public key and context. Do not use it")]
    InvalidBinding,
    /// Nothing by which Z could be checked.
    #[error("nothing proves Z. Pass a binding that has a proof, or the secret key, or the witness")]
    UnprovenBinding,
    /// A stored lock of another public key.
    #[error("the stored lock is for another public key. Pass the key that it was checked with")]
    ForeignLock,
    /// Data of another curve.
    #[error("the {0} is for another curve. Use one curve throughout")]
    CurveMismatch(&'static str),
    /// Data of another release.
    #[error("the {0} has an unknown format version. Use the same release of Quorate on both sides")]
    UnsupportedVersion(&'static str),
    /// Data that is not the encoding that it should be.
    #[error("the {0} is damaged or of another kind: {1}")]
    Malformed(&'static str, Malformed),
}
