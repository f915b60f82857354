//! Products in Fp2 = Fp(i), with one reduction per coordinate. All bounds use `8p < 2^384`.

use super::limbs::product;
use super::prime::{P, Prime};
use super::words;

/// The real and the imaginary part.
pub type Fp2 = [[u64; 6]; 2];

/// Karatsuba's three products.
#[inline(always)]
pub fn mul([a0, a1]: &Fp2, [b0, b1]: &Fp2) -> Fp2 {
    let mut real = product::<6, 13>(a0, b0);
    let high = product::<6, 13>(a1, b1);
    let mut imaginary = product::<6, 13>(&words::add(a0, a1).0, &words::add(b0, b1).0);
    for half in 0..2 {
        for k in 0..13 {
            imaginary[half][k] -= real[half][k] + high[half][k];
            real[half][k] -= high[half][k];
        }
    }
    // Adding p * 2^381, which exceeds p^2, makes a0*b0 - a1*b1 positive and leaves it below
    // p * 2^382. Its limbs stay below 2^52. The imaginary part, a0*b1 + a1*b0, is below 2p^2.
    for (k, limb) in P::LIMBS.into_iter().enumerate() {
        real.as_flattened_mut()[12 + k] += (limb << 21).cast_signed();
    }
    [P::reduce(&real), P::reduce(&imaginary)]
}

/// `(a0 + a1)(a0 - a1) + 2*a0*a1*i`. The sums stay unreduced, so both products are below 2p^2.
#[inline(always)]
pub fn square([a0, a1]: &Fp2) -> Fp2 {
    // One copy of the unrolled product runs faster than two.
    #[inline(never)]
    fn mul(a: &[u64; 6], b: &[u64; 6]) -> [u64; 6] {
        P::mul(a, b)
    }
    [mul(&words::add(a0, a1).0, &P::sub(a0, a1)), mul(&words::double(a0), a1)]
}
