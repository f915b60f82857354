//! WebAssembly bindings for wallets and verifiers.

mod bbs;
mod committee;
mod issuance;
mod kernel;
