//! Threshold key generation and issuance as state machines.

pub mod committee;
pub mod enrolment;
pub mod issuance;
pub mod keygen;
pub mod link;
pub mod sharing;
pub mod vrf;
