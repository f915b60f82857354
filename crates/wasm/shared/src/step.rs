//! How the rounds of a protocol cross the boundary.

use quorate_wire::{Reader, Writer};

use crate::{Outcome, handles};

/// More messages than any committee has members.
const MAX_MESSAGES: usize = 256;

/// A new state's handle, then the messages to send.
pub fn step<T: 'static>((state, messages): (T, Vec<Vec<u8>>)) -> Vec<u8> {
    Writer::new().u32(handles::insert(state)).list(messages, Writer::bytes).finish()
}

/// The messages that a round receives.
pub fn messages(packed: &[u8]) -> Outcome<Vec<&[u8]>> {
    Ok(Reader::whole(packed, |reader| reader.list(MAX_MESSAGES, Reader::bytes))?)
}
