//! Bindings for issuers.

mod ceremony;
mod channel;
mod enrolment;
mod kernel;
mod request;
mod revocation;
mod signing;

use quorate_committee_bindings as _;
