//! The base field in a form that suits WebAssembly, for the formulas of this crate.
//!
//! blst's words must be cut into limbs for each product, and adding them takes a chain of carries.
//! Here an element stays in limbs, and is only loosely reduced. Every operation keeps the same
//! bounds, so a formula needs no analysis of its own.

mod products;

use std::arch::wasm32::*;
use std::array::from_fn;

use blst::blst_fp;

use super::limbs::{BITS, LIMB, centre, place, unroll};
use super::prime::{P, Prime};
use super::words;
use crate::fp::Coordinate;
use crate::mask::Mask;

/// An integer in 13 signed limbs, congruent to the element times 2^390.
///
/// The twelve low limbs are at most `2^29 + 1` in size, and the top one at most `2^20 + 2`. The
/// integer is thus below `0.62p` in size, and only limbs that are all zero make a multiple of `p`.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Fp {
    low: [v128; 3],
    top: i32,
}

const HALF_LIMB: i32 = 1 << (BITS - 1);
const MODULUS: Fp = Fp::from_limbs(&P::LIMBS);

/// blst's factor, 2^384, less ten times the modulus.
const BLST_FACTOR: Fp = {
    let mut limbs = [0; 13];
    let mut carry = 0;
    unroll!(k < 12 => {
        let column = carry - 10 * P::LIMBS[k];
        limbs[k] = products::centred(column);
        carry = (column - limbs[k]) >> BITS;
    });
    limbs[12] = (1 << 24) + carry - 10 * P::LIMBS[12];
    Fp::from_limbs(&limbs)
};

impl Fp {
    /// The limbs have to be within the bounds.
    #[inline(always)]
    pub const fn from_limbs(limbs: &[i64; 13]) -> Self {
        const fn four(limbs: &[i64; 13], at: usize) -> v128 {
            i32x4(limbs[at] as _, limbs[at + 1] as _, limbs[at + 2] as _, limbs[at + 3] as _)
        }
        Self { low: [four(limbs, 0), four(limbs, 4), four(limbs, 8)], top: limbs[12] as _ }
    }

    #[inline(always)]
    pub fn limbs(&self) -> [i64; 13] {
        let mut limbs = [self.top; 13];
        for (four, vector) in limbs.as_chunks_mut().0.iter_mut().zip(self.low) {
            *four = [
                i32x4_extract_lane::<0>(vector),
                i32x4_extract_lane::<1>(vector),
                i32x4_extract_lane::<2>(vector),
                i32x4_extract_lane::<3>(vector),
            ];
        }
        limbs.map(i64::from)
    }

    /// An integer below `p`, with no change of factor.
    #[inline(never)]
    pub(super) fn from_integer(words: &[u64; 6]) -> Self {
        Self::from_limbs(&centre(words)).plus(&Self::ZERO)
    }

    /// The integer modulo `p`, with no change of factor.
    #[inline(never)]
    pub(super) fn to_integer(self) -> [u64; 6] {
        let limbs = self.limbs();
        let (mut words, mut column) = ([0; 6], 0);
        unroll!(k < 13 => {
            column = (column >> BITS) + limbs[k];
            place(&mut words, column & LIMB, k * BITS);
        });
        words::add_if(&words, words[5] >> 63, &P::MODULUS)
    }

    /// Brings limbs of up to twice the bounds back within them.
    ///
    /// The top limb says whether to add `p`, subtract it or neither, and is then at most 2^20 in
    /// size. The limbs of `p` are below `2^29 - 2^24` in size, so the others stay below `3 * 2^29`.
    /// Each thus carries at most one to the next, and all do so at once.
    #[inline(always)]
    fn loosely_reduced(mut low: [v128; 3], top: i32) -> Self {
        let excess = (top + (1 << 20)) >> 21;
        let mut below = i32x4_splat(0);
        for (limbs, modulus) in low.iter_mut().zip(MODULUS.low) {
            let sum = i32x4_sub(*limbs, i32x4_mul(modulus, i32x4_splat(excess)));
            let carries = i32x4_shr(i32x4_add(sum, i32x4_splat(HALF_LIMB)), BITS as u32);
            let rest = i32x4_sub(sum, i32x4_shl(carries, BITS as u32));
            *limbs = i32x4_add(rest, i32x4_shuffle::<3, 4, 5, 6>(below, carries));
            below = carries;
        }
        Self { low, top: top - excess * MODULUS.top + i32x4_extract_lane::<3>(below) }
    }
}

impl Coordinate for Fp {
    type Blst = blst_fp;

    const ZERO: Self = Self::from_limbs(&[0; 13]);
    const ONE: Self = Self::from_limbs(&centre(&[
        0x4676_0000_00d1_ff2e,
        0x84b8_0337_9b48_00ac,
        0x0dd9_a7e0_e882_431c,
        0xc26c_26d0_b683_dcf8,
        0x29f1_4576_63c4_a5ee,
        0x015d_e996_7f3e_804b,
    ]));

    /// Six doublings turn the factor 2^384 into 2^390.
    #[inline(never)]
    fn from_blst(value: &blst_fp) -> Self {
        Self::from_integer(&value.l).double().double().double().double().double().double()
    }

    #[inline(never)]
    fn to_blst(&self) -> blst_fp {
        blst_fp { l: self.times(&BLST_FACTOR).to_integer() }
    }

    #[inline(never)]
    fn plus(&self, other: &Self) -> Self {
        let (a, b) = (self.low, other.low);
        Self::loosely_reduced(from_fn(|i| i32x4_add(a[i], b[i])), self.top + other.top)
    }

    #[inline(never)]
    fn minus(&self, other: &Self) -> Self {
        let (a, b) = (self.low, other.low);
        Self::loosely_reduced(from_fn(|i| i32x4_sub(a[i], b[i])), self.top - other.top)
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self { low: self.low.map(|limbs| i32x4_neg(limbs)), top: -self.top }
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        products::product(self, other)
    }

    #[inline(always)]
    fn square(&self) -> Self {
        products::square(self)
    }

    #[inline(always)]
    fn sum_of_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Self {
        products::sum_of_products(a, b, c, d)
    }

    fn inverse(&self) -> Self {
        Self::from_words(P::invert(&self.to_blst().l))
    }

    #[inline(always)]
    fn is_zero(&self) -> Mask {
        let [a, b, c] = self.low;
        let all = v128_or(v128_or(a, b), c);
        let top = u64::from(self.top.cast_unsigned());
        Mask::if_zero(u64x2_extract_lane::<0>(all) | u64x2_extract_lane::<1>(all) | top)
    }

    #[inline(always)]
    fn replace_if(&mut self, mask: Mask, other: &Self) {
        let (mask, old, new) = (mask.word() as i32, self.low, other.low);
        self.low = from_fn(|i| v128_bitselect(new[i], old[i], i32x4_splat(mask)));
        self.top ^= (self.top ^ other.top) & mask;
    }
}
