//! WebAssembly bindings for issuers.

mod ceremony;
mod channel;
mod enrolment;
mod signing;
