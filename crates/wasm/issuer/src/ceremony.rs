//! Key generation and resharing.

use quorate_channel::Identity;
use quorate_threshold::ceremony::{
    Error, Message, PendingEpoch, Plan, PlanError, PlanFields, VERSION,
};
use quorate_threshold::committee::{Member, MemberFields, read_ancestors};
use quorate_threshold::driver::{Ceremony, Step};
use quorate_threshold::reshare::Epochs;
use quorate_threshold::sharing::Party;
use quorate_wasm_shared::{ErrorCode, Failure, Handle, Outcome, binding, handles, system_rng};
use quorate_wire::{Digest, NEWER, Reader, Wire};

/// A plan that can be run.
#[derive(Wire)]
pub struct CheckedPlan {
    /// What operators compare.
    fingerprint: Digest,
    /// The new members, and then the dealers that leave.
    participants: Vec<MemberFields>,
}

/// Where a round leaves a ceremony. It has either a handle or, at the end, a certificate.
#[derive(Wire)]
pub struct CeremonyStep {
    handle: Option<Handle>,
    outbox: Vec<CeremonyMessage>,
    /// It must be stored before the outbox is sent.
    pending: Option<PendingEpoch>,
    certificate: Option<Vec<u8>>,
}

/// A message to or from the participant with this number.
#[derive(Wire)]
pub struct CeremonyMessage {
    peer: usize,
    bytes: Vec<u8>,
}

/// Checks a plan. `ancestors` are trusted certificates before its parent, newest first.
#[binding(planCheck)]
pub fn plan_check(plan: PlanFields, ancestors: Vec<&[u8]>) -> Outcome<CheckedPlan> {
    let plan = Plan::new(plan).map_err(refused)?;
    if let Plan::Reshare(handover) = &plan {
        let ancestors = read_ancestors(&ancestors).map_err(|error| refused(error.into()))?;
        handover.check_history(&ancestors).map_err(refused)?;
    }
    let participants = plan.participants().iter().map(Member::fields).collect();
    Ok(CheckedPlan { fingerprint: plan.digest(), participants })
}

/// Starts a `Plan` as the participant with this number. Only a resharing uses the last three
/// arguments: a dealer's stored secret of the parent epoch, and the fields of `Epochs`.
#[binding(ceremonyBegin)]
pub fn ceremony_begin(
    identity: Handle,
    plan: PlanFields,
    participant: usize,
    secret: Option<&[u8]>,
    highest: u32,
    tolerance: u32,
) -> Outcome<CeremonyStep> {
    let (plan, party) = (Plan::new(plan).map_err(refused)?, Party::new(participant)?);
    let epochs = Epochs { highest, tolerance };
    let title = match &plan {
        Plan::Keygen(_) => "Key generation",
        Plan::Reshare(handover) if handover.is_refresh() => "The refresh",
        Plan::Reshare(_) => "Resharing",
    };
    handles::with(identity, |identity: &mut Identity| {
        describe(title, Ceremony::begin(plan, party, identity, secret, epochs, &mut system_rng()))
    })?
}

/// Moves on by one round, given one message from each peer. Spends `ceremony` even on failure.
#[binding(ceremonyAdvance)]
pub fn ceremony_advance(
    ceremony: Handle,
    identity: Handle,
    inbox: Vec<CeremonyMessage>,
) -> Outcome<CeremonyStep> {
    let (ceremony, title): (Ceremony, &str) = handles::take(ceremony)?;
    let inbox = (inbox.into_iter())
        .map(|each| Ok(Message { peer: Party::new(each.peer)?, bytes: each.bytes.into() }));
    let inbox = inbox.collect::<Outcome<Vec<_>>>()?;
    handles::with(identity, |identity: &mut Identity| {
        describe(title, ceremony.advance(&inbox, identity, &mut system_rng()))
    })?
}

fn refused(error: PlanError) -> Failure {
    Failure::new(ErrorCode::InvalidArgument, format_args!("The ceremony cannot start: {error}."))
}

/// `title` is what to call the ceremony in an error.
fn describe(title: &'static str, step: Result<Step, Error>) -> Outcome<CeremonyStep> {
    let (pending, handle, outbox, certificate) =
        match step.map_err(|error| failure(title, &error))? {
            Step::Next(state, outbox) => {
                (state.pending(), Some(handles::insert((state, title))), outbox, None)
            }
            Step::Done(committee) => (None, None, Vec::new(), Some(committee.encode())),
        };
    let outbox = (outbox.iter())
        .map(|each| CeremonyMessage { peer: each.peer.number(), bytes: each.bytes.to_vec() });
    Ok(CeremonyStep { handle, outbox: outbox.collect(), pending, certificate })
}

fn failure(ceremony: &str, error: &Error) -> Failure {
    let (code, remedy) = match error {
        Error::NotListed(_) => {
            (ErrorCode::InvalidArgument, "List this node's own card among the issuers.")
        }
        Error::NoShare => (ErrorCode::InvalidArgument, "Leave this node out of the dealers."),
        Error::Configuration(..) => (
            ErrorCode::CeremonyFailed,
            "Give all issuers the same release, threshold and list, and start again.",
        ),
        Error::Cheated(..) => (ErrorCode::CeremonyFailed, "Start again without that issuer."),
        _ => (
            ErrorCode::CeremonyFailed,
            "Compare logs with the other operators before starting again.",
        ),
    };
    Failure::new(code, format_args!("{ceremony} failed: {error}. {remedy}"))
        .by(error.culprit().map(Party::number))
}

/// Whether a greeting is of a version that only a later release speaks.
#[binding(ceremonyIsNewer)]
pub fn ceremony_is_newer(greeting: &[u8]) -> Outcome<bool> {
    Ok(Reader::whole(greeting, |reader| reader.version(VERSION)) == Err(NEWER))
}
