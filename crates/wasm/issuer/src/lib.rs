//! WebAssembly bindings for issuers.

mod ceremony;
mod channel;
mod signing;
