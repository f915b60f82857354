use quorate_wire::Malformed;

use crate::committee::{self, Purpose};
use crate::sharing::Party;

/// Why a ceremony ended without keys. Its state is gone, so the next one starts afresh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// This node's identity is not the one that the roster lists under its number.
    #[error("this node's identity is not that of issuer {0} in the list of issuers")]
    NotListed(Party),
    /// This node is to deal, but was not given its secret of the parent epoch.
    #[error("this node is to deal, but holds no share of the epoch before")]
    NoShare,
    /// A peer claims an epoch too far above any that this node knows. It may be honest, if this
    /// node has missed many attempts.
    #[error("issuer {0} claims to have reached epoch {1}, too far above any that this node knows")]
    Epoch(Party, u32),
    /// A peer was started for another ceremony. Either side may be the mistaken one.
    #[error("issuer {0} {1}")]
    Configuration(Party, Difference),
    /// A peer's message was not supplied, which may be the network's doing.
    #[error("issuer {0} did not answer")]
    Missing(Party),
    /// A message was supplied under this node's own number, or one beyond the roster.
    #[error("a message is from issuer {0}, which is not a peer in this ceremony")]
    Stranger(Party),
    /// A peer reports other broadcasts than this node received. It may be lying, or be the honest
    /// victim of a third party.
    #[error(
        "issuer {0} reports other broadcasts than this node received; \
         some issuer is cheating, but the protocol cannot tell which"
    )]
    SplitBroadcast(Party),
    /// The shares or link keys are not valid together. More than one party may be the cause.
    #[error("{0}; some issuer is cheating, but the protocol cannot tell which")]
    Keys(committee::Error),
    /// A peer sent what no honest party sends, whatever the others do.
    #[error("issuer {0} {1}")]
    Cheated(Party, Fault),
}

impl Error {
    /// The party that certainly broke the protocol, where that is known.
    pub fn culprit(&self) -> Option<Party> {
        match self {
            Self::Cheated(party, _) => Some(*party),
            _ => None,
        }
    }
}

/// How a peer's configuration differs from this node's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    /// It speaks this version of the protocol.
    #[error("speaks version {0} of the ceremony, unlike this node")]
    Version(u8),
    /// It was given this threshold.
    #[error("was given the threshold {0}, unlike this node")]
    Threshold(usize),
    /// It was given other members, or another order.
    #[error("was given other issuers, another order of them or other credential definitions")]
    Roster,
    /// It was given another plan for the resharing.
    #[error("was given other issuers, dealers or credential definitions, or another parent epoch")]
    Plan,
}

/// What a cheater did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Its message cannot be read, or holds a scalar or point that is not allowed.
    #[error("sent a message with {0}")]
    Malformed(#[from] Malformed),
    /// It sent two messages in one round.
    #[error("sent two messages in one round")]
    Duplicate,
    /// Its opening is not what it committed to.
    #[error("opened something other than what it had committed to")]
    Opening,
    /// It did not prove that it knows its share.
    #[error("sent an invalid proof for its {0} share")]
    Proof(Purpose),
    /// It offered a link key that was in use before.
    #[error("did not renew its link key")]
    StaleLinkKey,
    /// Its polynomial has another number of coefficients than the new threshold.
    #[error("dealt a {0} polynomial whose degree does not fit the threshold")]
    Degree(Purpose),
    /// Its polynomial does not pass on its share.
    #[error("dealt something other than its share of the {0} key")]
    ConstantTerm(Purpose),
    /// Its private point for this node is not on the polynomial that it opened.
    #[error("sent this node a {0} share that is not on its polynomial")]
    Point(Purpose),
    /// It did not approve the certificate that its own echo agreed to.
    #[error("sent an invalid approval of the certificate")]
    Approval,
    /// It did not sign the certificate that its own echo agreed to.
    #[error("sent an invalid signature on the certificate")]
    Acknowledgement,
}
