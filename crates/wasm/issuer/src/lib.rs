//! Bindings for issuers.

mod ceremony;
mod channel;
mod enrolment;
mod kernel;
mod request;
mod revocation;
mod signing;
