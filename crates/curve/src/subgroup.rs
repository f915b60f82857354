//! The endomorphism of G1's curve, and the test for G1 that it gives.

use blstrs::{G1Affine, G1Projective};

use crate::affine::Affine;
use crate::fp::Fp;
use crate::pairing::Z;
use crate::projective::Projective;

/// The cube root of one for which `z^2 * (x, y) = (beta * x, -y)` in G1.
pub fn beta() -> Fp {
    Fp::from_words([
        0x30f1_361b_798a_64e8,
        0xf3b8_ddab_7ece_5a2a,
        0x16a8_ca3a_c615_77f7,
        0xc26a_2ff8_74fd_029b,
        0x3636_b766_6070_1c6e,
        0x051b_a4ab_241b_6160,
    ])
}

/// Whether a point of the curve is in G1. Constant time.
///
/// No other point meets the equation of [`beta`] (Scott, ePrint 2021/1130): the map's polynomial is
/// `t^2 + t + 1`, so such a point is cancelled by `z^4 - z^2 + 1`, which is the order of G1.
pub fn is_in_g1(point: &G1Affine) -> bool {
    let Affine { x, y } = point.into();
    let mut sum = Projective::<G1Projective>::IDENTITY;
    sum.add_affine(&Affine { x, y });
    for _ in 0..2 {
        let base = sum;
        for bit in (0..Z.ilog2()).rev() {
            sum.double();
            if (Z >> bit) & 1 == 1 {
                sum.add(&base);
            }
        }
    }
    sum.add_affine(&Affine { x: x * beta(), y });
    sum.is_identity().reveal()
}
