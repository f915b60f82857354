//! Scalars as two halves of 128 bits, and halves as odd signed digits.
//!
//! With `z` the curve's parameter and `mu = z^2`, the group order is `mu^2 - mu + 1`, and
//! multiplying a point by `mu` costs one field product (Gallant, Lambert and Vanstone).

use blstrs::Scalar;
use zeroize::{Zeroize, Zeroizing};

use crate::mask::Mask;

const MU: u128 = 0xac45_a401_0001_a402_0000_0001_0000_0000;
const HALF_BITS: usize = 128;

/// The remainder and the quotient of a scalar by `mu`, both below `mu`. Constant time.
fn split(scalar: &Scalar) -> [u128; 2] {
    // mu is a multiple of 2^32. Dividing without that factor keeps the remainder within 97 bits.
    const DIVISOR: i128 = (MU >> 32).cast_signed();
    let bytes = Zeroizing::new(scalar.to_bytes_le());
    let [low, high] = [0, 1].map(|half| u128::from_le_bytes(bytes.as_chunks().0[half]));
    let mut remainder = (high >> 32).cast_signed();
    // The dividend's bits leave at the top as the quotient's enter at the bottom.
    let mut bits = (high << 96) | (low >> 32);
    for _ in 0..HALF_BITS {
        remainder = ((remainder << 1) | (bits >> 127).cast_signed()) - DIVISOR;
        let negative = (remainder.cast_unsigned() >> 127) as u64;
        remainder += Mask::from_bit(negative).keep(DIVISOR);
        bits = (bits << 1) | u128::from(negative ^ 1);
    }
    [(remainder.cast_unsigned() << 32) | (low & 0xffff_ffff), bits]
}

/// The odd number `2 * index + 1`, or its negative.
#[derive(Clone, Copy)]
pub struct Digit {
    pub index: usize,
    /// 1 or 0.
    pub negative: u64,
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

    /// The digit of one half at such a position, below `2^width` in size. Constant time.
    ///
    /// Over n bits, `2a + 1` is the sum of `(2 * bit - 1) * 2^i` over the bits of `a + 2^(n-1)`,
    /// which are those of `a` with the sign bit flipped.
    pub fn digit(&self, half: usize, position: usize, width: usize) -> Digit {
        let flip = u64::from(position + width >= HALF_BITS) << (width - 1);
        let window = (self.0[half] >> position) as u64 ^ flip;
        let negative = !(window >> (width - 1)) & 1;
        let index = (window ^ negative.wrapping_neg()) & ((1 << (width - 1)) - 1);
        Digit { index: index as usize, negative }
    }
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
