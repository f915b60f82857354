//! Links and signing sessions. Each step spends the handle of the step before it.

use quorate_threshold::committee::Membership;
use quorate_threshold::issuance::{
    Addressed, Checked, Committed, Error, Greeting, Kind, Opened, Signer, credential, evaluation,
    raw,
};
use quorate_threshold::link::{self, AwaitingBaseOt, AwaitingHello, AwaitingTrees};
use quorate_threshold::sharing::Party;
use quorate_wasm_shared::{Failure, Outcome, handles, messages, step, system_rng};
use quorate_wire::Writer;
use wasm_bindgen::prelude::wasm_bindgen;

enum LinkStage {
    Hello(AwaitingHello),
    BaseOt(Box<AwaitingBaseOt>),
    Trees(Box<AwaitingTrees>),
}

fn failure(error: Error) -> Failure {
    let (code, peer) = match error {
        Error::TooLarge(..) => ("limit-exceeded", None),
        Error::NotEnrolled => ("not-enrolled", None),
        Error::Expired | Error::BadExpiry => ("expired", None),
        Error::Replayed => ("replayed", None),
        Error::OtherCommittee => ("invalid-committee", None),
        Error::MalformedRequest(_)
        | Error::BadSignerSet
        | Error::ReservedHeader
        | Error::NoGreeting
        | Error::BadMask
        | Error::WrongKey
        | Error::UnknownType
        | Error::OwnerLeftOut(_)
        | Error::Credential(_)
        | Error::Subject(_) => ("invalid-request", None),
        Error::OtherSession(peer) => ("invalid-request", Some(peer)),
        Error::NoLink(peer) | Error::PeerInOtherCommittee(peer) => ("unreachable", Some(peer)),
        Error::Banned(peer) | Error::FailedCheck(peer, _) => ("banned", Some(peer)),
        Error::WrongMessageCount => ("internal", None),
        _ => ("misbehaviour", error.culprit()),
    };
    let failure = Failure::new(code, error);
    match peer {
        Some(peer) => failure.by(peer.number()),
        None => failure,
    }
}

pub(crate) fn with_signer<T>(
    signer: u32,
    work: impl FnOnce(&mut Signer) -> Result<T, Error>,
) -> Outcome<T> {
    handles::with(signer, work)?.map_err(failure)
}

/// Turns the result of a ceremony into a signer.
#[wasm_bindgen(js_name = signerOpen)]
pub fn signer_open(membership: u32) -> Outcome<u32> {
    Ok(handles::insert(Signer::new(handles::take::<Membership>(membership)?)))
}

/// The digest of the signer's committee certificate.
#[wasm_bindgen(js_name = signerCommittee)]
pub fn signer_committee(signer: u32) -> Outcome<Vec<u8>> {
    with_signer(signer, |signer| Ok(signer.committee().digest().to_vec()))
}

/// Erases the link to a peer.
#[wasm_bindgen(js_name = signerUnlink)]
pub fn signer_unlink(signer: u32, peer: usize) -> Outcome<()> {
    let peer = Party::new(peer)?;
    handles::with(signer, |signer: &mut Signer| signer.unlink(peer))
}

/// Starts a link, and gives a step with the first flight.
#[wasm_bindgen(js_name = linkOpen)]
pub fn link_open(signer: u32, peer: usize, channel: &[u8]) -> Outcome<Vec<u8>> {
    let peer = Party::new(peer)?;
    let (stage, hello) = with_signer(signer, |s| link::open(s, peer, channel, &mut system_rng()))?;
    Ok(step((LinkStage::Hello(stage), vec![hello])))
}

/// Takes a flight, and gives a step with the next one, or nothing once the link stands.
#[wasm_bindgen(js_name = linkReceive)]
pub fn link_receive(signer: u32, stage: u32, flight: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let rng = &mut system_rng();
    let (stage, flight) = match handles::take(stage)? {
        LinkStage::Hello(stage) => {
            let (stage, flight) = stage.receive(flight, rng).map_err(failure)?;
            (LinkStage::BaseOt(stage.into()), flight)
        }
        LinkStage::BaseOt(stage) => {
            let (stage, flight) = stage.receive(flight, rng).map_err(failure)?;
            (LinkStage::Trees(stage.into()), flight)
        }
        LinkStage::Trees(stage) => {
            return with_signer(signer, |signer| stage.finish(signer, flight)).map(|()| None);
        }
    };
    Ok(Some(step((stage, vec![flight]))))
}

/// Gives a step with a new greeting, for one request that keeps e secret.
#[wasm_bindgen(js_name = greetingNew)]
pub fn greeting_new(signer: u32) -> Outcome<Vec<u8>> {
    let (greeting, message) = with_signer(signer, |s| Ok(Greeting::new(s, &mut system_rng())))?;
    Ok(step((greeting, vec![message])))
}

/// Checks a request's envelope. Gives its handle, digest, kind, signers and token.
#[wasm_bindgen(js_name = requestAdmit)]
pub fn request_admit(signer: u32, request: &[u8], now: f64) -> Outcome<Vec<u8>> {
    let addressed = with_signer(signer, |signer| signer.admit(request, now as u64))?;
    let mut facts = Writer::new();
    facts.array(addressed.request.digest()).u8(addressed.request.kind() as u8);
    facts.list(addressed.request.signers(), |writer, party| writer.count(party.number()));
    Ok(facts.bytes(&addressed.token).u32(handles::insert(addressed)).finish())
}

/// Checks an admitted request's subject and proofs. Gives a handle, then what the policy may see.
#[wasm_bindgen(js_name = requestCheck)]
pub fn request_check(
    signer: u32,
    admitted: u32,
    account: Option<String>,
    now: f64,
) -> Outcome<Vec<u8>> {
    let addressed: Addressed = handles::take(admitted)?;
    let mut view = Writer::new();
    let checked = with_signer(signer, |signer| match addressed.request.kind() {
        Kind::Messages => {
            let (subject, checked) = raw::Subject::check(signer.committee(), &addressed)?;
            view.u8(subject.scheme.code()).u8(subject.suite.code()).bytes(subject.header);
            view.list(&subject.messages, |writer, message| {
                writer.optional(*message, Writer::bytes)
            });
            Ok(checked)
        }
        Kind::Evaluation => evaluation::check(&addressed),
        Kind::Credential => {
            let (subject, checked) = credential::Subject::check(
                signer.committee(),
                &addressed,
                account.as_deref(),
                now as u64,
            )?;
            subject.shown.write(view.bytes(subject.definition.name()).u64(subject.expires));
            Ok(checked)
        }
    })?;
    Ok(Writer::new()
        .u32(handles::insert((checked, account.unwrap_or_default())))
        .array(view.finish())
        .finish())
}

/// Starts on a checked request, and gives a step with exchange 1.
#[wasm_bindgen(js_name = sessionStart)]
pub fn session_start(
    signer: u32,
    checked: u32,
    greeting: Option<u32>,
    now: f64,
) -> Outcome<Vec<u8>> {
    let greeting = greeting.map(handles::take::<Greeting>).transpose()?;
    let (checked, account): (Checked, String) = handles::take(checked)?;
    let rng = &mut system_rng();
    with_signer(signer, |signer| signer.start(checked, &account, greeting, now as u64, rng))
        .map(step)
}

/// Takes exchange 1, and gives a step with exchange 2.
#[wasm_bindgen(js_name = sessionOpen)]
pub fn session_open(signer: u32, session: u32, received: &[u8]) -> Outcome<Vec<u8>> {
    let (session, received) = (handles::take::<Committed>(session)?, messages(received)?);
    with_signer(signer, |signer| session.open(signer, &received, &mut system_rng())).map(step)
}

/// Takes exchange 2, and gives the reply to the wallet.
#[wasm_bindgen(js_name = sessionFinish)]
pub fn session_finish(signer: u32, session: u32, received: &[u8]) -> Outcome<Vec<u8>> {
    let (session, received) = (handles::take::<Opened>(session)?, messages(received)?);
    with_signer(signer, |signer| session.finish(signer, &received))
}
