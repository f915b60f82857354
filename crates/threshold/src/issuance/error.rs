use quorate_ot::Check;
use quorate_wire::Malformed;

use crate::sharing::Party;

/// Why an issuance or a link ended without a result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request does not parse.
    #[error("the request is malformed: {0}")]
    MalformedRequest(#[from] Malformed),
    /// The request, or a part of it, is past its limit.
    #[error("{0} is over its limit of {1}")]
    TooLarge(&'static str, usize),
    /// The request names another committee or epoch.
    #[error("the request is for another committee or epoch; check the committee file")]
    OtherCommittee,
    /// The signer set is not t distinct members, or lacks this signer.
    #[error("the signers must be exactly `threshold` distinct members, this issuer among them")]
    BadSignerSet,
    /// The request is for another of this issuer's replicas, or the roster has no such replica.
    #[error("the replica's number does not match this process; check the issuer's addresses")]
    WrongReplica,
    /// An encoded link does not parse, or was made by another signer.
    #[error("the link is not one of this signer's")]
    ForeignLink,
    /// The request asks for work under a key that is meant for something else.
    #[error("the request names a key that is not for this kind of work")]
    WrongKey,
    /// A request that keeps e secret lacks the mask offer of a signer.
    #[error("a request that hides e needs an unused mask offer from each signer")]
    NoMaskOffer,
    /// The wallet failed an OT check. Only this request ends.
    #[error("the wallet's part of the multiplication is inconsistent, or for another mask offer")]
    BadMask,
    /// A signer failed the wallet's check of the multiplier.
    #[error("issuer {0} sent an inconsistent part of the multiplication")]
    BadResponse(Party),
    /// The committee defines no such credential.
    #[error("the committee issues no credential of this type")]
    UnknownType,
    /// The signers lack this owner of an attribute.
    #[error("issuer {0} owns an attribute, so it must be among the signers")]
    OwnerLeftOut(usize),
    /// The credential would have expired already, or last longer than its type allows.
    #[error("the credential's expiry is past or beyond its type's validity; check the clock")]
    BadExpiry,
    /// The request has no certificate that covers this account and expiry.
    #[error("the account has not enrolled this wallet's secret for long enough")]
    NotEnrolled,
    /// The attributes or the wallet's proofs are not acceptable.
    #[error(transparent)]
    Credential(#[from] quorate_credential::Error),
    /// A raw request uses a header of the kind that credentials have.
    #[error("headers that start with \"quorate/\" are reserved for credentials; choose another")]
    ReservedHeader,
    /// A raw request could pass for a W3C credential.
    #[error("headers of 64 bytes are reserved for W3C credentials; choose another length")]
    ReservedLength,
    /// The request's expiry is past or too far ahead.
    #[error("the request has expired, or expires too far ahead; check the clock")]
    Expired,
    /// The signer has already run this request.
    #[error("this request was already used; make a new one")]
    Replayed,
    /// The messages or the wallet's proof are not acceptable.
    #[error(transparent)]
    Subject(#[from] quorate_bbs::Error),
    /// There is no link to this peer, or not the one on which the session began.
    #[error("there is no link to issuer {0}")]
    NoLink(Party),
    /// The peer failed an OT check earlier.
    #[error("issuer {0} is banned after failing a check")]
    Banned(Party),
    /// The peer holds another committee certificate.
    #[error("issuer {0} is in another committee or epoch")]
    PeerInOtherCommittee(Party),
    /// The peer's session id differs, since it sees another account behind the request.
    #[error("issuer {0} sees another account behind this request")]
    OtherSession(Party),
    /// A message does not parse. No check has run on it.
    #[error("issuer {0} sent a malformed message: {1}")]
    MalformedMessage(Party, Malformed),
    /// The peer opened a commitment to another value.
    #[error("issuer {0} opened a commitment to another value")]
    BadOpening(Party),
    /// This peer reports other commitments than ours. Any signer may be the cause.
    #[error("issuer {0} saw other commitments, so some signer sent two different ones")]
    SplitBroadcast(Party),
    /// The peer failed an OT check. Its link is erased and it is banned.
    #[error("issuer {0} failed a check and is now banned: {1}")]
    FailedCheck(Party, Check),
    /// The caller did not pass one message for each sender.
    #[error("a round needs exactly one message from each sender")]
    WrongMessageCount,
    /// The replies differ in e or s. The wallet cannot tell which is right.
    #[error("the signers' replies disagree")]
    RepliesDisagree,
    /// The replies give no valid result. The wallet cannot tell whose is wrong.
    #[error("the signers' replies do not combine to a valid result")]
    WrongResult,
}

impl Error {
    /// The issuer that is certainly at fault, where the protocol can tell.
    pub fn culprit(&self) -> Option<Party> {
        match *self {
            Self::Banned(party)
            | Self::MalformedMessage(party, _)
            | Self::BadOpening(party)
            | Self::BadResponse(party)
            | Self::FailedCheck(party, _) => Some(party),
            _ => None,
        }
    }

    pub(crate) fn from_ot(peer: Party, error: quorate_ot::Error) -> Self {
        match error {
            quorate_ot::Error::Malformed(fault) => Self::MalformedMessage(peer, fault),
            quorate_ot::Error::Check(check) => Self::FailedCheck(peer, check),
        }
    }
}
