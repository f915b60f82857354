//! Node identities and the encrypted channel between two issuers.

mod identity;

pub use identity::{Identity, PublicIdentity};
