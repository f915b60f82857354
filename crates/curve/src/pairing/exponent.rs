//! The final exponentiation, with Karabina's compressed squarings (ePrint 2010/542).

use super::Z;
use super::fp12::Fp12;
use crate::fp::{Coordinate, Fp2};

/// The lowest bits that are set in `Z`. The others are too close together to repay decompression.
const DISTANT_BITS: [u32; 3] = [16, 48, 57];

/// Whether `value^((p^12 - 1) / r)` is one.
///
/// By Hayashida, Hayasaka and Teruya (ePrint 2020/875), three times `(p^4 - p^2 + 1) / r` is
/// `(z - 1)^2 (z + p) (z^2 + p^2 - 1) + 3`. As `r` is prime, cubing does not change the answer.
pub fn becomes_one(value: &Fp12) -> bool {
    let mut base = *value;
    base.invert().multiply({ *value }.conjugate());
    let unitary = base;
    base.frobenius().frobenius().multiply(&unitary);
    let mut power = base;
    for _ in 0..2 {
        let to_the_z = to_the_z(&power);
        power.conjugate().multiply(&to_the_z);
    }
    power = *to_the_z(&power).multiply(power.frobenius());
    let mut result = to_the_z(&to_the_z(&power));
    result.multiply({ power }.frobenius().frobenius()).multiply(power.conjugate());
    result.multiply(&base).multiply(base.square()).equals(&Fp12::ONE)
}

/// An element of the cyclotomic subgroup to the power `z`, which is `-Z`.
#[inline(never)]
fn to_the_z(base: &Fp12) -> Fp12 {
    let (mut product, mut square, done) = match distant_squares(base) {
        Some([mut first, second, third]) => {
            (*first.multiply(&second).multiply(&third), third, DISTANT_BITS[2])
        }
        None => (Fp12::ONE, *base, 0),
    };
    for bit in done + 1..u64::BITS {
        cyclotomic_square(&mut square);
        if (Z >> bit) & 1 == 1 {
            product.multiply(&square);
        }
    }
    *product.conjugate()
}

/// `base^(2^bit)` for each of [`DISTANT_BITS`], unless decompression would divide by zero. That
/// happens for one, and for about three in `p^2` of the other elements.
fn distant_squares(base: &Fp12) -> Option<[Fp12; 3]> {
    let (mut square, mut done) = (*base, 0);
    let mut squares = DISTANT_BITS.map(|bit| {
        for _ in done..bit {
            compressed_square(&mut square);
        }
        done = bit;
        square
    });
    let mut inverses = squares.each_ref().map(|Fp12([_, [g2, ..]])| g2.double().double());
    if inverses.iter().any(|divisor| divisor.is_zero().reveal()) {
        return None;
    }
    Fp2::invert_all(&mut inverses);
    for (square, inverse) in squares.iter_mut().zip(&inverses) {
        decompress(square, inverse);
    }
    Some(squares)
}

/// Squares an element of the cyclotomic subgroup, as Granger and Scott do (ePrint 2009/565).
fn cyclotomic_square(value: &mut Fp12) {
    compressed_square(value);
    let Fp12([[g0, ..], [_, g1, _]]) = value;
    let [even, odd] = &quartic(g0, g1);
    *g0 = finish(even, &even.minus(g0));
    *g1 = finish(odd, &odd.plus(g1));
}

/// The same for Karabina's `g2` to `g5` alone, which do not depend on the other two coefficients.
#[inline(never)]
fn compressed_square(Fp12([[_, g4, g3], [g2, _, g5]]): &mut Fp12) {
    let ([even_low, odd_low], [even_high, odd_high]) = (&quartic(g2, g3), &quartic(g4, g5));
    let twisted = &odd_high.times_xi();
    *g2 = finish(twisted, &twisted.plus(g2));
    *g3 = finish(even_high, &even_high.minus(g3));
    *g4 = finish(even_low, &even_low.minus(g4));
    *g5 = finish(odd_low, &odd_low.plus(g5));
}

/// Each coefficient of a square is three times a new value, plus or minus twice the old one. `once`
/// has each of them once.
#[inline(always)]
fn finish(new: &Fp2, once: &Fp2) -> Fp2 {
    once.double().plus(new)
}

/// Finds the other two coefficients. `inverse` is that of `4 * g2`.
#[inline(never)]
fn decompress(Fp12([[g0, g4, g3], [g2, g1, g5]]): &mut Fp12, inverse: &Fp2) {
    *g1 = g5.square().times_xi().plus(&g4.square().triple()).minus(g3).minus(g3).times(inverse);
    let sum = g1.double().times(g1).plus(&g2.times(g5)).minus(&g3.times(g4).triple());
    *g0 = sum.times_xi().plus(&Fp2::ONE);
}

/// The square of `a + b * s`, where `s^2 = 1 + i`.
#[inline(never)]
fn quartic(a: &Fp2, b: &Fp2) -> [Fp2; 2] {
    let ab = &a.times(b);
    [a.plus(b).times(&a.plus(&b.times_xi())).minus(ab).minus(&ab.times_xi()), ab.double()]
}

#[cfg(test)]
mod tests {
    use blst::blst_fp12;
    use blstrs::{G1Affine, G2Affine};
    use group::CurveAffine;

    use super::*;

    fn miller_value() -> blst_fp12 {
        blst_fp12::miller_loop(G2Affine::generator().as_ref(), G1Affine::generator().as_ref())
    }

    fn convert(value: blst_fp12) -> Fp12 {
        Fp12(value.fp6.map(|part| part.fp2.each_ref().map(Fp2::from_blst)))
    }

    #[test]
    fn powers_agree_with_plain_squarings_whether_or_not_they_can_be_compressed() {
        for (base, compresses) in [(convert(miller_value().final_exp()), true), (Fp12::ONE, false)]
        {
            let mut plain = Fp12::ONE;
            for bit in (0..u64::BITS).rev() {
                plain.square().multiply(if (Z >> bit) & 1 == 1 { &base } else { &Fp12::ONE });
            }
            assert_eq!(distant_squares(&base).is_some(), compresses);
            assert!(to_the_z(&base).equals(plain.invert()));
        }
    }

    #[test]
    fn the_tower_agrees_with_blst() {
        let (a, b) = (miller_value(), miller_value().final_exp());
        assert!(convert(a).multiply(&convert(b)).equals(&convert(a * b)));
        assert!(convert(a).square().equals(&convert(a * a)));
        assert!(convert(a).invert().multiply(&convert(a * b)).equals(&convert(b)));
        // In the group of pairing values, p is congruent to z.
        assert!(convert(b).frobenius().equals(&to_the_z(&convert(b))));
        assert!(!convert(a).equals(convert(a).conjugate()));
    }

    #[test]
    fn zero_and_a_true_pairing_do_not_become_one() {
        assert!(!becomes_one(&Fp12([[Fp2::ZERO; 3]; 2])));
        assert!(!becomes_one(&convert(miller_value())));
    }
}
