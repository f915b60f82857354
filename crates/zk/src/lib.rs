//! Zero-knowledge proofs of discrete-logarithm relations.

pub mod fischlin;
#[cfg(feature = "bls")]
pub mod linear;
