//! Issuance in which the signers compute only `A' = base / (x + e)`, on messages that they see or
//! on a commitment `B'` to messages that they do not (the paper's Protocol 9.1 and section 5.2).
//!
//! With `K = P1 + domain * Q1 + sum(disclosed * H)`, the holder proves to each signer:
//!
//! | Scheme | Commitment | Relation |
//! |---|---|---|
//! | BBS | `B' = r0 * B` | `K = rho * B' - sum(hidden * H)`, where `rho = 1 / r0` |
//! | BBS+ | `B' = B`, with `s0` in the slot of `s` | `B' - K = s0 * Hs + sum(hidden * H)` |
//!
//! The paper leaves the relation for BBS open. Proving an opening `B' = r0 * K + sum(n * H)` would
//! be unsound: `r0 = 0` gets a bare generator signed whatever is disclosed, and the signed values
//! would be `n / r0`, not the `n` on which predicates are proved. Here `rho = 0` would need a
//! relation among the generators, and the witnesses are the messages themselves.
//!
//! Other proofs link to a hidden message as they do to a [`Proof`](crate::Proof), with the binding
//! in place of the presentation header.

mod base;
mod holder;
mod proof;
#[cfg(test)]
mod tests;

pub use base::SigningBase;
pub use holder::Holder;
pub use proof::{RequestProof, RequestProver};
