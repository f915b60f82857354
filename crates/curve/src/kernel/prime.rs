//! The two prime fields, in blst's Montgomery form.

use super::limbs::{self, Wide};
use super::words;
use crate::mask::Mask;

/// A field whose elements take `W` words or `L` limbs. With `R = 2^(64W)`, twice the modulus is
/// below `R`. Operands are reduced unless a method says otherwise, and results always are.
pub trait Prime<const W: usize, const L: usize> {
    /// The prime.
    const MODULUS: [u64; W];
    /// The prime in limbs.
    const LIMBS: [u64; L] = limbs::unpack(&Self::MODULUS);
    /// `-1 / MODULUS` modulo 2^30.
    const FACTOR: u64;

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
        words::add(&difference, &Mask::from_bit(borrow).select(&Self::MODULUS, &[0; W])).0
    }

    /// `wide / R`, for `0 <= wide < MODULUS * R`.
    #[inline(always)]
    fn reduce(wide: &Wide<L>) -> [u64; W] {
        let almost = limbs::montgomery(wide, &Self::LIMBS, Self::FACTOR);
        words::subtract_once(&almost, 0, &Self::MODULUS)
    }

    /// `ab / R`, for `ab < MODULUS * R`: one operand may be unreduced, as in blst's conversions.
    #[inline(always)]
    fn mul(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
        Self::reduce(&limbs::product(a, b))
    }

    /// `a^2 / R`.
    #[inline(always)]
    fn square(a: &[u64; W]) -> [u64; W] {
        Self::reduce(&limbs::square(a))
    }

    /// `a / R`, for any `a`.
    #[inline(always)]
    fn leave_montgomery(a: &[u64; W]) -> [u64; W] {
        Self::reduce(&[limbs::unpack(a).map(u64::cast_signed), [0; L]])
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
    const FACTOR: u64 = 0x3ffc_fffd;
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
    const FACTOR: u64 = 0x3fff_ffff;
}
