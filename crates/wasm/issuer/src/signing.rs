//! Links and signing sessions. Each step spends the handle of the step before it.

use quorate_threshold::committee::{Committee, Membership};
use quorate_threshold::issuance::{Checked, Committed, Error, MaskOffer, Opened, Replica, Signer};
use quorate_threshold::link::{self, AwaitingBaseOt, AwaitingHello, AwaitingTrees};
use quorate_threshold::sharing::Party;
use quorate_wasm_shared::{
    ErrorCode, Failure, Handle, Outcome, Step, binding, handles, system_rng,
};
use quorate_wire::{NEWER, Wire};

enum LinkStage {
    Hello(AwaitingHello),
    BaseOt(Box<AwaitingBaseOt>),
    Trees(Box<AwaitingTrees>),
}

/// The next flight of a link. At the end it has no handle, and the bytes are the finished link: a
/// secret, for `signerAttach` alone.
#[derive(Wire)]
pub struct LinkStep {
    handle: Option<Handle>,
    bytes: Vec<u8>,
}

/// A signer's first message of a multiplication that keeps e secret, for one request.
#[derive(Wire)]
pub struct MaskOfferStep {
    handle: Handle,
    offer: Vec<u8>,
}

pub(crate) fn failure(error: Error) -> Failure {
    let (code, peer) = match error {
        Error::TooLarge(..) => (ErrorCode::LimitExceeded, None),
        Error::NotEnrolled => (ErrorCode::NotEnrolled, None),
        Error::Expired | Error::BadExpiry => (ErrorCode::Expired, None),
        Error::Replayed => (ErrorCode::Replayed, None),
        Error::OtherCommittee => (ErrorCode::InvalidCommittee, None),
        Error::MalformedRequest(_)
        | Error::BadSignerSet
        | Error::WrongReplica
        | Error::ReservedHeader
        | Error::ReservedLength
        | Error::NoMaskOffer
        | Error::BadMask
        | Error::WrongKey
        | Error::UnknownType
        | Error::OwnerLeftOut(_)
        | Error::Credential(_)
        | Error::Subject(_) => (ErrorCode::InvalidRequest, None),
        Error::OtherSession(peer) => (ErrorCode::InvalidRequest, Some(peer)),
        Error::NoLink(peer) | Error::PeerInOtherCommittee(peer) => {
            (ErrorCode::Unreachable, Some(peer))
        }
        Error::Banned(peer) | Error::FailedCheck(peer, _) => (ErrorCode::Banned, Some(peer)),
        Error::WrongMessageCount | Error::ForeignLink => (ErrorCode::Internal, None),
        _ => (ErrorCode::Misbehaviour, error.culprit()),
    };
    Failure::new(code, error).by(peer.map(Party::number))
}

pub(crate) fn with_signer<T>(
    signer: Handle,
    work: impl FnOnce(&mut Signer) -> Result<T, Error>,
) -> Outcome<T> {
    handles::with(signer, work)?.map_err(failure)
}

/// Opens one replica's signer, from a certificate and the member's stored secret for it.
#[binding(signerOpen)]
pub fn signer_open(certificate: &[u8], secret: &[u8], replica: u8) -> Outcome<Handle> {
    let refused = |error| Failure::sentence(ErrorCode::InvalidCommittee, error);
    let committee = Committee::decode(certificate).map_err(refused)?;
    let membership = Membership::restore(committee, secret).map_err(refused)?;
    let signer = Signer::new(membership, replica)
        .map_err(|error| Failure::sentence(ErrorCode::InvalidArgument, error))?;
    Ok(handles::insert(signer))
}

/// Erases the link to a peer's replica.
#[binding(signerUnlink)]
pub fn signer_unlink(signer: Handle, peer: usize, replica: u8) -> Outcome<()> {
    let peer = Replica { party: Party::new(peer)?, number: replica };
    handles::with(signer, |signer: &mut Signer| signer.unlink(peer))
}

/// Starts a link.
#[binding(linkOpen)]
pub fn link_open(signer: Handle, peer: usize, replica: u8, channel: &[u8]) -> Outcome<LinkStep> {
    let peer = Replica { party: Party::new(peer)?, number: replica };
    let (stage, hello) = with_signer(signer, |s| link::open(s, peer, channel, &mut system_rng()))?;
    Ok(LinkStep { handle: Some(handles::insert(LinkStage::Hello(stage))), bytes: hello })
}

/// Takes the peer's flight.
#[binding(linkReceive)]
pub fn link_receive(signer: Handle, stage: Handle, flight: &[u8]) -> Outcome<LinkStep> {
    let rng = &mut system_rng();
    let (stage, flight) = match handles::take(stage)? {
        // The first flight settles the version, so a later claim of a newer one is cheating.
        LinkStage::Hello(stage) => match stage.receive(flight, rng) {
            Ok((stage, flight)) => (LinkStage::BaseOt(stage.into()), flight),
            Err(Error::MalformedMessage(_, NEWER)) => Err(Failure::new(
                ErrorCode::UnsupportedVersion,
                "The peer runs a newer release: it sent a link of an unknown version. Update @quorate/issuer.",
            ))?,
            Err(error) => Err(failure(error))?,
        },
        LinkStage::BaseOt(stage) => {
            let (stage, flight) = stage.receive(flight, rng).map_err(failure)?;
            (LinkStage::Trees(stage.into()), flight)
        }
        LinkStage::Trees(stage) => {
            let link = with_signer(signer, |signer| stage.finish(signer, flight))?;
            return Ok(LinkStep { handle: None, bytes: link.to_vec() });
        }
    };
    Ok(LinkStep { handle: Some(handles::insert(stage)), bytes: flight })
}

/// Gives a signer a link that was finished on this thread or another.
#[binding(signerAttach)]
pub fn signer_attach(signer: Handle, link: &[u8]) -> Outcome<()> {
    with_signer(signer, |signer| signer.attach(link))
}

/// Makes a mask offer.
#[binding(maskOfferNew)]
pub fn mask_offer_new(signer: Handle) -> Outcome<MaskOfferStep> {
    let (state, offer) = with_signer(signer, |s| Ok(MaskOffer::new(s, &mut system_rng())))?;
    Ok(MaskOfferStep { handle: handles::insert(state), offer })
}

/// Starts on a checked request, and gives a step with exchange 1.
#[binding(sessionStart)]
pub fn session_start(
    signer: Handle,
    checked: Handle,
    mask_offer: Option<Handle>,
    now: u64,
) -> Outcome<Step> {
    let mask_offer = mask_offer.map(handles::take::<MaskOffer>).transpose()?;
    let (checked, account): (Checked, String) = handles::take(checked)?;
    let rng = &mut system_rng();
    with_signer(signer, |signer| signer.start(checked, &account, mask_offer, now, rng))
        .map(Step::new)
}

/// Takes exchange 1, and gives a step with exchange 2.
#[binding(sessionOpen)]
pub fn session_open(signer: Handle, session: Handle, received: Vec<&[u8]>) -> Outcome<Step> {
    let session = handles::take::<Committed>(session)?;
    with_signer(signer, |signer| session.open(signer, &received, &mut system_rng())).map(Step::new)
}

/// Takes exchange 2, and gives the reply to the wallet.
#[binding(sessionFinish)]
pub fn session_finish(signer: Handle, session: Handle, received: Vec<&[u8]>) -> Outcome<Vec<u8>> {
    let session = handles::take::<Opened>(session)?;
    with_signer(signer, |signer| session.finish(signer, &received))
}
