//! What the bindings of several modules return.

use quorate_wire::Wire;

use crate::handles::{self, Handle};

/// What a round of a protocol gives: its next state, and the messages to send.
#[derive(Wire)]
pub struct Step {
    handle: Handle,
    messages: Vec<Vec<u8>>,
}

impl Step {
    /// Keeps the state behind a new handle.
    pub fn new<T: 'static>((state, messages): (T, Vec<Vec<u8>>)) -> Self {
        Self { handle: handles::insert(state), messages }
    }
}

/// A new secret key and its public key.
#[derive(Wire)]
pub struct KeyPair {
    secret_key: Vec<u8>,
    public_key: Vec<u8>,
}

impl KeyPair {
    /// Copies both.
    pub fn new(secret_key: &[u8], public_key: &[u8]) -> Self {
        Self { secret_key: secret_key.into(), public_key: public_key.into() }
    }
}
