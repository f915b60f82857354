//! The certificate that describes a committee: who its members are, and its public keys.
//!
//! | Field | Encoding |
//! |---|---|
//! | version | 1 byte |
//! | epoch, threshold, n | 4 bytes each |
//! | n members | the URL as text, then an identity of 64 bytes |
//! | credential definitions | their count, then each |
//! | for each [`Purpose`] | the key X, then P(1) to P(n), 96 bytes each |
//! | n signatures on the digest of all the above | Ed25519, then Schnorr by the BBS share: 128 bytes each |

mod certificate;
mod error;
mod keys;
mod membership;
mod possession;
mod roster;
mod url;

pub use certificate::Committee;
pub(crate) use certificate::{FIRST_EPOCH, Signature, Statement};
pub use error::Error;
pub(crate) use keys::PublicKeys;
pub use keys::Purpose;
pub use membership::Membership;
pub(crate) use membership::Shares;
pub use roster::{Member, Roster};
pub use url::MAX_URL_BYTES;
