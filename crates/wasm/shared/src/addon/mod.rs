//! Makes a module, compiled for the host, a Node addon with the same bindings as its WebAssembly.

mod instance;
mod node;

pub use inventory::submit;

use crate::{Outcome, binding};

/// What went wrong in a call that gave no answer. Its instance is then discarded.
type Fault = String;

/// A function that JavaScript can call.
pub struct Binding {
    /// Its name in JavaScript.
    pub name: &'static str,
    /// From the encoding of its arguments to that of its answer.
    pub run: fn(&[u8]) -> Vec<u8>,
}

inventory::collect!(Binding);

/// Lets tests see what a panic does in the very binary that ships, since no input causes one.
#[binding(probePanic)]
fn probe_panic() -> Outcome<()> {
    panic!("a message that must not leave the addon")
}
