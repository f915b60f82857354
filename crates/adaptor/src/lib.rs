//! ECDSA adaptor signatures, after Tu, Chen and Zhang, "The Efficient ECDSA-based Adaptor Signature
//! Schemes". The paper's symbols are used throughout:
//!
//! | Symbol  | Type                        | Meaning                                          |
//! |---------|-----------------------------|--------------------------------------------------|
//! | x, Q    | [`SecretKey`], [`PublicKey`] | The signer's keys, Q = xG                        |
//! | y, Y    | [`Witness`], [`Statement`]   | The secret that completes a signature, Y = yG    |
//! | Z       | [`Binding`]                 | Z = xY = yQ, usually with a proof                |
//! | (r, ŝ)  | [`PreSignature`]            | An ECDSA signature with base Y and public key Z  |
//!
//! Only a [`Lock`] pre-signs and pre-verifies, and it is made by checking both Y and Z.
//! [`dlc`] and [`schnorr`] are schemes of their own, which take Y as a bare point.

mod arithmetic;
mod binding;
pub mod dlc;
mod error;
mod format;
mod keys;
mod lock;
mod presignature;
pub mod schnorr;
mod signature;
mod statement;

pub use arithmetic::Curve;
pub use binding::Binding;
pub use error::Error;
pub use format::curve_code;
pub use k256::Secp256k1;
pub use keys::{PublicKey, SecretKey, Witness};
pub use lock::{Known, Lock};
pub use p256::NistP256;
pub use presignature::PreSignature;
pub use signature::Signature;
pub use statement::Statement;
