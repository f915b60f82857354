//! The field of G2's coordinates: Fp2 = Fp(i), with `i^2 = -1`.

use blst::blst_fp2;

use super::{Coordinate, Fp};
use crate::mask::Mask;

/// The real and the imaginary part.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fp2(pub Fp, pub Fp);

impl Fp2 {
    /// The product with `1 + i`, on which the larger fields are built.
    #[inline(never)]
    pub fn times_xi(&self) -> Self {
        Self(self.0.minus(&self.1), self.0.plus(&self.1))
    }

    #[inline(never)]
    pub fn scale(&self, factor: &Fp) -> Self {
        Self(self.0.times(factor), self.1.times(factor))
    }

    pub fn conjugate(&self) -> Self {
        Self(self.0, self.1.negated())
    }
}

/// Native targets have blst's assembly for these.
#[cfg(target_arch = "wasm32")]
impl Fp2 {
    #[inline(never)]
    fn sum(&self, other: &Self) -> Self {
        Self(self.0.plus(&other.0), self.1.plus(&other.1))
    }

    #[inline(never)]
    fn difference(&self, other: &Self) -> Self {
        Self(self.0.minus(&other.0), self.1.minus(&other.1))
    }

    #[inline(never)]
    fn product(&self, other: &Self) -> Self {
        Self(
            Fp::sum_of_products(&self.0, &other.0, &self.1.negated(), &other.1),
            Fp::sum_of_products(&self.0, &other.1, &self.1, &other.0),
        )
    }

    #[inline(never)]
    fn squared(&self) -> Self {
        let Self(real, imaginary) = self;
        Self(real.plus(imaginary).times(&real.minus(imaginary)), real.double().times(imaginary))
    }
}

impl Coordinate for Fp2 {
    type Blst = blst_fp2;

    const ZERO: Self = Self(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self(Fp::ONE, Fp::ZERO);

    fn from_blst(value: &blst_fp2) -> Self {
        Self(Fp::from_blst(&value.fp[0]), Fp::from_blst(&value.fp[1]))
    }

    fn to_blst(&self) -> blst_fp2 {
        blst_fp2 { fp: [self.0.to_blst(), self.1.to_blst()] }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self.sum(other)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.difference(other)
    }

    fn negated(&self) -> Self {
        Self(self.0.negated(), self.1.negated())
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self.product(other)
    }

    #[inline(always)]
    fn square(&self) -> Self {
        self.squared()
    }

    fn inverse(&self) -> Self {
        self.conjugate().scale(&Fp::sum_of_products(&self.0, &self.0, &self.1, &self.1).inverse())
    }

    fn is_zero(&self) -> Mask {
        self.0.is_zero().and(self.1.is_zero())
    }

    #[inline(always)]
    fn replace_if(&mut self, mask: Mask, other: &Self) {
        self.0.replace_if(mask, &other.0);
        self.1.replace_if(mask, &other.1);
    }
}
