//! Conversions between bytes, 64-bit words and limbs. Branches depend on positions only.

#![allow(clippy::unnecessary_cast, reason = "a `Sum` is a `u64` for short limbs only")]

use std::array;

use quorate_curve::{Field, Scalar};
use zeroize::Zeroizing;

use super::{BITS, Limb, Sum};

pub const MASK: Limb = (1 << BITS) - 1;

/// The limbs of a constant times `2^shift`.
pub const fn shifted<const LIMBS: usize>(words: &[u64; 4], shift: usize) -> [Limb; LIMBS] {
    let (mut limbs, mut bit) = ([0; LIMBS], 0);
    while bit < 256 {
        let value = (words[bit / 64] >> (bit % 64) & 1) as Limb;
        limbs[(bit + shift) / BITS] |= value << ((bit + shift) % BITS);
        bit += 1;
    }
    limbs
}

#[inline(always)]
pub fn words(bytes: &[u8; 32]) -> [u64; 4] {
    let (words, _) = bytes.as_chunks();
    array::from_fn(|n| u64::from_le_bytes(words[n]))
}

/// Cuts each limb out of the 8 bytes around it.
#[inline(always)]
pub fn split<const BYTES: usize, const LIMBS: usize>(bytes: &[u8; BYTES]) -> [Limb; LIMBS] {
    array::from_fn(|n| {
        let start = (n * BITS / 8).min(BYTES - 8);
        let mut window = [0; 8];
        window.copy_from_slice(&bytes[start..start + 8]);
        (u64::from_le_bytes(window) >> (n * BITS - 8 * start)) as Limb & MASK
    })
}

/// Joins the carried limbs of a number below 2^256.
#[inline(always)]
pub fn pack(limbs: &[Sum]) -> [u64; 4] {
    let mut words = [0; 4];
    for (n, limb) in limbs.iter().map(|&limb| limb as u64).enumerate() {
        let (word, shift) = (n * BITS / 64, n * BITS % 64);
        words[word] |= limb << shift;
        if shift + BITS > 64 && word + 1 < words.len() {
            words[word + 1] |= limb >> (64 - shift);
        }
    }
    words
}

/// Leaves every column but the last below `2^BITS`.
#[inline(always)]
pub fn carry(columns: &mut [Sum]) {
    for n in 1..columns.len() {
        columns[n] += columns[n - 1] >> BITS;
        columns[n - 1] &= Sum::from(MASK);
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

/// The value of columns, carried or not, modulo `q`. What they carry to the last must fit 64 bits.
pub fn to_scalar(columns: &mut [Sum]) -> Zeroizing<Scalar> {
    carry(columns);
    let radix = Scalar::from(1 << BITS);
    let columns = columns.iter().rev();
    Zeroizing::new(
        columns.fold(Scalar::ZERO, |sum, &column| sum * radix + Scalar::from(column as u64)),
    )
}
