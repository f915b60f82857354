//! The committee that a wallet asks.

use quorate_committee_bindings::refused;
use quorate_threshold::committee::Committee;
use quorate_wasm_shared::{Handle, Outcome, binding, handles};
use quorate_wire::Digest;

/// Checks a certificate completely, and keeps its `Committee`.
#[binding(committeeOpen)]
pub fn committee_open(certificate: &[u8]) -> Outcome<Handle> {
    Committee::decode(certificate).map(handles::insert).map_err(refused)
}

/// The digest of a committee's certificate, which its issuers greet with.
#[binding(committeeDigest)]
pub fn committee_digest(committee: Handle) -> Outcome<Digest> {
    handles::with(committee, |committee: &mut Committee| *committee.digest())
}
