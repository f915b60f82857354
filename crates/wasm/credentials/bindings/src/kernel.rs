//! Lets tests check the field arithmetic of the very binary that ships.

use quorate_wasm_shared::{ErrorCode, Failure, Outcome, binding};

/// Runs one of blst's field routines on two operands of 96 bytes; see [`quorate_curve::probe_field`].
#[binding(probeField)]
pub fn probe_field(routine: &str, a: &[u8], b: &[u8]) -> Outcome<Vec<u8>> {
    let run = || quorate_curve::probe_field(routine, a.try_into().ok()?, b.try_into().ok()?);
    let advice = "Name a field routine and give it two operands of 96 bytes.";
    run().map(Vec::from).ok_or_else(|| Failure::new(ErrorCode::InvalidArgument, advice))
}
