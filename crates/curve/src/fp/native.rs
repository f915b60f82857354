//! The base field on blst's assembly.

#![expect(unsafe_code, reason = "blst's field routines have no safe wrapper")]

use std::mem::MaybeUninit;

use blst::blst_fp;

use super::{Coordinate, Fp2};
use crate::mask::Mask;

/// A reduced element of the base field, in Montgomery form.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Fp(blst_fp);

/// Defines methods by blst's routines for a type with the same layout.
macro_rules! routines {
    ($($visible:vis $method:ident($($other:ident)?) $routine:ident),+) => {$(
        #[inline(always)]
        $visible fn $method(&self $(, $other: &Self)?) -> Self {
            let mut out = MaybeUninit::<Self>::uninit();
            // SAFETY: `Fp` and `Fp2` are laid out as blst's types, and each routine reads its
            // operands and writes the whole of its result.
            unsafe {
                blst::$routine(
                    out.as_mut_ptr().cast(),
                    (&raw const *self).cast()
                    $(, (&raw const *$other).cast())?
                );
                out.assume_init()
            }
        }
    )+};
}

impl Coordinate for Fp {
    type Blst = blst_fp;

    const ZERO: Self = Self(blst_fp { l: [0; 6] });
    const ONE: Self = Self(blst_fp {
        l: [
            0x7609_0000_0002_fffd,
            0xebf4_000b_c40c_0002,
            0x5f48_9857_53c7_58ba,
            0x77ce_5853_7052_5745,
            0x5c07_1a97_a256_ec6d,
            0x15f6_5ec3_fa80_e493,
        ],
    });

    routines!(
        plus(other) blst_fp_add, minus(other) blst_fp_sub, times(other) blst_fp_mul,
        square() blst_fp_sqr, triple() blst_fp_mul_by_3, inverse() blst_fp_inverse
    );

    fn from_blst(value: &blst_fp) -> Self {
        Self(*value)
    }

    fn to_blst(&self) -> blst_fp {
        self.0
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self::ZERO.minus(self)
    }

    #[inline(always)]
    fn is_zero(&self) -> Mask {
        Mask::if_zero(self.0.l.iter().fold(0, |all, word| all | word))
    }

    #[inline(always)]
    fn replace_if(&mut self, mask: Mask, other: &Self) {
        self.0.l = mask.select(&other.0.l, &self.0.l);
    }
}

impl Fp2 {
    routines!(
        pub(super) sum(other) blst_fp2_add, pub(super) difference(other) blst_fp2_sub,
        pub(super) product(other) blst_fp2_mul, pub(super) squared() blst_fp2_sqr
    );
}
