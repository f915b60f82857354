//! Pairing checks against points of G2 that are used many times.

#![expect(unsafe_code, reason = "blstrs cannot share squarings between prepared Miller loops")]

use std::sync::LazyLock;

use blst::{blst_fp6, blst_fp12};
use blstrs::{G1Affine, G2Affine};
use group::CurveAffine;

use crate::affine::Affine;
use crate::fp::Fp;

/// The size of the curve's parameter, whose bits drive the Miller loop.
const Z: u64 = 0xd201_0000_0001_0000;
/// One tangent for each bit of `Z` after the first, and one chord for each of those that is set.
const LINES: usize = (Z.ilog2() + Z.count_ones() - 1) as usize;

/// A point of G2 with its Miller-loop lines computed (20 kB). The identity has none.
pub struct PreparedG2(Vec<blst_fp6>);

impl PreparedG2 {
    /// Prepares a point.
    pub fn new(point: &G2Affine) -> Self {
        if point.is_identity().into() {
            return Self(Vec::new());
        }
        let mut lines = vec![blst_fp6::default(); LINES];
        // SAFETY: blst reads the point and writes 68 lines, which is `LINES`.
        unsafe { blst::blst_precompute_lines(lines.as_mut_ptr(), point.as_ref()) };
        Self(lines)
    }

    /// The standard generator, prepared once.
    pub fn generator() -> &'static Self {
        static GENERATOR: LazyLock<PreparedG2> =
            LazyLock::new(|| PreparedG2::new(&G2Affine::generator()));
        &GENERATOR
    }
}

/// Whether the product of the pairings of all pairs is one. Its time shows which points are the
/// identity, and nothing else about them.
pub fn pairing_product_is_one(pairs: &[(&G1Affine, &PreparedG2)]) -> bool {
    // blst's lines are to be evaluated at (-2x, 2y).
    let factors: Vec<_> = pairs
        .iter()
        .filter(|(p, q)| !bool::from(p.is_identity()) && !q.0.is_empty())
        .map(|(p, q)| (Affine::from(*p), q))
        .map(|(Affine { x, y }, q)| ([-(x + x), y + y], &q.0))
        .collect();
    let mut product = blst_fp12::default();
    let mut step = 0;
    for bit in (0..Z.ilog2()).rev() {
        let value = &raw mut product;
        // SAFETY: the value is live, and blst lets a result overlap an operand.
        unsafe { blst::blst_fp12_sqr(value, value) };
        for _ in 0..=(Z >> bit) & 1 {
            for (point, lines) in &factors {
                let mut line = lines[step];
                for (coefficient, coordinate) in line.fp2[1..].iter_mut().zip(point) {
                    coefficient.fp = coefficient.fp.map(|part| (Fp(part) * *coordinate).0);
                }
                // SAFETY: as above, and the line is a live value in blst's sparse form.
                unsafe { blst::blst_fp12_mul_by_xy00z0(value, value, &line) };
            }
            step += 1;
        }
    }
    // The parameter is negative, so this is the inverse of the product, which is one just as often.
    product.final_exp() == blst_fp12::default()
}
