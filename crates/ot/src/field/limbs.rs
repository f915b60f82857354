//! Conversions between bytes, 64-bit words and 29-bit limbs. Branches depend on positions only.

use std::array;

use quorate_curve::{Field, Scalar};
use zeroize::Zeroizing;

pub const BITS: usize = 29;
pub const MASK: u32 = (1 << BITS) - 1;

#[inline(always)]
pub fn words(bytes: &[u8; 32]) -> [u64; 4] {
    let (words, _) = bytes.as_chunks();
    array::from_fn(|n| u64::from_le_bytes(words[n]))
}

/// Cuts each limb out of the 8 bytes around it.
#[inline(always)]
pub fn split<const BYTES: usize, const LIMBS: usize>(bytes: &[u8; BYTES]) -> [u32; LIMBS] {
    array::from_fn(|n| {
        let start = (n * BITS / 8).min(BYTES - 8);
        let mut window = [0; 8];
        window.copy_from_slice(&bytes[start..start + 8]);
        (u64::from_le_bytes(window) >> (n * BITS - 8 * start)) as u32 & MASK
    })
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
    let difference = array::from_fn(|n| {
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
