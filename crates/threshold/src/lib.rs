//! Threshold key generation, resharing and issuance as state machines.

pub mod ceremony;
pub mod committee;
pub mod enrolment;
pub mod issuance;
pub mod keygen;
pub mod link;
pub mod reshare;
pub mod sharing;
pub mod vrf;
