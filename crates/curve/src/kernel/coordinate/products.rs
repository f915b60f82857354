//! Montgomery products with the vector unit and the integer unit at work together.
//!
//! Vector instructions make the columns of a product, two limb products at a time, while integer
//! instructions reduce the columns that are done. Two products that share a reduction thus cost
//! little more than one. A column of one product is at most 12 * (2^29 + 1)^2 in size.

use std::arch::wasm32::*;
use std::hint::black_box;

use super::{Fp, HALF_LIMB};
use crate::kernel::limbs::{BITS, LIMB, unroll};
use crate::kernel::prime::{P, Prime};

/// The sum of `column[k] * 2^(30k)`, with nothing carried.
type Columns = [i64; 26];

/// `(1 - FACTOR * p) / 2^30` in centred limbs. It is the inverse of 2^30, and below `p / 2^12` in size.
const SHIFT: [i64; 13] = {
    let mut limbs = [0; 13];
    let mut carry = (1 - P::FACTOR * P::LIMBS[0]) >> BITS;
    unroll!(k < 12 => {
        let column = carry - P::FACTOR * P::LIMBS[k + 1];
        limbs[k] = centred(column);
        carry = (column - limbs[k]) >> BITS;
    });
    limbs[12] = carry;
    limbs
};

// With plain limbs, `SHIFT` moves a column by less than 1.5 * 2^60.
const _: () = {
    let (mut positive, mut negative) = (0, 0);
    unroll!(k < 13 => {
        *(if SHIFT[k] > 0 { &mut positive } else { &mut negative }) += SHIFT[k].abs();
    });
    assert!(positive < 3 << 29 && negative < 3 << 29);
};

/// The residue modulo 2^30 that lies from -2^29 to 2^29.
#[inline(always)]
pub const fn centred(column: i64) -> i64 {
    column << (64 - BITS) >> (64 - BITS)
}

/// The two lanes take neighbouring columns.
#[inline(never)]
pub fn product(a: &Fp, b: &Fp) -> Fp {
    let (a, b) = (side_by_side(a, a), neighbours(b));
    let mut columns = [0; 26];
    unroll!(pair < 13 => {
        let odd = 2 * pair + 1;
        let mut sum = i64x2_splat(0);
        for i in odd.saturating_sub(13)..13.min(odd + 1) {
            sum = multiply_add(sum, a[i], b[odd - i]);
        }
        [columns[odd], columns[odd - 1]] = lanes(sum);
    });
    reduce(&columns)
}

/// The same, with each product of different limbs made once and doubled.
#[inline(never)]
pub fn square(a: &Fp) -> Fp {
    let twice = &Fp { low: a.low.map(|limbs| i32x4_add(limbs, limbs)), top: 2 * a.top };
    let (doubled, middle, b) = (side_by_side(twice, twice), side_by_side(twice, a), neighbours(a));
    let mut columns = [0; 26];
    unroll!(pair < 13 => {
        let odd = 2 * pair + 1;
        let mut sum = i64x2_extmul_low_i32x4(middle[pair], b[pair + 1]);
        for i in odd.saturating_sub(13)..pair {
            sum = multiply_add(sum, doubled[i], b[odd - i]);
        }
        [columns[odd], columns[odd - 1]] = lanes(sum);
    });
    reduce(&columns)
}

/// `ab + cd`, with one product in each lane.
#[inline(never)]
pub fn sum_of_products(a: &Fp, b: &Fp, c: &Fp, d: &Fp) -> Fp {
    let (left, right) = (side_by_side(a, c), side_by_side(b, d));
    let mut columns = [0; 26];
    unroll!(k < 25 => {
        let mut sum = i64x2_splat(0);
        for i in k.saturating_sub(12)..13.min(k + 1) {
            sum = multiply_add(sum, left[i], right[k - i]);
        }
        let [first, second] = lanes(sum);
        columns[k] = first + second;
    });
    reduce(&columns)
}

/// `columns / 2^390` modulo `p`, for the columns of one or two products.
///
/// Each of twelve steps takes the lowest limb away, and adds it times [`SHIFT`] one column up. That
/// needs no quotient, for which the next step would have to wait. The last step is Montgomery's,
/// with a centred quotient. It leaves less than `0.51p`: `p / 2` from the quotient, `p / 2^11` from
/// the other steps, and `p / 2^9` from the products.
///
/// In units of 2^60 a column has at most 6.01 from the products, 1.5 from `SHIFT` and 0.25 from the
/// quotient. With a carry of at most 2^33 that stays within an `i64`.
#[inline(always)]
fn reduce(columns: &Columns) -> Fp {
    let (mut taken, mut result) = ([0; 12], [0; 13]);
    let (mut quotient, mut carry) = (0, 0);
    unroll!(k < 25 => {
        let mut column = columns[k];
        for i in k.saturating_sub(13)..12.min(k) {
            column += taken[i] * SHIFT[k - i - 1];
        }
        if let Some(limb @ 1..) = k.checked_sub(12) {
            // Half a limb more here, and less at the end, centres the result.
            column += quotient * -P::LIMBS[limb] + i64::from(HALF_LIMB);
        }
        column += carry;
        if let Some(limb) = taken.get_mut(k) {
            *limb = column & LIMB;
        } else if let Some(below) = k.checked_sub(13) {
            result[below] = column;
        } else {
            quotient = centred(column.wrapping_mul(P::FACTOR));
            column += quotient * -P::LIMBS[0];
        }
        carry = column >> BITS;
    });
    result[12] = carry;
    let Fp { low, top } = Fp::from_limbs(&result);
    let centre = |limbs| i32x4_sub(v128_and(limbs, i32x4_splat(LIMB as _)), i32x4_splat(HALF_LIMB));
    Fp { low: low.map(centre), top }
}

#[inline(always)]
fn multiply_add(sum: v128, a: v128, b: v128) -> v128 {
    i64x2_add(sum, i64x2_extmul_low_i32x4(a, b))
}

#[inline(always)]
fn lanes(pair: v128) -> [i64; 2] {
    [i64x2_extract_lane::<0>(pair), i64x2_extract_lane::<1>(pair)]
}

/// Limbs `i` and `i - 1`, with zeros beyond the ends. In the other order, the compiler would mix the
/// halves of vectors, and for that emit products of 64-bit lanes, which x86 has to emulate.
#[inline(always)]
fn neighbours(a: &Fp) -> [v128; 14] {
    let [x, y, z] = a.low;
    let padded = [i32x4_splat(0), x, y, z, i32x4(a.top, 0, 0, 0)];
    let mut pairs = [x; 14];
    unroll!(i < 14 => {
        let (below, own) = (padded[i / 4], padded[i / 4 + 1]);
        pairs[i] = match i % 4 {
            0 => i32x4_shuffle::<4, 3, 4, 3>(below, own),
            1 => i32x4_shuffle::<1, 0, 1, 0>(own, own),
            2 => i32x4_shuffle::<2, 1, 2, 1>(own, own),
            _ => i32x4_shuffle::<3, 2, 3, 2>(own, own),
        };
    });
    pairs
}

/// Limb `i` of each.
#[inline(always)]
fn side_by_side(a: &Fp, b: &Fp) -> [v128; 13] {
    let (x, y) = (a.low, b.low);
    // Hidden for the same reason.
    let mut pairs = [i32x4(black_box(a.top), b.top, 0, 0); 13];
    for (i, four) in pairs.as_chunks_mut().0.iter_mut().enumerate() {
        let low = i32x4_shuffle::<0, 4, 1, 5>(x[i], y[i]);
        let high = i32x4_shuffle::<2, 6, 3, 7>(x[i], y[i]);
        *four = [low, i64x2_shuffle::<1, 1>(low, low), high, i64x2_shuffle::<1, 1>(high, high)];
    }
    pairs
}
