//! Scalars as two halves of 128 bits, and halves as odd signed digits.
//!
//! With `z` the curve's parameter and `mu = z^2`, the group order is `mu^2 - mu + 1`, and
//! multiplying a point by `mu` costs one field product (Gallant, Lambert and Vanstone).

use blstrs::Scalar;
use zeroize::{Zeroize, Zeroizing};

use crate::mask::Mask;
use crate::pairing::Z;

const MU: u128 = 0xac45_a401_0001_a402_0000_0001_0000_0000;
const HALF_BITS: usize = 128;

/// The remainder and the quotient of a scalar by `mu`, both below `mu`. Constant time.
fn split(scalar: &Scalar) -> [u128; 2] {
    // mu is a multiple of 2^32. Dividing without that factor keeps the remainder within 97 bits.
    let bytes = Zeroizing::new(scalar.to_bytes_le());
    let [low, high] = [0, 1].map(|half| u128::from_le_bytes(bytes.as_chunks().0[half]));
    let (remainder, quotient) = divide(high >> 32, (high << 96) | (low >> 32), HALF_BITS, MU >> 32);
    [(remainder << 32) | (low & 0xffff_ffff), quotient]
}

/// The remainder and quotient of `head`, which is below the divisor, followed by the top `count`
/// of `bits`. The other bits are zero. Constant time.
#[inline(always)]
fn divide(head: u128, mut bits: u128, count: usize, divisor: u128) -> (u128, u128) {
    let (mut remainder, divisor) = (head.cast_signed(), divisor.cast_signed());
    // The dividend's bits leave at the top as the quotient's enter at the bottom.
    for _ in 0..count {
        remainder = ((remainder << 1) | (bits >> 127).cast_signed()) - divisor;
        let negative = (remainder.cast_unsigned() >> 127) as u64;
        remainder += Mask::from_bit(negative).keep(divisor);
        bits = (bits << 1) | u128::from(negative ^ 1);
    }
    (remainder.cast_unsigned(), bits)
}

/// The odd number `2 * index + 1`, or its negative.
#[derive(Clone, Copy)]
pub struct Digit {
    pub index: usize,
    /// 1 or 0.
    pub negative: u64,
}

impl Digit {
    /// A digit of `2a + 1`, which is below `2^bits` in size, at a multiple of `width`. The digit is
    /// below `2^width` in size. Constant time.
    ///
    /// Over n bits, `2a + 1` is the sum of `(2 * bit - 1) * 2^i` over the bits of `a + 2^(n-1)`,
    /// which are those of `a` with the sign bit flipped.
    pub fn of_odd(a: i128, bits: usize, position: usize, width: usize) -> Self {
        let flip = u64::from(position + width >= bits) << (width - 1);
        let window = (a >> position) as u64 ^ flip;
        let negative = !(window >> (width - 1)) & 1;
        let index = (window ^ negative.wrapping_neg()) & ((1 << (width - 1)) - 1);
        Self { index: index as usize, negative }
    }
}

/// A secret scalar as `(2a + 1) + (2b + 1) * mu`. Odd halves have expansions without zero digits,
/// so every scalar takes the same steps.
#[derive(Zeroize)]
pub struct OddHalves([i128; 2]);

impl OddHalves {
    /// Splits in constant time.
    pub fn new(scalar: &Scalar) -> Self {
        const HALF_MU: i128 = (MU / 2).cast_signed();
        // Subtracting (1, mu - 1) or (mu, -1) from the halves keeps the scalar. The first mends an
        // even low half, then the second an even high half. Both end up at most mu + 1 in size.
        let [low, high] = split(scalar);
        let low_even = Mask::from_bit(!low as u64 & 1);
        let high = high + low_even.keep(1).cast_unsigned();
        let high_even = Mask::from_bit(!high as u64 & 1);
        Self([
            (low >> 1).cast_signed() - low_even.keep(1) - high_even.keep(HALF_MU),
            (high >> 1).cast_signed() - low_even.keep(HALF_MU),
        ])
    }

    /// Whether windows of `width` bits have a digit at `position`.
    pub fn has_digit(position: usize, width: usize) -> bool {
        position < HALF_BITS && position.is_multiple_of(width)
    }

    /// The digit of one half at such a position.
    pub fn digit(&self, half: usize, position: usize, width: usize) -> Digit {
        Digit::of_odd(self.0[half], HALF_BITS, position, width)
    }
}

/// A secret scalar as four digits in base `|z|`, lowest first. Constant time.
pub fn quarters(scalar: &Scalar) -> Zeroizing<[u64; 4]> {
    let mut quarters = Zeroizing::new([0; 4]);
    for (pair, half) in quarters.as_chunks_mut().0.iter_mut().zip(&*Zeroizing::new(split(scalar))) {
        // A half is below z^2, so its high word is below |z| and its quotient fits a word.
        let (remainder, quotient) = divide(half >> 64, half << 64, 64, Z.into());
        *pair = [remainder as u64, quotient as u64];
    }
    quarters
}

/// A public scalar as `low + high * mu` or the negative of that, whichever is shorter.
pub struct ShortHalves {
    halves: [u128; 2],
    negative: bool,
}

impl ShortHalves {
    /// Splits in variable time.
    pub fn new(scalar: &Scalar) -> Self {
        let negated = -scalar;
        let negative = negated < *scalar;
        Self { halves: split(if negative { &negated } else { scalar }), negative }
    }

    /// The length of both halves together.
    pub fn bits(&self) -> u32 {
        self.halves.iter().map(|half| u128::BITS - half.leading_zeros()).sum()
    }

    /// The positions, at most 128, and digits of one half in non-adjacent form. Digits are below
    /// `2^width` in size and on average `width + 2` positions apart.
    pub fn digits(&self, half: usize, width: usize) -> impl Iterator<Item = (usize, Digit)> {
        let (mut rest, mut position) = (self.halves[half], 0);
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            position += rest.trailing_zeros() as usize;
            rest >>= rest.trailing_zeros();
            let window = rest & ((2 << width) - 1);
            let negative = window >> width == 1;
            let size = if negative { (2 << width) - window } else { window };
            rest = if negative { rest + size } else { rest - size };
            let negative = u64::from(negative != self.negative);
            Some((position, Digit { index: size as usize / 2, negative }))
        })
    }
}
