//! Pairing checks against points of G2 that are used many times.

#![expect(unsafe_code, reason = "blstrs cannot share squarings between prepared Miller loops")]

mod exponent;
mod fp12;

use std::sync::LazyLock;

use blst::blst_fp6;
use blstrs::{G1Affine, G2Affine};
use group::CurveAffine;

use self::fp12::Fp12;
use crate::affine::Affine;
use crate::fp::{Coordinate, Fp, Fp2, wipe};

/// The size of the curve's parameter, whose bits drive the Miller loop.
pub const Z: u64 = 0xd201_0000_0001_0000;
/// One tangent for each bit of `Z` after the first, and one chord for each of those that is set.
const LINES: usize = (Z.ilog2() + Z.count_ones() - 1) as usize;

/// A point of G2 with its Miller-loop lines computed (14 kB). The identity has none.
///
/// The final exponentiation removes any factor from Fp2, so each line is divided by its last
/// coefficient, and only the other two are kept.
pub struct PreparedG2(Vec<[Fp2; 2]>);

impl PreparedG2 {
    /// Prepares a point of the prime-order subgroup.
    pub fn new(point: &G2Affine) -> Self {
        if point.is_identity().into() {
            return Self(Vec::new());
        }
        let mut lines = vec![blst_fp6::default(); LINES];
        // SAFETY: blst reads the point and writes 68 lines, which is `LINES`.
        unsafe { blst::blst_precompute_lines(lines.as_mut_ptr(), point.as_ref()) };
        // A line whose last coefficient is zero is vertical, and the loop is too short to meet one.
        let mut inverses: Vec<_> = lines.iter().map(|line| Fp2::from_blst(&line.fp2[2])).collect();
        Fp2::invert_all(&mut inverses);
        let divide = |(line, inverse): (&blst_fp6, &Fp2)| {
            [0, 1].map(|k| Fp2::from_blst(&line.fp2[k]).times(inverse))
        };
        Self(lines.iter().zip(&inverses).map(divide).collect())
    }

    /// The standard generator, prepared once.
    pub fn generator() -> &'static Self {
        static GENERATOR: LazyLock<PreparedG2> =
            LazyLock::new(|| PreparedG2::new(&G2Affine::generator()));
        &GENERATOR
    }
}

/// Whether the product of the pairings of all pairs is one. Its time shows which points are the
/// identity and whether the Miller loops cancel outright, as for `(P, Q)` and `(-P, Q)`.
pub fn pairing_product_is_one(pairs: &[(&G1Affine, &PreparedG2)]) -> bool {
    let pairs: Vec<_> =
        pairs.iter().filter(|(p, q)| !bool::from(p.is_identity()) && !q.0.is_empty()).collect();
    // blst's coefficients are to be multiplied by (1, -2x, 2y). Here all are divided by 2y.
    let mut inverses: Vec<_> = pairs.iter().map(|(p, _)| Affine::from(*p).y.double()).collect();
    Fp::invert_all(&mut inverses);
    let slope =
        |((p, _), inverse): (&&(&G1Affine, _), &Fp)| -Affine::from(*p).x.double() * *inverse;
    let mut slopes: Vec<_> = pairs.iter().zip(&inverses).map(slope).collect();
    let mut product = Fp12::ONE;
    let mut step = 0;
    for bit in (0..Z.ilog2()).rev() {
        product.square();
        for _ in 0..=(Z >> bit) & 1 {
            for (index, (_, lines)) in pairs.iter().enumerate() {
                let [constant, linear] = &lines.0[step];
                product.multiply_by_line(
                    &constant.scale(&inverses[index]),
                    &linear.scale(&slopes[index]),
                );
            }
            step += 1;
        }
    }
    wipe(&mut inverses, Fp::ZERO);
    wipe(&mut slopes, Fp::ZERO);
    // The parameter is negative, so this is the inverse of the product, which is one just as often.
    exponent::becomes_one(&product)
}
