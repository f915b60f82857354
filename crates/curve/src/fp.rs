//! Coordinates of G1, which blstrs does not expose. Everything here is constant time.

#![expect(unsafe_code, reason = "blst's field routines have no safe wrapper")]

use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Neg, Sub};

use blst::blst_fp;
use zeroize::optimization_barrier;

use crate::mask::Mask;

/// A reduced element of the base field, in Montgomery form.
#[derive(Clone, Copy, Default)]
pub struct Fp(pub blst_fp);

type Unary = unsafe extern "C" fn(*mut blst_fp, *const blst_fp);
type Binary = unsafe extern "C" fn(*mut blst_fp, *const blst_fp, *const blst_fp);

impl Fp {
    pub const ZERO: Self = Self::from_words([0; 6]);
    pub const ONE: Self = Self::from_words([
        0x7609_0000_0002_fffd,
        0xebf4_000b_c40c_0002,
        0x5f48_9857_53c7_58ba,
        0x77ce_5853_7052_5745,
        0x5c07_1a97_a256_ec6d,
        0x15f6_5ec3_fa80_e493,
    ]);

    pub const fn from_words(l: [u64; 6]) -> Self {
        Self(blst_fp { l })
    }

    #[inline(always)]
    fn unary(&self, routine: Unary) -> Self {
        let mut out = MaybeUninit::uninit();
        // SAFETY: each routine passed here reads one element and writes the whole of another.
        Self(unsafe {
            routine(out.as_mut_ptr(), &self.0);
            out.assume_init()
        })
    }

    #[inline(always)]
    fn binary(&self, other: &Self, routine: Binary) -> Self {
        let mut out = MaybeUninit::uninit();
        // SAFETY: each routine passed here reads two elements and writes the whole of a third.
        Self(unsafe {
            routine(out.as_mut_ptr(), &self.0, &other.0);
            out.assume_init()
        })
    }

    #[inline(always)]
    pub fn square(&self) -> Self {
        self.unary(blst::blst_fp_sqr)
    }

    #[inline(always)]
    pub fn triple(&self) -> Self {
        self.unary(blst::blst_fp_mul_by_3)
    }

    #[inline(always)]
    pub fn is_zero(&self) -> Mask {
        Mask::if_zero(self.0.l.iter().fold(0, |all, word| all | word))
    }

    #[inline(always)]
    pub fn equals(&self, other: &Self) -> Mask {
        Mask::if_zero(self.0.l.iter().zip(&other.0.l).fold(0, |all, (a, b)| all | (a ^ b)))
    }

    /// Becomes `other` if the mask is set.
    #[inline(always)]
    pub fn replace_if(&mut self, mask: Mask, other: &Self) {
        self.0.l = mask.select(&other.0.l, &self.0.l);
    }

    /// Inverts all elements with one inversion and three products each. Zeros stay zero.
    pub fn invert_all(elements: &mut [Self]) {
        let nonzero = |mut element: Self| {
            element.replace_if(element.is_zero(), &Self::ONE);
            element
        };
        if elements.is_empty() {
            return;
        }
        let mut before = Vec::with_capacity(elements.len());
        let mut running = Self::ONE;
        for element in &*elements {
            before.push(running);
            running = running * nonzero(*element);
        }
        running = running.unary(blst::blst_fp_inverse);
        for (element, before) in elements.iter_mut().zip(&before).rev() {
            let mut inverse = running * *before;
            inverse.replace_if(element.is_zero(), &Self::ZERO);
            running = running * nonzero(*element);
            *element = inverse;
        }
        wipe(&mut before, Fp::ZERO);
    }
}

/// Overwrites scratch space that secrets have shaped, by words where `Zeroize` would go by bytes.
pub fn wipe<T: Copy>(values: &mut [T], blank: T) {
    values.fill(blank);
    optimization_barrier(values);
}

macro_rules! operator {
    ($trait:ident, $method:ident, $routine:path) => {
        impl $trait for Fp {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.binary(&other, $routine)
            }
        }
    };
}

operator!(Add, add, blst::blst_fp_add);
operator!(Sub, sub, blst::blst_fp_sub);
operator!(Mul, mul, blst::blst_fp_mul);

impl Neg for Fp {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}
