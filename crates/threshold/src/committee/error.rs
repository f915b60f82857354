use quorate_wire::Malformed;

use super::{MAX_REPLICAS, Purpose};
use crate::sharing::{MAX_PARTIES, Party};

/// Why a roster, a certificate or a stored secret is refused.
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
    /// The first epoch names a parent, or a later one names none.
    #[error("epoch 1 has no parent, and every later epoch has one")]
    Lineage,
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
    /// The URL of a member's replica with this number breaks the rule given.
    #[error("the url of replica {1} of issuer {0} {2}")]
    ReplicaUrl(Party, usize, &'static str),
    /// A member has too many addresses.
    #[error("issuer {0} lists more than {MAX_REPLICAS} further replicas")]
    Replicas(Party),
    /// Two replicas of a member have one URL.
    #[error("issuer {0} lists one url twice")]
    RepeatedUrl(Party),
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
    /// The approvals are not in the one order allowed.
    #[error("the approvals must be by different issuers, in ascending order")]
    ApprovalOrder,
    /// Fewer members of the parent approved than its threshold.
    #[error("{given} issuers of the epoch before approved it, and it takes at least {needed}")]
    TooFewApprovals {
        /// The number of approvals.
        given: usize,
        /// The parent's threshold, or the least that there can be.
        needed: usize,
    },
    /// The parent has no such member, or that member did not approve this certificate.
    #[error("the approval by issuer {0} of the epoch before does not match the contents")]
    Approval(Party),
    /// The certificate names another parent, or none.
    #[error("it does not follow from the trusted epoch")]
    OtherParent,
    /// The epoch is not above the parent's.
    #[error("its epoch is not higher than the one before")]
    NotLater,
    /// A public key is not the parent's.
    #[error("the {0} public key differs from that of the epoch before")]
    KeyChanged(Purpose),
    /// An earlier epoch defines the credential type of this name otherwise.
    #[error(
        "the credential type {0:?} is defined otherwise in an earlier epoch, \
         and a version keeps its definition for good; give it the next version"
    )]
    Redefined(String),
    /// A type of an earlier epoch is listed neither as issued nor as retired.
    #[error("the credential type {0:?} of an earlier epoch is neither issued nor retired")]
    Forgotten(String),
    /// In this type, this attribute has lost its mark.
    #[error("{1:?} of the credential type {0:?} is no longer marked as self-asserted")]
    Unmarked(String, String),
    /// The format is older than the parent's, and so could shed marks and retired types.
    #[error("its version is lower than that of the epoch before")]
    Downgrade,
    /// A stored secret is not that of any member in this epoch.
    #[error("the stored shares are not those of an issuer in this epoch")]
    ForeignSecret,
}
