//! Two-party multiplication of BLS12-381 scalars, from oblivious transfer (OT).
//!
//! Alice has `a` and Bob has `b`. After one message each way they hold `c` and `d` with
//! `c + d = a*b`, and neither has learnt the other's input. Two nodes run everything twice, once in
//! each role, over a channel that is authenticated and confidential.
//!
//! | When | Module | Construction |
//! |---|---|---|
//! | Once per link | `base` | 128 endemic OTs on ristretto255 (Masny and Rindal) |
//! | Once per link | `tree` | SoftSpokenOT's punctured seed trees, with k = 2 (Roy) |
//! | Per product | `extension` | SoftSpokenOT's extension to 640 OTs |
//! | Per product | `multiplier` | the VOLE of Doerner, Kondi, Lee and shelat (DKLs23) |
//!
//! No single published proof covers this combination, and it has not been audited.
//!
//! ```
//! use quorate_curve::Scalar;
//! use quorate_ot::{AliceSetup, Bob, Extension, Response};
//! # let rng = &mut quorate_testing::rng(0);
//! # let (pair, sid) = ([1; 32], [2; 32]);
//!
//! let (setup, points) = AliceSetup::begin(&pair, rng);
//! let (bob, trees) = Bob::set_up(&pair, &points, rng)?;
//! let alice = setup.finish(&trees)?;
//!
//! let (multiplication, first) = bob.start(&sid, &Scalar::from(6), rng);
//! let (c, second) = alice.respond(&sid, &Extension::parse(&first)?, &Scalar::from(7), rng)?;
//! let d = multiplication.finish(&Response::parse(&second)?)?;
//! assert_eq!(*c + *d, Scalar::from(42));
//! # Ok::<(), quorate_ot::Error>(())
//! ```
//!
//! # What the caller must do
//!
//! - **Treat a failed [`Check`] as final.** A cheater can make a check pass exactly when he has
//!   guessed some secret bits, so each verdict answers one guess. Drop the setup and all that uses
//!   it, release no later verdict on that peer, and do not set up with it again unasked.
//! - **Agree on the setup id and `sid` before a check runs.** Honest parties that differ in either
//!   fail the check. [`Malformed`] input is harmless: it is refused whatever the secrets are.
//! - **Keep all state in memory**, and never resume a process from a snapshot.
//!
//! # Notation
//!
//! `H(tag, ...)` is [`Transcript`](quorate_wire::Transcript), and `X(key, input)` is the output
//! stream of keyed BLAKE3. `^` is XOR and `||` concatenation. Integers and scalars are
//! little-endian, and bit `j` of a string is bit `j % 8` of byte `j / 8`. `q` is the order of the
//! scalar field. A hashed scalar is 48 bytes reduced modulo `q`, since 32 would be visibly biased.
//!
//! Whatever depends on Alice's `Delta` or Bob's choice bits is selected by masks, never by a branch
//! or an index. Stored secrets and buffers are wiped; temporaries on the stack may not be.

mod base;
mod bits;
mod error;
mod extension;
mod field;
mod messages;
mod multiplier;
mod pads;
mod setup;
mod transfer;
mod tree;
mod width;

pub use error::{Check, Error};
pub use messages::{EXTENSION_BYTES, Extension, RESPONSE_BYTES, Response};
pub use multiplier::Multiplication;
pub use quorate_wire::Malformed;
pub use setup::{ALICE_SETUP_BYTES, Alice, AliceSetup, BOB_SETUP_BYTES, Bob};
pub use transfer::{ALICE_STATE_BYTES, BOB_STATE_BYTES};

/// The number of base OTs, which is the number of bits in `Delta`.
const BASE_OTS: usize = 128;
/// The number of seed trees. Each takes k = 2 base OTs and has 4 leaves.
const BLOCKS: usize = BASE_OTS / 2;
/// The number of OTs in one multiplication. The `multiplier` module gives the reason.
const OTS: usize = 640;

/// A secret seed or key.
type Key = [u8; 32];

/// Runs the tests of `field` on the limbs of WebAssembly too.
#[cfg(test)]
#[path = "."]
#[allow(clippy::duplicate_mod)]
mod short_limbs {
    use crate::width::short as width;
    mod field;
}
