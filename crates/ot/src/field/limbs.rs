//! Conversions between bytes, 64-bit words and 29-bit limbs. Branches depend on positions only.

use quorate_curve::{Field, Scalar};
use zeroize::Zeroizing;

pub const BITS: usize = 29;
pub const MASK: u32 = (1 << BITS) - 1;

#[inline(always)]
pub fn words<const N: usize>(bytes: &[u8]) -> [u64; N] {
    let (words, _) = bytes.as_chunks();
    std::array::from_fn(|n| u64::from_le_bytes(words[n]))
}

#[inline(always)]
pub const fn split<const WORDS: usize, const LIMBS: usize>(words: &[u64; WORDS]) -> [u32; LIMBS] {
    let mut limbs = [0; LIMBS];
    let mut n = 0;
    while n < LIMBS {
        let (word, shift) = (n * BITS / 64, n * BITS % 64);
        let mut bits = words[word] >> shift;
        if shift + BITS > 64 && word + 1 < WORDS {
            bits |= words[word + 1] << (64 - shift);
        }
        limbs[n] = bits as u32 & MASK;
        n += 1;
    }
    limbs
}

/// Joins the carried limbs of a number below 2^256.
#[inline(always)]
pub fn pack(limbs: &[u64]) -> [u64; 4] {
    let mut words = [0; 4];
    for (n, limb) in limbs.iter().enumerate() {
        let (word, shift) = (n * BITS / 64, n * BITS % 64);
        words[word] |= limb << shift;
        if shift + BITS > 64 && word + 1 < words.len() {
            words[word + 1] |= limb >> (64 - shift);
        }
    }
    words
}

/// Leaves every column but the last below 2^29.
#[inline(always)]
pub fn carry(columns: &mut [u64]) {
    for n in 1..columns.len() {
        columns[n] += columns[n - 1] >> BITS;
        columns[n - 1] &= u64::from(MASK);
    }
}

/// The difference modulo 2^256, and whether `left` is the smaller.
#[inline(always)]
pub fn subtract(left: &[u64; 4], right: &[u64; 4]) -> ([u64; 4], bool) {
    let mut borrow = false;
    let difference = std::array::from_fn(|n| {
        let word;
        (word, borrow) = left[n].borrowing_sub(right[n], borrow);
        word
    });
    (difference, borrow)
}

/// The value of columns, carried or not, modulo `q`.
pub fn to_scalar(columns: &[u64]) -> Zeroizing<Scalar> {
    let radix = Scalar::from(1 << BITS);
    let columns = columns.iter().rev();
    Zeroizing::new(columns.fold(Scalar::ZERO, |sum, &column| sum * radix + Scalar::from(column)))
}
