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
    base.frobenius::<2>().multiply(&unitary);
    let mut power = base;
    for _ in 0..2 {
        let to_the_z = to_the_z(&power);
        power.conjugate().multiply(&to_the_z);
    }
    power = *to_the_z(&power).multiply(power.frobenius::<1>());
    let mut result = to_the_z(&to_the_z(&power));
    result.multiply({ power }.frobenius::<2>()).multiply(power.conjugate());
    *result.multiply(&base).multiply(base.cyclotomic_square()) == Fp12::ONE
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
        square.cyclotomic_square();
        if (Z >> bit) & 1 == 1 {
            product.multiply(&square);
        }
    }
    *product.conjugate()
}

/// `base^(2^bit)` for each of [`DISTANT_BITS`], unless decompression would divide by zero. That
/// happens for one, and for about three in `p^2` of the other elements.
fn distant_squares(base: &Fp12) -> Option<[Fp12; 3]> {
    let [[_, g4, g3], [g2, _, g5]] = base.0;
    let (mut square, mut done) = (Compressed([g2, g3, g4, g5]), 0);
    let squares = DISTANT_BITS.map(|bit| {
        for _ in done..bit {
            square.square();
        }
        done = bit;
        square
    });
    let mut inverses = squares.map(|Compressed([g2, ..])| g2.double().double());
    if inverses.iter().any(|divisor| divisor.is_zero().reveal()) {
        return None;
    }
    Fp2::invert_all(&mut inverses);
    Some(std::array::from_fn(|index| squares[index].decompress(&inverses[index])))
}

/// Karabina's `g2` to `g5`: four of the six coefficients, which determine those of the square.
#[derive(Clone, Copy)]
struct Compressed([Fp2; 4]);

impl Compressed {
    #[inline(never)]
    fn square(&mut self) {
        let [g2, g3, g4, g5] = &mut self.0;
        let ([even_low, odd_low], [even_high, odd_high]) = (&quartic(g2, g3), &quartic(g4, g5));
        // Each becomes three times a new value, plus or minus twice itself.
        let finish = |new: &Fp2, once: &Fp2| once.plus(once).plus(new);
        let twisted = &odd_high.times_xi();
        *g2 = finish(twisted, &twisted.plus(g2));
        *g3 = finish(even_high, &even_high.minus(g3));
        *g4 = finish(even_low, &even_low.minus(g4));
        *g5 = finish(odd_low, &odd_low.plus(g5));
    }

    /// `inverse` is that of `4 * g2`.
    #[inline(never)]
    fn decompress(&self, inverse: &Fp2) -> Fp12 {
        let [g2, g3, g4, g5] = &self.0;
        let g1 =
            g5.square().times_xi().plus(&g4.square().triple()).minus(g3).minus(g3).times(inverse);
        let sum = g1.plus(&g1).times(&g1).plus(&g2.times(g5)).minus(&g3.times(g4).triple());
        Fp12([[sum.times_xi().plus(&Fp2::ONE), *g4, *g3], [*g2, g1, *g5]])
    }
}

/// The square of `a + b * s`, where `s^2 = 1 + i`.
#[inline(never)]
fn quartic(a: &Fp2, b: &Fp2) -> [Fp2; 2] {
    let (low, high) = (&a.square(), &b.square());
    [low.plus(&high.times_xi()), a.plus(b).square().minus(low).minus(high)]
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
        Fp12(value.fp6.map(|part| part.fp2.map(Fp2)))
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
            assert_eq!(to_the_z(&base), *plain.invert());
        }
    }

    #[test]
    fn zero_and_a_true_pairing_do_not_become_one() {
        assert!(!becomes_one(&Fp12([[Fp2::ZERO; 3]; 2])));
        assert!(!becomes_one(&convert(miller_value())));
    }
}
