//! Integers as little-endian 64-bit words, which is how blst lays them out in memory.
//!
//! Carries come from top bits and not from comparisons: the compiler turns those into `select`,
//! which a WebAssembly engine may run as a branch.

use crate::mask::Mask;

/// The wrapped sum and its carry.
#[inline(always)]
pub fn add<const W: usize>(a: &[u64; W], b: &[u64; W]) -> ([u64; W], u64) {
    let (mut sum, mut carry) = ([0; W], 0);
    for i in 0..W {
        sum[i] = a[i].wrapping_add(b[i]).wrapping_add(carry);
        carry = ((a[i] & b[i]) | ((a[i] | b[i]) & !sum[i])) >> 63;
    }
    (sum, carry)
}

/// The wrapped difference and its borrow.
#[inline(always)]
pub fn sub<const W: usize>(a: &[u64; W], b: &[u64; W]) -> ([u64; W], u64) {
    let (mut difference, mut borrow) = ([0; W], 0);
    for i in 0..W {
        difference[i] = a[i].wrapping_sub(b[i]).wrapping_sub(borrow);
        borrow = ((difference[i] & b[i]) | ((difference[i] | b[i]) & !a[i])) >> 63;
    }
    (difference, borrow)
}

/// Twice the value, without its top bit.
#[inline(always)]
pub fn double<const W: usize>(a: &[u64; W]) -> [u64; W] {
    let (mut twice, mut carry) = ([0; W], 0);
    for i in 0..W {
        twice[i] = (a[i] << 1) | carry;
        carry = a[i] >> 63;
    }
    twice
}

/// Subtracts the modulus from `a`, which has `carry` above its last word, unless it is too small.
#[inline(always)]
pub fn subtract_once<const W: usize>(a: &[u64; W], carry: u64, modulus: &[u64; W]) -> [u64; W] {
    let (difference, borrow) = sub(a, modulus);
    Mask::from_bit(borrow & !carry).select(a, &difference)
}

/// Adds the modulus to `a`, which is in two's complement, if `negative` is 1.
#[inline(always)]
pub fn add_if<const W: usize>(a: &[u64; W], negative: u64, modulus: &[u64; W]) -> [u64; W] {
    add(a, &Mask::from_bit(negative).select(modulus, &[0; W])).0
}
