use std::fmt;

use crate::PLAINTEXT_LENGTH;

/// What an encoded polynomial stands for. The number is the second byte of its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// F, which verifies and decrypts.
    PublicKey = 1,
    /// H, which signs and encrypts.
    SecretKey = 2,
    /// B.
    Challenge = 3,
    /// S.
    Signature = 4,
    /// C.
    Ciphertext = 5,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::PublicKey => "key F (the publicKey, which verifies and decrypts)",
            Self::SecretKey => "key H (the secretKey, which signs and encrypts)",
            Self::Challenge => "challenge",
            Self::Signature => "signature",
            Self::Ciphertext => "ciphertext",
        })
    }
}

/// Why bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// An unknown first byte.
    #[error("it has format version {0}, and this release reads version 1")]
    Version(u8),
    /// Another [`Kind`].
    #[error("it is a value of another kind")]
    Kind,
    /// Too few bytes or too many.
    #[error("it must have {0} bytes")]
    Length(usize),
    /// A coefficient that no honest party writes.
    #[error("a coefficient is out of range")]
    Coefficient,
}

/// Why an operation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An argument could not be read.
    #[error("the {0} cannot be read: {1}. Pass the bytes that this module gave for it")]
    Unreadable(Kind, Fault),
    /// Key generation never gives such an F.
    #[error("the key F has no inverse. Pass a key that this module generated")]
    NotInvertible,
    /// A plaintext of the wrong length.
    #[error("a plaintext must have {PLAINTEXT_LENGTH} bytes, one bit for each coefficient")]
    PlaintextLength,
}
