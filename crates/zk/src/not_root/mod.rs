//! That a commitment `C_0` holds no root of a public polynomial `P`, in logarithmic size.
//!
//! This is Bayer and Groth's argument for polynomial evaluation (Eurocrypt 2013), which opens a
//! commitment `W` to `P(u)`. A Schnorr proof then writes `G` as a combination of `W` and `H`, which
//! for `P(u) = 0` would give the logarithm of `H`.
//!
//! With `d = floor(log2(degree))`, a proof is `C_1..C_d, W, Delta_1..Delta_d, x`, all `f'`, all `r'`,
//! all `xi'`, and `t', y', z'`. The verifier rebuilds the other first messages from those.

mod polynomial;
mod product;
mod prover;
#[cfg(test)]
mod tests;
mod verifier;

pub use polynomial::{MAX_COEFFICIENTS, Polynomial};
pub use prover::prove;
use quorate_curve::{G1Projective, Scalar, challenge_scalar, normalize};
use quorate_wire::{Digest, Transcript};
pub use verifier::verify;

/// The prover's first messages.
struct Commitments {
    /// `C_j`, to `u^(2^j)`.
    powers: Vec<G1Projective>,
    /// `W`, to `P(u)`.
    value: G1Projective,
    /// `F_j`, to the mask `f_j` of each power.
    masks: Vec<G1Projective>,
    /// `Delta_j`, to what the masks add to the evaluation.
    deltas: Vec<G1Projective>,
    /// `E_j`, to `f_j` times its power, for the proof that the next is its square.
    products: Vec<G1Projective>,
    /// `T`, for the proof that `P(u)` has an inverse.
    inverse: G1Projective,
}

impl Commitments {
    fn challenge(&self, context: &Digest, polynomial: &Polynomial) -> Scalar {
        let Self { powers, value, masks, deltas, products, inverse } = self;
        let mut transcript = Transcript::new("zk/not-root");
        transcript.field(context).field(polynomial.digest()).number(polynomial.degree());
        let points = [&powers[..], &[*value], masks, deltas, products, &[*inverse]].concat();
        for point in normalize(&points) {
            transcript.field(point.to_compressed());
        }
        challenge_scalar(&transcript)
    }
}
