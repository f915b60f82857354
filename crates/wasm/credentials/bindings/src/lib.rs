//! Bindings for wallets and verifiers.

mod application;
mod committee;
mod issuance;
mod kernel;
mod presentation;
mod revocation;
mod vrf;
