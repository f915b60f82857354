//! Falcon signatures as the `fn-dsa` crate makes them, and responses to a verifier's challenge.
//!
//! Signatures are exactly that crate's. Keys are its encodings behind our format version.

mod basis;
mod error;
mod keys;
mod random;
mod spectrum;
mod statement;

pub use error::Error;
pub use keys::{Degree, PublicKey, SecretKey, generate};
pub use statement::{MAX_CONTEXT_LENGTH, Statement};
