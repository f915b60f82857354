//! The public interface, on both schemes and both suites.
#![allow(clippy::unwrap_used, reason = "the helpers here serve only tests")]

mod fixture;
mod issuance;
mod proofs;
mod signatures;
mod vectors;
