//! Inversion by the division steps of Bernstein and Yang (ePrint 2019/266), in constant time.
//!
//! A step keeps `f` odd and halves `g`, after adding or subtracting `f` if `g` is odd. From
//! `(modulus, a)` the steps lead to `(1, 0)` or `(-1, 0)`. The same steps modulo the prime take
//! `(0, scale)` to `(d, e)`, so `d * a = f * scale` throughout. Both fields share this code.

use super::limbs::{BITS, LIMB, place, unpack, unroll};
use super::words;
use crate::mask::Mask;

/// Limbs from 0 to 2^30, but for the last, which has the sign.
type Signed = [i64; 13];

/// Starting from `delta = 1/2`, numbers of `b` bits need at most `(45907b + 26313) / 19929` steps,
/// by Wuille's analysis. That is 878 for 381 bits, and a round has 30.
const ROUNDS: usize = 30;

/// `scale / a`, or zero for zero. Both are reduced, and `factor` is `1 / modulus` modulo 2^30.
#[inline(never)]
pub fn divide(scale: &[u64; 6], a: &[u64; 6], modulus: &[u64; 6], factor: i64) -> [u64; 6] {
    let prime = unpack(modulus);
    let (mut fg, mut de) = ([prime, unpack(a)], [[0; 13], unpack(scale)]);
    let mut floor_delta = 0;
    for _ in 0..ROUNDS {
        let matrix = steps(&mut floor_delta, fg[0][0], fg[1][0]);
        apply(&matrix, &mut fg, &prime, [0; 2]);
        // Both lie between -2p and p. Counting p more for a negative one makes them smaller than p
        // in size, and a row then gives less than 2^30 * p. Taking away up to 2^30 * p makes that
        // divisible, and the quotient lies between -2p and p again.
        let [d, e] = &de;
        let multiples = matrix.map(|[u, v]| {
            let lift = (u & sign(d[12])) + (v & sign(e[12]));
            lift - ((u * d[0] + v * e[0]).wrapping_mul(factor).wrapping_add(lift) & LIMB)
        });
        apply(&matrix, &mut de, &prime, multiples);
    }
    let mut d = [0; 6];
    unroll!(k < 13 => {
        place(&mut d, de[0][k], k * BITS);
    });
    let lift = |d: [u64; 6]| words::add_if(&d, d[5] >> 63, modulus);
    let d = lift(d);
    let is_minus_one = Mask::from_bit(fg[0][12].cast_unsigned() >> 63);
    // Either 0 - d or d - 0. Subtracting from a literal zero would compile to a `select`.
    lift(words::sub(&is_minus_one.select(&[0; 6], &d), &is_minus_one.select(&d, &[0; 6])).0)
}

/// All ones for a negative number, hidden from the optimiser as in [`Mask`].
#[inline(always)]
fn sign(value: i64) -> i64 {
    std::hint::black_box(value >> 63)
}

/// The matrix of 30 steps, times 2^30, from the lowest limbs of `f` and `g`. The sizes of a row's
/// entries add up to at most 2^30, so a row fits one word, as `u + v * 2^32`.
#[inline(always)]
fn steps(floor_delta: &mut i64, mut f: i64, mut g: i64) -> [[i64; 2]; 2] {
    // Were these known, the optimiser would see the masks below as conditions, and might branch.
    let [one, top] = std::hint::black_box([1, 63]);
    let (mut f_row, mut g_row) = (1_i64, 1_i64 << 32);
    for _ in 0..BITS {
        let (odd, positive) = (-(g & one), !*floor_delta >> top);
        let swap = odd & positive;
        g += ((f ^ positive) - positive) & odd;
        g_row += ((f_row ^ positive) - positive) & odd;
        f += g & swap;
        f_row += g_row & swap;
        // Delta becomes 1 - delta at a swap, and 1 + delta otherwise.
        *floor_delta = (*floor_delta ^ swap) + 1;
        g >>= 1;
        f_row <<= 1;
    }
    [f_row, g_row].map(|row| [row << 32 >> 32, (row + (1 << 31)) >> 32])
}

/// Replaces each of a pair by its row times the pair, plus a multiple of the prime, over 2^30.
///
/// A multiple is at most 2^31 in size, so a column is at most 2^60 + 2^61 and a carry.
#[inline(always)]
fn apply(matrix: &[[i64; 2]; 2], pair: &mut [Signed; 2], prime: &Signed, multiples: [i64; 2]) {
    let mut carries = [0; 2];
    for k in 0..13 {
        let (x, y) = (pair[0][k], pair[1][k]);
        for row in 0..2 {
            let [u, v] = matrix[row];
            let column = carries[row] + u * x + v * y + multiples[row] * prime[k];
            if k > 0 {
                pair[row][k - 1] = column & LIMB;
            }
            carries[row] = column >> BITS;
        }
    }
    [pair[0][12], pair[1][12]] = carries;
}
