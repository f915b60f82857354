//! Key generation.
//!
//! A list of messages holds, for each, the peer's number and the bytes. Both calls return a step:
//! a handle, the list of messages to send, and an optional certificate. With a certificate the
//! handle is of a `Membership`; without, it is of the `Ceremony` to advance next.

use quorate_channel::Identity;
use quorate_threshold::committee::Roster;
use quorate_threshold::keygen::{Ceremony, Error, Greeted, Message, Step};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Failure, Outcome, Secret, handles, system_rng};
use quorate_wire::{Malformed, Reader, Writer};
use wasm_bindgen::prelude::wasm_bindgen;

/// Starts a ceremony as issuer `number` of the encoded `Roster`.
#[wasm_bindgen(js_name = ceremonyBegin)]
pub fn ceremony_begin(identity: u32, roster: &[u8], number: usize) -> Outcome<Vec<u8>> {
    let roster = Reader::whole(roster, Roster::read).map_err(|error| {
        Failure::new("invalid-argument", format_args!("Key generation cannot start: {error}."))
    })?;
    let party = Party::new(number)?;
    let (state, outbox) = handles::with(identity, |identity: &mut Identity| {
        Greeted::begin(roster, party, identity, &mut system_rng())
    })?
    .map_err(failure)?;
    Ok(encode(Step::Next(Ceremony::Greeted(state), outbox)))
}

/// Moves on by one round, given one message from each peer. Spends `ceremony` even on failure.
#[wasm_bindgen(js_name = ceremonyAdvance)]
pub fn ceremony_advance(ceremony: u32, identity: u32, inbox: Secret) -> Outcome<Vec<u8>> {
    let ceremony = handles::take::<Ceremony>(ceremony)?;
    let inbox = Reader::whole(&inbox, |reader| reader.list(MAX_PARTIES, read_message))?;
    let step = handles::with(identity, |identity: &mut Identity| {
        ceremony.advance(&inbox, identity, &mut system_rng())
    })?;
    step.map(encode).map_err(failure)
}

fn read_message(reader: &mut Reader) -> Result<Message, Malformed> {
    Ok(Message { peer: Party::new(reader.count()?)?, bytes: reader.bytes()?.to_vec().into() })
}

fn encode(step: Step) -> Vec<u8> {
    let (handle, outbox, certificate) = match step {
        Step::Next(ceremony, outbox) => (handles::insert(ceremony), outbox, None),
        Step::Done(membership) => {
            let certificate = membership.committee().encode();
            (handles::insert(membership), Vec::new(), Some(certificate))
        }
    };
    Writer::new()
        .u32(handle)
        .list(&outbox, |writer, message| writer.count(message.peer.number()).bytes(&message.bytes))
        .optional(certificate, Writer::bytes)
        .finish()
}

fn failure(error: Error) -> Failure {
    let (code, remedy) = match error {
        Error::NotListed(_) => ("invalid-argument", "List this node's own card among the issuers."),
        Error::Configuration(..) => (
            "ceremony-failed",
            "Give all issuers the same release, threshold and list, and start again.",
        ),
        Error::Cheated(..) => ("ceremony-failed", "Start again without that issuer."),
        _ => ("ceremony-failed", "Compare logs with the other operators before starting again."),
    };
    let failure = Failure::new(code, format_args!("Key generation failed: {error}. {remedy}"));
    match error.culprit() {
        Some(culprit) => failure.by(culprit.number()),
        None => failure,
    }
}
