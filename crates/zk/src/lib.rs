//! Zero-knowledge proofs of discrete-logarithm relations.

#[cfg(feature = "bls")]
pub mod digits;
pub mod fischlin;
#[cfg(feature = "bls")]
pub mod linear;
#[cfg(feature = "bls")]
pub mod not_root;
#[cfg(feature = "bls")]
pub mod one_of;
#[cfg(feature = "bls")]
pub mod pedersen;
#[cfg(feature = "bls")]
pub mod range;
