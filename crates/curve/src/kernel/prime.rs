//! The two prime fields, in blst's Montgomery form.

use std::array::from_fn;
use std::hint::black_box;

use super::limbs::{self, Wide};
use super::{inverse, words};

/// A field whose elements take `W` words or `L` limbs. With `R = 2^(64W)`, twice the modulus is
/// below `R`. Operands are reduced unless a method says otherwise, and results always are.
pub trait Prime<const W: usize, const L: usize> {
    /// The prime.
    const MODULUS: [u64; W];
    /// The prime in centred limbs.
    const LIMBS: [i64; L] = limbs::centre(&Self::MODULUS);
    /// `1 / MODULUS` modulo 2^30.
    const FACTOR: i64;
    /// `R^2` modulo the prime.
    const R_SQUARED: [u64; W];

    /// `a + b`. blst's decoders pass one operand of full length, and need the carry respected: they
    /// then get the sum less one modulus, which need not be reduced.
    #[inline(always)]
    fn add(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
        let (sum, carry) = words::add(a, b);
        words::subtract_once(&sum, carry, &Self::MODULUS)
    }

    /// `2a`.
    #[inline(always)]
    fn double(a: &[u64; W]) -> [u64; W] {
        words::subtract_once(&words::double(a), 0, &Self::MODULUS)
    }

    /// `a - b`.
    #[inline(always)]
    fn sub(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
        let (difference, borrow) = words::sub(a, b);
        words::add_if(&difference, borrow, &Self::MODULUS)
    }

    /// `wide / R`, for `0 <= wide < MODULUS * R`.
    #[inline(always)]
    fn reduce(wide: &Wide<L>) -> [u64; W] {
        let (almost, negative) = limbs::montgomery(wide, &Self::LIMBS, Self::FACTOR);
        words::add_if(&almost, negative, &Self::MODULUS)
    }

    /// `ab / R`, for `ab < MODULUS * R`: one operand may be unreduced, as in blst's conversions.
    ///
    /// Centring one operand is enough. A column has at most 12 products of up to 2^59 in size, or
    /// fewer and two with a top limb, so it is at most 6 * 2^60.
    #[inline(always)]
    fn mul(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
        Self::reduce(&limbs::product(&limbs::unpack(a), &limbs::centre(b)))
    }

    /// `a^2 / R`.
    #[inline(always)]
    fn square(a: &[u64; W]) -> [u64; W] {
        Self::reduce(&limbs::square(&limbs::centre(a)))
    }

    /// `R^2 / a`, which is the inverse in Montgomery form, or zero for zero.
    #[inline(always)]
    fn invert(a: &[u64; W]) -> [u64; W] {
        let widen = |words: &[u64; W]| from_fn(|i| words.get(i).copied().unwrap_or(0));
        let (scale, modulus) = (widen(&Self::R_SQUARED), widen(&Self::MODULUS));
        // Hidden, or the optimiser makes a copy of the routine for each field.
        let (scale, modulus, factor) = black_box((&scale, &modulus, Self::FACTOR));
        let quotient = inverse::divide(scale, &widen(a), modulus, factor);
        from_fn(|i| quotient[i])
    }

    /// `a / R`, for any `a`.
    #[inline(always)]
    fn leave_montgomery(a: &[u64; W]) -> [u64; W] {
        Self::reduce(&[limbs::unpack(a), [0; L]])
    }
}

/// The field of coordinates.
pub struct P;

impl Prime<6, 13> for P {
    const MODULUS: [u64; 6] = [
        0xb9fe_ffff_ffff_aaab,
        0x1eab_fffe_b153_ffff,
        0x6730_d2a0_f6b0_f624,
        0x6477_4b84_f385_12bf,
        0x4b1b_a7b6_434b_acd7,
        0x1a01_11ea_397f_e69a,
    ];
    const FACTOR: i64 = 0x3_0003;
    const R_SQUARED: [u64; 6] = [
        0xf4df_1f34_1c34_1746,
        0x0a76_e6a6_09d1_04f1,
        0x8de5_476c_4c95_b6d5,
        0x67eb_88a9_939d_83c0,
        0x9a79_3e85_b519_952d,
        0x1198_8fe5_92ca_e3aa,
    ];
}

/// The field of scalars.
pub struct R;

impl Prime<4, 9> for R {
    const MODULUS: [u64; 4] = [
        0xffff_ffff_0000_0001,
        0x53bd_a402_fffe_5bfe,
        0x3339_d808_09a1_d805,
        0x73ed_a753_299d_7d48,
    ];
    const FACTOR: i64 = 1;
    const R_SQUARED: [u64; 4] = [
        0xc999_e990_f3f2_9c6d,
        0x2b6c_edcb_8792_5c23,
        0x05d3_1496_7254_398f,
        0x0748_d9d9_9f59_ff11,
    ];
}
