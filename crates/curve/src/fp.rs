//! Coordinates of G1 and G2, which blstrs does not expose. Everything here is constant time.

#![expect(unsafe_code, reason = "blst's field routines have no safe wrapper")]

use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Neg, Sub};

use blst::{blst_fp, blst_fp2};
use zeroize::optimization_barrier;

use crate::mask::Mask;

/// A reduced element of the base field, in Montgomery form.
#[derive(Clone, Copy, Default)]
pub struct Fp(pub blst_fp);

/// An element of its quadratic extension.
///
/// An operator copies its operands, which for this size is a call in WebAssembly. The named methods
/// do not, so the inner loops of a pairing use those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Fp2(pub blst_fp2);

impl Fp {
    pub const fn from_words(l: [u64; 6]) -> Self {
        Self(blst_fp { l })
    }
}

impl Fp2 {
    pub const fn new(real: Fp, imaginary: Fp) -> Self {
        Self(blst_fp2 { fp: [real.0, imaginary.0] })
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        Self(binary(blst::blst_fp2_add, &self.0, &other.0))
    }

    #[inline(always)]
    pub fn minus(&self, other: &Self) -> Self {
        Self(binary(blst::blst_fp2_sub, &self.0, &other.0))
    }

    #[inline(always)]
    pub fn times(&self, other: &Self) -> Self {
        Self(binary(blst::blst_fp2_mul, &self.0, &other.0))
    }

    /// The product with `1 + i`, on which the larger fields are built.
    #[inline(never)]
    pub fn times_xi(&self) -> Self {
        let (real, imaginary) = (Fp(self.0.fp[0]), Fp(self.0.fp[1]));
        Self::new(real - imaginary, real + imaginary)
    }

    #[inline(never)]
    pub fn scale(&self, factor: &Fp) -> Self {
        Self::new(Fp(self.0.fp[0]) * *factor, Fp(self.0.fp[1]) * *factor)
    }

    pub fn conjugate(&self) -> Self {
        Self::new(Fp(self.0.fp[0]), -Fp(self.0.fp[1]))
    }
}

/// What the formulas for points need of either field.
pub trait Coordinate:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;

    fn square(&self) -> Self;
    fn triple(&self) -> Self;
    /// Zero for zero.
    fn inverse(&self) -> Self;
    /// A word that is zero only if the two are equal.
    fn difference(&self, other: &Self) -> u64;
    /// Becomes `other` if the mask is set.
    fn replace_if(&mut self, mask: Mask, other: &Self);

    #[inline(always)]
    fn double(&self) -> Self {
        *self + *self
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> Mask {
        Mask::if_zero(self.difference(other))
    }

    #[inline(always)]
    fn is_zero(&self) -> Mask {
        self.equals(&Self::ZERO)
    }

    /// Inverts all elements with one inversion and three products each. Zeros stay zero.
    fn invert_all(elements: &mut [Self]) {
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
        running = running.inverse();
        for (element, before) in elements.iter_mut().zip(&before).rev() {
            let mut inverse = running * *before;
            inverse.replace_if(element.is_zero(), &Self::ZERO);
            running = running * nonzero(*element);
            *element = inverse;
        }
        wipe(&mut before, Self::ZERO);
    }
}

/// Overwrites scratch space that secrets have shaped, by words where `Zeroize` would go by bytes.
pub fn wipe<T: Copy>(values: &mut [T], blank: T) {
    values.fill(blank);
    optimization_barrier(values);
}

#[inline(always)]
fn unary<T>(routine: unsafe extern "C" fn(*mut T, *const T), a: &T) -> T {
    let mut out = MaybeUninit::uninit();
    // SAFETY: each routine passed here reads one element and writes the whole of another.
    unsafe {
        routine(out.as_mut_ptr(), a);
        out.assume_init()
    }
}

#[inline(always)]
fn binary<T>(routine: unsafe extern "C" fn(*mut T, *const T, *const T), a: &T, b: &T) -> T {
    let mut out = MaybeUninit::uninit();
    // SAFETY: each routine passed here reads two elements and writes the whole of a third.
    unsafe {
        routine(out.as_mut_ptr(), a, b);
        out.assume_init()
    }
}

macro_rules! operators {
    ($field:ident: $($trait:ident $method:ident $routine:ident),+) => {
        $(impl $trait for $field {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(binary(blst::$routine, &self.0, &other.0))
            }
        })+

        impl Neg for $field {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::ZERO - self
            }
        }
    };
}

macro_rules! unary_methods {
    ($($method:ident $routine:ident),+) => {$(
        #[inline(always)]
        fn $method(&self) -> Self {
            Self(unary(blst::$routine, &self.0))
        }
    )+};
}

operators!(Fp: Add add blst_fp_add, Sub sub blst_fp_sub, Mul mul blst_fp_mul);
operators!(Fp2: Add add blst_fp2_add, Sub sub blst_fp2_sub, Mul mul blst_fp2_mul);

impl Coordinate for Fp {
    const ZERO: Self = Self::from_words([0; 6]);
    const ONE: Self = Self::from_words([
        0x7609_0000_0002_fffd,
        0xebf4_000b_c40c_0002,
        0x5f48_9857_53c7_58ba,
        0x77ce_5853_7052_5745,
        0x5c07_1a97_a256_ec6d,
        0x15f6_5ec3_fa80_e493,
    ]);

    unary_methods!(square blst_fp_sqr, triple blst_fp_mul_by_3, inverse blst_fp_inverse);

    #[inline(always)]
    fn difference(&self, other: &Self) -> u64 {
        self.0.l.iter().zip(&other.0.l).fold(0, |all, (a, b)| all | (a ^ b))
    }

    #[inline(always)]
    fn replace_if(&mut self, mask: Mask, other: &Self) {
        self.0.l = mask.select(&other.0.l, &self.0.l);
    }
}

impl Coordinate for Fp2 {
    const ZERO: Self = Self::new(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self::new(Fp::ONE, Fp::ZERO);

    unary_methods!(square blst_fp2_sqr, triple blst_fp2_mul_by_3, inverse blst_fp2_inverse);

    #[inline(always)]
    fn difference(&self, other: &Self) -> u64 {
        let part = |index: usize| Fp(self.0.fp[index]).difference(&Fp(other.0.fp[index]));
        part(0) | part(1)
    }

    #[inline(always)]
    fn replace_if(&mut self, mask: Mask, other: &Self) {
        for (part, other) in self.0.fp.iter_mut().zip(&other.0.fp) {
            part.l = mask.select(&other.l, &part.l);
        }
    }
}
