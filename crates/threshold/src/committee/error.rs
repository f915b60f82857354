use quorate_wire::Malformed;

use super::Purpose;
use crate::sharing::{MAX_PARTIES, Party};

/// Why a roster or a certificate is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are not a certificate at all.
    #[error("the encoding has {0}")]
    Malformed(#[from] Malformed),
    /// The format is not the one that this code reads.
    #[error("version {0} of the format is not supported")]
    Version(u8),
    /// The epoch is 0.
    #[error("the epoch must be at least 1")]
    Epoch,
    /// Too few or too many members.
    #[error("a committee has 2 to {MAX_PARTIES} issuers, not {0}")]
    Size(usize),
    /// The threshold is below 2 or above the number of members.
    #[error("the threshold must be from 2 to the number of issuers, {size}, not {threshold}")]
    Threshold {
        /// The threshold given.
        threshold: usize,
        /// The number of members.
        size: usize,
    },
    /// A member's URL breaks the rule given.
    #[error("the url of issuer {0} {1}")]
    Url(Party, &'static str),
    /// A member's identity is not a pair of valid keys.
    #[error("the identity of issuer {0} is not valid: {1}")]
    Identity(Party, Malformed),
    /// Two members have one URL.
    #[error("issuers {0} and {1} have the same url")]
    SameUrl(Party, Party),
    /// Two members have a signing key or a link key in common.
    #[error("issuers {0} and {1} have the same identity key")]
    SameIdentity(Party, Party),
    /// A credential definition breaks a rule.
    #[error(transparent)]
    Definition(#[from] quorate_credential::Error),
    /// A public share is outside the subgroup, or is its identity.
    #[error("the {0} share of issuer {1} is not a valid point of G2")]
    Share(Purpose, Party),
    /// The public shares fail the degree test.
    #[error("the {0} shares do not lie on one polynomial of degree below the threshold")]
    Degree(Purpose),
    /// The public shares interpolate to the identity, whose secret key is 0.
    #[error("the {0} public key is the identity point")]
    ZeroKey(Purpose),
    /// The public key is not P(0).
    #[error("the {0} public key does not match its shares")]
    KeyMismatch(Purpose),
    /// Two purposes have one key.
    #[error("the {0} and {1} public keys are the same")]
    SameKey(Purpose, Purpose),
    /// A member did not sign this certificate.
    #[error("the signature of issuer {0} does not match the contents")]
    Signature(Party),
}
