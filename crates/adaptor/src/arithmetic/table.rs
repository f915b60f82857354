//! Multiplication of a fixed point with no doublings: one addition per window of the scalar.

use std::array;

use group::{CurveAffine, Group};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Affine, Curve, Point, Scalar, encode_scalar, to_affine_all};

const WINDOW_BITS: usize = 6;
/// The windows cover one bit more than a scalar has, for the last carry.
const WINDOWS: usize = 257_usize.div_ceil(WINDOW_BITS);
/// Digits are signed, so a row needs only half of a window's values.
const ROW_LENGTH: usize = 1 << (WINDOW_BITS - 1);

/// Multiples of a point P, about 120 kB of them: row i holds d 2^(6i) P for d from 1 to 32.
pub struct Table<C: Curve> {
    rows: Vec<Vec<Affine<C>>>,
}

impl<C: Curve> Table<C> {
    /// Builds the table of `point`, which takes as long as 6 to 15 multiplications without it.
    pub fn new(point: &Point<C>) -> Self {
        let mut unit = *point;
        let mut row = Vec::with_capacity(ROW_LENGTH);
        let rows = (0..WINDOWS).map(|_| {
            row.clear();
            row.push(unit);
            for digit in 2..=ROW_LENGTH {
                let is_even = digit % 2 == 0;
                row.push(if is_even { row[digit / 2 - 1].double() } else { row[digit - 2] + unit });
            }
            unit = row[ROW_LENGTH - 1].double();
            to_affine_all::<C>(&row)
        });
        Self { rows: rows.collect() }
    }

    /// The table of the curve's generator, built on first use.
    pub fn generator() -> &'static Self {
        C::generator_cell().get_or_init(|| Self::new(&Point::<C>::generator()))
    }

    /// Reads every entry and adds once per row, whatever the scalar is.
    pub(super) fn mul_secret(&self, scalar: &Scalar<C>) -> Point<C> {
        let digits = Zeroizing::new(signed_digits::<C>(scalar));
        let mut product = Point::<C>::identity();
        for (row, digit) in self.rows.iter().zip(digits.iter()) {
            let sign = digit >> 7;
            let magnitude = ((digit ^ sign) - sign).cast_unsigned();
            let mut term = Affine::<C>::identity();
            for (entry, multiple) in row.iter().zip(1_u8..) {
                term.conditional_assign(entry, multiple.ct_eq(&magnitude));
            }
            term.conditional_assign(&-term, Choice::from(sign.cast_unsigned() & 1));
            product += &term;
        }
        product
    }

    /// Adds the product with a public scalar to `sum`.
    pub(super) fn add_public(&self, sum: &mut Point<C>, scalar: &Scalar<C>) {
        for (row, digit) in self.rows.iter().zip(signed_digits::<C>(scalar)) {
            if let Some(index) = usize::from(digit.unsigned_abs()).checked_sub(1) {
                *sum += &if digit < 0 { -row[index] } else { row[index] };
            }
        }
    }
}

/// The scalar in base 64 with digits from -32 to 31, lowest first, found without branching on it.
fn signed_digits<C: Curve>(scalar: &Scalar<C>) -> [i8; WINDOWS] {
    let bytes = Zeroizing::new(encode_scalar::<C>(scalar));
    let byte = |index: usize| bytes.iter().nth_back(index).map_or(0, |byte| i32::from(*byte));
    let mut carry = 0;
    array::from_fn(|window| {
        let start = window * WINDOW_BITS;
        let bits = (byte(start / 8) | byte(start / 8 + 1) << 8) >> (start % 8);
        let value = (bits & ((1 << WINDOW_BITS) - 1)) + carry;
        carry = (value + ROW_LENGTH as i32) >> WINDOW_BITS;
        (value - (carry << WINDOW_BITS)) as i8
    })
}
