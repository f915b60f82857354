//! Threshold key generation, resharing and issuance as state machines.

pub mod ceremony;
pub mod committee;
pub mod driver;
pub mod enrolment;
pub mod issuance;
pub mod keygen;
pub mod link;
#[cfg(any(test, feature = "testing"))]
pub mod local;
pub mod reshare;
pub mod revocation;
pub mod sharing;
pub mod vrf;
