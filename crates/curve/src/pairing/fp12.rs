//! The field of pairing values: Fp6 = Fp2(v) with `v^3 = 1 + i`, and Fp12 = Fp6(w) with `w^2 = v`.

#![expect(unsafe_code, reason = "blst's field routines have no safe wrapper")]

use blst::blst_fp12;

use crate::fp::{Coordinate, Fp2};

type Fp6 = [Fp2; 3];

/// The coefficients of 1 and `w`, laid out as in blst. Methods work in place, to avoid copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Fp12(pub [Fp6; 2]);

const _: () = assert!(size_of::<Fp12>() == size_of::<blst_fp12>());

impl Fp12 {
    pub const ONE: Self = Self([[Fp2::ONE, Fp2::ZERO, Fp2::ZERO], [Fp2::ZERO; 3]]);

    /// Runs one of blst's routines with this element as both result and first operand.
    #[inline(always)]
    fn update(&mut self, routine: impl FnOnce(*mut blst_fp12)) -> &mut Self {
        routine((&raw mut *self).cast());
        self
    }

    pub fn multiply(&mut self, other: &Self) -> &mut Self {
        // SAFETY: both elements are live, and blst lets a result overlap an operand.
        self.update(|this| unsafe { blst::blst_fp12_mul(this, this, (&raw const *other).cast()) })
    }

    pub fn square(&mut self) -> &mut Self {
        // SAFETY: as above.
        self.update(|this| unsafe { blst::blst_fp12_sqr(this, this) })
    }

    /// Squares an element of the cyclotomic subgroup, whose order is `p^4 - p^2 + 1`.
    pub fn cyclotomic_square(&mut self) -> &mut Self {
        // SAFETY: as above.
        self.update(|this| unsafe { blst::blst_fp12_cyclotomic_sqr(this, this) })
    }

    pub fn invert(&mut self) -> &mut Self {
        // SAFETY: as above.
        self.update(|this| unsafe { blst::blst_fp12_inverse(this, this) })
    }

    /// Raises to the power `p^6`, which in the cyclotomic subgroup inverts.
    pub fn conjugate(&mut self) -> &mut Self {
        // SAFETY: as above.
        self.update(|this| unsafe { blst::blst_fp12_conjugate(this) })
    }

    /// Raises to the power `p^N`.
    pub fn frobenius<const N: usize>(&mut self) -> &mut Self {
        const { assert!(matches!(N, 1..=3)) };
        // SAFETY: as above, and blst has constants for 1 to 3.
        self.update(|this| unsafe { blst::blst_fp12_frobenius_map(this, this, N) })
    }

    /// Multiplies by `constant + linear * v + v * w`, with ten products in Fp2.
    pub fn multiply_by_line(&mut self, constant: &Fp2, linear: &Fp2) {
        let [a, b] = &self.0;
        let line = [constant, linear, &constant.plus(linear)];
        let even = sparse_sum(a, line, [&b[1].times_xi(), &b[2].times_xi(), &b[0]]);
        let odd = sparse_sum(b, line, [&a[2].times_xi(), &a[0], &a[1]]);
        self.0[0] = even;
        self.0[1] = odd;
    }
}

/// `a * (b0 + b1 * v) + rest`, given `b0 + b1` too.
#[inline(never)]
fn sparse_sum([a0, a1, a2]: &Fp6, [b0, b1, b_sum]: [&Fp2; 3], rest: [&Fp2; 3]) -> Fp6 {
    let (low, high) = (&a0.times(b0), &a1.times(b1));
    [
        a2.times(b1).times_xi().plus(low).plus(rest[0]),
        a0.plus(a1).times(b_sum).minus(low).minus(high).plus(rest[1]),
        a2.times(b0).plus(high).plus(rest[2]),
    ]
}
