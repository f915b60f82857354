//! The certificate that describes a committee: who its members are, and its public keys.
//! [`CertificateFields`] has its encoding.
//!
//! The limits on members, addresses and definitions keep a certificate below 250 KiB. A signer can
//! make many valid signatures, so an epoch is named by its digest and never by its bytes.

mod catalogue;
mod certificate;
mod encoding;
mod error;
mod keys;
mod membership;
mod possession;
mod roster;
mod secret;
mod succession;
mod url;
mod version;
mod w3c;

pub use certificate::Committee;
pub(crate) use certificate::{FIRST_EPOCH, Heading, Statement};
pub(crate) use encoding::Signature;
pub use encoding::{ApprovalFields, CertificateFields, KeyFields, MemberFields, RosterFields};
pub use error::Error;
pub(crate) use keys::PublicKeys;
pub use keys::Purpose;
pub use membership::Membership;
pub use roster::{MAX_REPLICAS, Member, Roster};
pub use secret::Secret;
pub(crate) use secret::Shares;
pub(crate) use succession::Approval;
pub use succession::read_ancestors;
pub use url::MAX_URL_BYTES;
pub use version::Version;
pub use w3c::W3cFields;
