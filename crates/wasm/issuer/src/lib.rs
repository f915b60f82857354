//! Bindings for issuers.

mod ceremony;
mod certificate;
mod channel;
mod enrolment;
mod kernel;
mod signing;
