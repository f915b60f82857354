//! "A Blind Digital Signature Protocol over NTRU" by Laaji and Azizi, for study only.
//!
//! **The scheme is forgeable, and it is not blind.** [`forge`] signs with no key, and
//! [`forge_secret_key`] makes a working secret key from the public one. `docs/ntru.md` has the
//! algebra, the encodings and the choices that the paper leaves open. For real use there is Falcon.

mod encoding;
mod encryption;
mod error;
mod field;
mod forgery;
mod keys;
mod ntt;
mod ring;
mod signature;

pub use encryption::{PLAINTEXT_LENGTH, add, decrypt, encrypt};
pub use error::{Error, Fault, Kind};
pub use forgery::{forge, forge_secret_key};
pub use keys::{KeyPair, generate_key_pair};
pub use signature::{challenge, sign, verify};

/// The degree n of the ring Z_q[X] / (X^n + 1).
const N: usize = 1024;
/// The large modulus q, the Fermat prime 2^16 + 1.
const Q: i32 = 65537;
/// The small modulus p.
const P: i32 = 2;
/// Sampled coefficients lie in [-ETA, ETA].
const ETA: i32 = 3;
