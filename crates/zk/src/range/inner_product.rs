//! The inner-product argument (the paper's Protocols 1 and 2).
//!
//! Neither side folds the generators. Each keeps a factor for every original one, which has a table,
//! and folded generator `k` of `n` is the sum of those whose index is `k` modulo `n`.

use quorate_curve::{Field, Scalar, sum_public};

use super::{Setting, compress, dot, powers};
use crate::pedersen::value_base;

/// The length at which the vectors are sent.
pub(super) const FINAL_LENGTH: usize = 8;

/// The factor of each original `g` and `h` in the folded generators.
pub(super) struct Folding {
    pub g: Vec<Scalar>,
    pub h: Vec<Scalar>,
    pub length: usize,
}

impl Folding {
    /// Starts from `g` and the paper's `h' = h * y^-i`.
    pub fn new(length: usize, y: Scalar) -> Option<Self> {
        let h = powers(y.invert().into_option()?).take(length).collect();
        Some(Self { g: vec![Scalar::ONE; length], h, length })
    }

    /// Halves the generators, and gives the challenge's inverse.
    pub fn fold(&mut self, u: Scalar) -> Option<Scalar> {
        let inverse = u.invert().into_option()?;
        self.length /= 2;
        for (index, (g, h)) in self.g.iter_mut().zip(&mut self.h).enumerate() {
            let (for_g, for_h) = if index & self.length == 0 { (inverse, u) } else { (u, inverse) };
            *g *= for_g;
            *h *= for_h;
        }
        Some(inverse)
    }
}

/// Appends the argument for `a` and `b`, with `w * G` as the base of their product. Both vectors are
/// uniform whatever the secrets are, so variable time is safe here.
pub(super) fn prove(
    setting: &mut Setting,
    [mut a, mut b]: [Vec<Scalar>; 2],
    [y, w]: [Scalar; 2],
    proof: &mut Vec<u8>,
) -> Option<()> {
    let mut folding = Folding::new(a.len(), y)?;
    while a.len() > FINAL_LENGTH {
        let half = a.len() / 2;
        let ((a_low, a_high), (b_low, b_high)) = (a.split_at(half), b.split_at(half));
        // `g_half` says which half of g meets `a`; `b` meets the other half of h.
        let cross = |a: &[Scalar], b: &[Scalar], g_half: usize| {
            let terms = setting.generators.iter().enumerate().map(|(index, [g, h])| {
                if index & half == g_half {
                    (g.into(), a[index % half] * folding.g[index])
                } else {
                    (h.into(), b[index % half] * folding.h[index])
                }
            });
            sum_public(terms.chain([(value_base().into(), dot(a, b) * w)]))
        };
        let message = compress(&[cross(a_low, b_high, half), cross(a_high, b_low, 0)]);
        let u = setting.challenge(&message);
        let inverse = folding.fold(u)?;
        proof.extend(message);
        let mix = |low: &[Scalar], high: &[Scalar], x, y| {
            Vec::from_iter(low.iter().zip(high).map(|(low, high)| low * x + high * y))
        };
        (a, b) = (mix(a_low, a_high, u, inverse), mix(b_low, b_high, inverse, u));
    }
    proof.extend(a.iter().chain(&b).flat_map(Scalar::to_bytes_be));
    Some(())
}
