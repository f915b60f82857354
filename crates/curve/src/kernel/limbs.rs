//! Products and Montgomery reduction on 30-bit limbs.
//!
//! WebAssembly has neither a carry flag nor the high half of a product. With signed 30-bit limbs a
//! whole column of a product and of its reduction fits one 64-bit accumulator, so carries are
//! handled once per column. `W` counts the words of an operand and `L` its limbs, at most 13.

pub const BITS: usize = 30;
pub const LIMB: i64 = (1 << BITS) - 1;

/// A double-length integer: the sum of `column[k] * 2^(30k)`. Nothing has been carried, so products
/// are added and subtracted column by column before a single reduction.
pub type Wide<const L: usize> = [[i64; L]; 2];

/// Repeats the body for each index below `$count`, at most 26. The compiler does not unroll the
/// outer loops by itself, and the speed depends on every index being a constant.
macro_rules! unroll {
    ($index:ident < $count:expr => $body:block) => {
        unroll!($index, $count, $body,
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($index:ident, $count:expr, $body:block, $($value:literal)*) => {$(
        let $index: usize = $value;
        if $index < $count $body
    )*};
}
pub(super) use unroll;

/// The 64 bits from `position` upwards, of which only the low `count` are sure to be right.
#[inline(always)]
const fn bits_at<const W: usize>(words: &[u64; W], position: usize, count: usize) -> i64 {
    let (word, shift) = (position / 64, position % 64);
    let mut bits = words[word] >> shift;
    if shift + count > 64 && word + 1 < W {
        bits |= words[word + 1] << (64 - shift);
    }
    bits.cast_signed()
}

/// Cuts words into limbs from 0 to 2^30. The top limb is below 2^24.
#[inline(always)]
pub const fn unpack<const W: usize, const L: usize>(words: &[u64; W]) -> [i64; L] {
    let mut limbs = [0; L];
    unroll!(i < L => {
        limbs[i] = bits_at(words, i * BITS, BITS) & LIMB;
    });
    limbs
}

/// Cuts words into limbs from -2^29 to 2^29, by Booth's recoding: the top bit of each limb counts
/// as negative, and once more as the lowest bit of the next. The top limb is at most 2^24.
#[inline(always)]
pub const fn centre<const W: usize, const L: usize>(words: &[u64; W]) -> [i64; L] {
    let mut limbs = [0; L];
    unroll!(i < L => {
        limbs[i] = match (i * BITS).checked_sub(1) {
            None => bits_at(words, 0, BITS) << (64 - BITS) >> (64 - BITS),
            Some(below) => ((bits_at(words, below, BITS + 1) << (63 - BITS) >> (63 - BITS)) + 1) >> 1,
        };
    });
    limbs
}

/// The columns of a product, modulo 2^64. Only what reaches [`montgomery`] has to fit.
#[inline(always)]
pub fn product<const L: usize>(a: &[i64; L], b: &[i64; L]) -> Wide<L> {
    let mut wide = [[0; L]; 2];
    unroll!(k < 2 * L => {
        let mut column = 0_i64;
        for i in (k + 1).saturating_sub(L)..L.min(k + 1) {
            column = column.wrapping_add(a[i] * b[k - i]);
        }
        wide[k / L][k % L] = column;
    });
    wide
}

/// The same columns for the square of centred limbs.
#[inline(always)]
pub fn square<const L: usize>(a: &[i64; L]) -> Wide<L> {
    let mut wide = [[0; L]; 2];
    unroll!(k < 2 * L => {
        let mut column = 0;
        for i in (k + 1).saturating_sub(L)..k.div_ceil(2) {
            column += a[i] * a[k - i];
        }
        column *= 2;
        if k.is_multiple_of(2) {
            column += a[k / 2] * a[k / 2];
        }
        wide[k / L][k % L] = column;
    });
    wide
}

/// `(wide - q * modulus) / R` in two's complement, and 1 if that is negative. Here `R = 2^(64W)`,
/// and `0 <= q < R` makes the division exact.
///
/// For `0 <= wide < modulus * R` the result is smaller in size than the modulus. `modulus` is
/// centred, and `factor` is its inverse modulo 2^30.
///
/// A column of `wide` may be up to 6.25 * 2^60 in size. The positive limbs of either modulus add up
/// to less than 1.7 * 2^30, as do the negative ones, so `q` moves a column by less than 1.7 * 2^60.
/// With a carry of at most 2^33 that stays within an `i64`.
#[inline(always)]
pub fn montgomery<const W: usize, const L: usize>(
    wide: &Wide<L>,
    modulus: &[i64; L],
    factor: i64,
) -> ([u64; W], u64) {
    // R is no whole number of limbs, so the last limb of q is short.
    let last_bits = 64 * W - BITS * (L - 1);
    let mut q = [0; L];
    let mut words = [0; W];
    let mut carry = 0;
    unroll!(k < 2 * L => {
        let mut column = wide[k / L][k % L];
        for i in (k + 1).saturating_sub(L)..L.min(k) {
            column += q[i] * -modulus[k - i];
        }
        column += carry;
        if k < L {
            let mask = if k == L - 1 { (1 << last_bits) - 1 } else { LIMB };
            q[k] = column.wrapping_mul(factor) & mask;
            column += q[k] * -modulus[0];
        }
        if k == L - 1 {
            words[0] = (column & LIMB).cast_unsigned() >> last_bits;
        } else if k >= L {
            place(&mut words, column & LIMB, k * BITS - 64 * W);
        }
        carry = column >> BITS;
    });
    (words, carry.cast_unsigned() >> 63)
}

/// Writes a limb at a bit position, dropping what lies past the last word.
#[inline(always)]
pub fn place<const W: usize>(words: &mut [u64; W], limb: i64, position: usize) {
    let (limb, word, shift) = (limb.cast_unsigned(), position / 64, position % 64);
    if word < W {
        words[word] |= limb << shift;
    }
    if shift + BITS > 64 && word + 1 < W {
        words[word + 1] |= limb >> (64 - shift);
    }
}
