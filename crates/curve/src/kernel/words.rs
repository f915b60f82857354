//! Integers as little-endian 64-bit words, which is how blst lays them out in memory.

use crate::mask::Mask;

/// The wrapped sum and its carry.
#[inline(always)]
pub fn add<const W: usize>(a: &[u64; W], b: &[u64; W]) -> ([u64; W], u64) {
    let (mut sum, mut carry) = ([0; W], 0);
    for i in 0..W {
        let partial = a[i].wrapping_add(b[i]);
        sum[i] = partial.wrapping_add(carry);
        carry = u64::from(partial < a[i]) | u64::from(sum[i] < partial);
    }
    (sum, carry)
}

/// The wrapped difference and its borrow.
#[inline(always)]
pub fn sub<const W: usize>(a: &[u64; W], b: &[u64; W]) -> ([u64; W], u64) {
    let (mut difference, mut borrow) = ([0; W], 0);
    for i in 0..W {
        let partial = a[i].wrapping_sub(b[i]);
        difference[i] = partial.wrapping_sub(borrow);
        borrow = u64::from(a[i] < b[i]) | u64::from(partial < borrow);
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
///
/// No word of either modulus is all ones, so a borrow can be added to it without overflow.
#[inline(always)]
pub fn subtract_once<const W: usize>(a: &[u64; W], carry: u64, modulus: &[u64; W]) -> [u64; W] {
    let (mut difference, mut borrow) = ([0; W], 0);
    for i in 0..W {
        let subtrahend = modulus[i] + borrow;
        difference[i] = a[i].wrapping_sub(subtrahend);
        borrow = u64::from(a[i] < subtrahend);
    }
    Mask::from_bit(borrow & !carry).select(a, &difference)
}

/// `a + modulus`, wrapped, if the mask is set, and otherwise `a`. The same words cannot overflow.
#[inline(always)]
pub fn add_if<const W: usize>(mask: Mask, a: &[u64; W], modulus: &[u64; W]) -> [u64; W] {
    let masked = mask.select(modulus, &[0; W]);
    let (mut sum, mut carry) = ([0; W], 0);
    for i in 0..W {
        sum[i] = a[i].wrapping_add(masked[i] + carry);
        carry = u64::from(sum[i] < a[i]);
    }
    sum
}
