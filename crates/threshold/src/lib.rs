//! Threshold key generation and issuance as state machines.

pub mod committee;
pub mod keygen;
pub mod sharing;
