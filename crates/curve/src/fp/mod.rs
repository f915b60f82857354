//! Coordinates of G1 and G2, which blstrs does not expose. Everything here is constant time.
//!
//! The base field is blst's assembly on native targets, and the kernel's own form in WebAssembly.

#[cfg(not(target_arch = "wasm32"))]
mod native;
mod quadratic;

use std::ops::{Add, Mul, Neg, Sub};

use zeroize::optimization_barrier;

#[cfg(not(target_arch = "wasm32"))]
pub use self::native::Fp;
pub use self::quadratic::Fp2;
#[cfg(target_arch = "wasm32")]
pub use crate::kernel::Fp;
use crate::mask::Mask;

/// What the formulas for points need of either field.
///
/// An operator may copy its operands, which for `Fp2` is a call in WebAssembly. The named methods
/// do not, so inner loops use those.
pub trait Coordinate:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// The same element as blst keeps it.
    type Blst;

    const ZERO: Self;
    const ONE: Self;

    fn from_blst(value: &Self::Blst) -> Self;
    fn to_blst(&self) -> Self::Blst;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    /// Zero for zero.
    fn inverse(&self) -> Self;
    fn is_zero(&self) -> Mask;
    /// Becomes `other` if the mask is set.
    fn replace_if(&mut self, mask: Mask, other: &Self);

    /// `ab + cd`.
    #[inline(always)]
    fn sum_of_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Self {
        a.times(b).plus(&c.times(d))
    }

    #[inline(always)]
    fn double(&self) -> Self {
        self.plus(self)
    }

    #[inline(always)]
    fn triple(&self) -> Self {
        self.double().plus(self)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> Mask {
        self.minus(other).is_zero()
    }

    /// Inverts all elements with one inversion and three products each. Zeros stay zero.
    fn invert_all(elements: &mut [Self]) {
        if elements.is_empty() {
            return;
        }
        // The product of those before each, or zero beside a zero, which counts as one from here on.
        let mut before = Vec::with_capacity(elements.len());
        let mut running = Self::ONE;
        for element in &mut *elements {
            let is_zero = element.is_zero();
            let mut factor = running;
            factor.replace_if(is_zero, &Self::ZERO);
            before.push(factor);
            element.replace_if(is_zero, &Self::ONE);
            running = running.times(element);
        }
        running = running.inverse();
        for (element, before) in elements.iter_mut().zip(&before).rev() {
            (*element, running) = (running.times(before), running.times(element));
        }
        wipe(&mut before, Self::ZERO);
    }
}

/// Overwrites scratch space that secrets have shaped, by words where `Zeroize` would go by bytes.
pub fn wipe<T: Copy>(values: &mut [T], blank: T) {
    values.fill(blank);
    optimization_barrier(values);
}

macro_rules! operators {
    ($field:ident: $($trait:ident $operator:ident $method:ident),+) => {
        $(impl $trait for $field {
            type Output = Self;

            #[inline(always)]
            fn $operator(self, other: Self) -> Self {
                self.$method(&other)
            }
        })+

        impl Neg for $field {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                self.negated()
            }
        }

        impl Default for $field {
            fn default() -> Self {
                Self::ZERO
            }
        }
    };
}

operators!(Fp: Add add plus, Sub sub minus, Mul mul times);
operators!(Fp2: Add add plus, Sub sub minus, Mul mul times);

impl Fp {
    /// A constant, written as blst would keep it.
    pub fn from_words(l: [u64; 6]) -> Self {
        Self::from_blst(&blst::blst_fp { l })
    }
}
