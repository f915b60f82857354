//! Products in Fp2 = Fp(i), with one reduction per coordinate.
//!
//! All operands are centred, so a column of one product is at most 12 * 2^58 in size. Whichever way
//! it is computed, a coordinate's column is the sum or difference of two such: at most 6 * 2^60.

use std::array::from_fn;

use super::limbs::{self, Wide, centre};
use super::prime::{P, Prime};

/// The real and the imaginary part.
pub type Fp2 = [[u64; 6]; 2];

type Limbs = [i64; 13];

/// Karatsuba's three products.
#[inline(always)]
pub fn mul([a0, a1]: &Fp2, [b0, b1]: &Fp2) -> Fp2 {
    let (a0, a1, b0, b1) = (centre(a0), centre(a1), centre(b0), centre(b1));
    let mut real = product(&a0, &b0);
    let high = product(&a1, &b1);
    let mut imaginary = product(&sum(&a0, &a1), &sum(&b0, &b1));
    let columns = real.as_flattened_mut().iter_mut().zip(imaginary.as_flattened_mut());
    for ((real, imaginary), high) in columns.zip(high.as_flattened()) {
        *imaginary = imaginary.wrapping_sub(*real + high);
        *real -= high;
    }
    [reduce(&real), reduce(&imaginary)]
}

/// `(a0 + a1)(a0 - a1) + 2*a0*a1*i`.
#[inline(always)]
pub fn square([a0, a1]: &Fp2) -> Fp2 {
    let (a0, a1) = (centre(a0), centre(a1));
    let real = product(&sum(&a0, &a1), &from_fn(|k| a0[k] - a1[k]));
    [reduce(&real), reduce(&product(&sum(&a0, &a0), &a1))]
}

#[inline(always)]
fn sum(a: &Limbs, b: &Limbs) -> Limbs {
    from_fn(|k| a[k] + b[k])
}

/// Inlined, three products leave an engine more live values than it can keep in order.
#[inline(never)]
fn product(a: &Limbs, b: &Limbs) -> Wide<13> {
    limbs::product(a, b)
}

/// Reduces a value between `-p^2` and `2p^2`. As `p < 2^381`, adding `p * 2^381` makes it positive
/// and leaves it below `p * 2^383`. That moves a column by at most 2^50.
#[inline(never)]
fn reduce(wide: &Wide<13>) -> [u64; 6] {
    let mut wide = *wide;
    for (k, limb) in P::LIMBS.into_iter().enumerate() {
        wide.as_flattened_mut()[12 + k] += limb << 21;
    }
    P::reduce(&wide)
}
