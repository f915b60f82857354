//! BBS and BBS+ signatures with selective disclosure.
//!
//! BBS is the scheme of draft-irtf-cfrg-bbs-signatures ("the draft"). BBS+ is that of section 2.1
//! of Doerner, Kondi, Lee, shelat and Tyner, "Threshold BBS+ Signatures for Distributed Anonymous
//! Credential Issuance" ("the paper"). Both run on the draft's core operations: to them, the nonce
//! `s` of BBS+ is one more message, which comes first and is never disclosed.
//!
//! A *position* counts the caller's messages from 0. A *slot* counts all signed scalars, `s` too.

pub mod blind;
mod context;
mod error;
mod generators;
mod keys;
mod proof;
mod recent;
mod signature;
mod statement;
mod suite;

pub use context::{Context, MAX_MESSAGES};
pub use error::Error;
pub use keys::{PublicKey, SecretKey};
pub use proof::{PendingPairing, Proof, Prover};
pub use signature::Signature;
pub use suite::{Scheme, Suite};
