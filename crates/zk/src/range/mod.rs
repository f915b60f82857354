//! Aggregated Bulletproofs (Bünz, Bootle, Boneh, Poelstra, Wuille and Maxwell, sections 3 and 4.3):
//! each of several Pedersen commitments holds a number below `2^width`. There is no trusted setup.
//!
//! Two things differ from the paper. Widths may be mixed, with bits of weight zero as padding up to
//! a power of two. And the inner-product argument stops at vectors of 8 scalars, which it sends in
//! the clear: they are blinded already, and for 160 bytes that saves three rounds.
//!
//! A proof is `A, S, T1, T2, tau_x, mu, t`, then `L, R` for each round, then the two vectors.

mod inner_product;
mod prover;
mod verifier;

use std::iter::successors;
use std::sync::{Mutex, PoisonError};

pub use prover::prove;
use quorate_curve::{Field, FixedBase, G1Projective, Scalar, challenge_scalar, normalize};
use quorate_wire::{Digest, Transcript};
pub use verifier::verify;

use crate::pedersen::generator;

/// The most bits that one proof covers, all widths together.
pub const MAX_BITS: usize = 2048;

/// How many bits a committed number may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// Below 2^32.
    Bits32 = 32,
    /// Below 2^64.
    Bits64 = 64,
}

impl Width {
    /// The number of bits.
    pub fn bits(self) -> usize {
        self as usize
    }
}

/// What prover and verifier both derive from the statement.
struct Setting {
    widths: Vec<Width>,
    /// The paper's `g` and `h`, in pairs.
    generators: Vec<&'static [FixedBase; 2]>,
    transcript: Transcript,
}

impl Setting {
    fn new(context: &Digest, statement: &[(G1Projective, Width)]) -> Option<Self> {
        let (commitments, widths): (Vec<_>, Vec<_>) = statement.iter().copied().unzip();
        let bits: usize = widths.iter().map(|width| width.bits()).sum();
        if !(1..=MAX_BITS).contains(&bits) {
            return None;
        }
        let mut transcript = Transcript::new("zk/range");
        transcript.field(context).number(widths.len());
        for (commitment, width) in normalize(&commitments).iter().zip(&widths) {
            transcript.field(commitment.to_compressed()).number(width.bits());
        }
        Some(Self { widths, generators: generators(bits.next_power_of_two()), transcript })
    }

    /// The challenge that follows a message, and so all before it.
    fn challenge(&mut self, message: &[u8]) -> Scalar {
        challenge_scalar(self.transcript.field(message))
    }

    /// `z^(2 + j)` for each commitment `j`.
    fn factors(z: Scalar) -> impl Iterator<Item = Scalar> {
        powers(z).skip(2)
    }

    /// For each bit, its commitment's factor times its power of two.
    fn weights(&self, z: Scalar) -> Vec<Scalar> {
        let doublings = |(width, factor): (&Width, Scalar)| {
            successors(Some(factor), |w| Some(w.double())).take(width.bits())
        };
        let mut weights =
            Vec::from_iter(self.widths.iter().zip(Self::factors(z)).flat_map(doublings));
        weights.resize(self.generators.len(), Scalar::ZERO);
        weights
    }
}

pub(crate) fn generators(count: usize) -> Vec<&'static [FixedBase; 2]> {
    static CACHE: Mutex<Vec<&[FixedBase; 2]>> = Mutex::new(Vec::new());
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    for index in cache.len()..count {
        cache.push(Box::leak(Box::new([generator("range-g", index), generator("range-h", index)])));
    }
    cache[..count].to_vec()
}

pub(crate) fn powers(base: Scalar) -> impl Iterator<Item = Scalar> {
    successors(Some(Scalar::ONE), move |power| Some(power * base))
}

fn dot(left: &[Scalar], right: &[Scalar]) -> Scalar {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub(crate) fn compress(points: &[G1Projective]) -> Vec<u8> {
    normalize(points).iter().flat_map(|point| point.to_compressed()).collect()
}
