//! Products and Montgomery reduction on 30-bit limbs.
//!
//! WebAssembly has neither a carry flag nor the high half of a product. With 30-bit limbs a whole
//! column of products fits one 64-bit accumulator, so carries are handled once per column.
//! `W` counts the words of an operand and `L` its limbs, at most 13.

const BITS: usize = 30;
const LIMB: u64 = (1 << BITS) - 1;

/// A double-length integer: the sum of `limb[k] * 2^(30k)`. Limbs may be negative or too long, so
/// products are added and subtracted limb by limb before a single reduction.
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

/// Cuts words into limbs.
#[inline(always)]
pub const fn unpack<const W: usize, const L: usize>(words: &[u64; W]) -> [u64; L] {
    let mut limbs = [0; L];
    unroll!(i < L => {
        let (word, shift) = (i * BITS / 64, i * BITS % 64);
        let mut limb = words[word] >> shift;
        if shift + BITS > 64 && word + 1 < W {
            limb |= words[word + 1] << (64 - shift);
        }
        limbs[i] = limb & LIMB;
    });
    limbs
}

/// The full product of any two integers.
///
/// A column is at most 13 products below 2^60 and a carry below 2^34, so it stays below 2^64.
#[inline(always)]
pub fn product<const W: usize, const L: usize>(a: &[u64; W], b: &[u64; W]) -> Wide<L> {
    let (a, b) = (unpack::<W, L>(a), unpack::<W, L>(b));
    let mut wide = [[0; L]; 2];
    let mut column = 0;
    unroll!(k < 2 * L => {
        column >>= BITS;
        for i in (k + 1).saturating_sub(L)..L.min(k + 1) {
            column += a[i] * b[k - i];
        }
        wide[k / L][k % L] = (column & LIMB).cast_signed();
    });
    wide
}

/// The full square of any integer. Its columns have the same values as those of [`product`].
#[inline(always)]
pub fn square<const W: usize, const L: usize>(a: &[u64; W]) -> Wide<L> {
    let a = unpack::<W, L>(a);
    let mut wide = [[0; L]; 2];
    let mut column = 0;
    unroll!(k < 2 * L => {
        column >>= BITS;
        let mut mixed = 0;
        for i in (k + 1).saturating_sub(L)..k.div_ceil(2) {
            mixed += a[i] * a[k - i];
        }
        column += 2 * mixed;
        if k.is_multiple_of(2) {
            column += a[k / 2] * a[k / 2];
        }
        wide[k / L][k % L] = (column & LIMB).cast_signed();
    });
    wide
}

/// `(wide + q * modulus) / R`, where `R = 2^(64W)` and `q < R` makes the division exact.
///
/// For `0 <= wide < modulus * R` the result is below twice the modulus. `factor` is
/// `-1 / modulus` modulo 2^30. The limbs of either modulus add up to less than 7 * 2^30, so a column
/// is less than 7 * 2^60, plus a carry below 2^33, plus a limb of `wide`. That fits an `i64`
/// for limbs of `wide` up to 2^59 in size.
#[inline(always)]
pub fn montgomery<const W: usize, const L: usize>(
    wide: &Wide<L>,
    modulus: &[u64; L],
    factor: u64,
) -> [u64; W] {
    // R is no whole number of limbs, so the last limb of q is short.
    let last_bits = 64 * W - BITS * (L - 1);
    let mut q = [0; L];
    let mut words = [0; W];
    let mut column = 0;
    unroll!(k < 2 * L => {
        column >>= BITS;
        column += wide[k / L][k % L];
        for i in (k + 1).saturating_sub(L)..L.min(k) {
            column += (q[i] * modulus[k - i]).cast_signed();
        }
        if k < L {
            let mask = if k == L - 1 { (1 << last_bits) - 1 } else { LIMB };
            q[k] = column.cast_unsigned().wrapping_mul(factor) & mask;
            column += (q[k] * modulus[0]).cast_signed();
        }
        let limb = column.cast_unsigned() & LIMB;
        if k == L - 1 {
            words[0] = limb >> last_bits;
        } else if k >= L {
            place(&mut words, limb, k * BITS - 64 * W);
        }
    });
    words
}

/// Writes a limb at a bit position, dropping what lies past the last word.
#[inline(always)]
fn place<const W: usize>(words: &mut [u64; W], limb: u64, position: usize) {
    let (word, shift) = (position / 64, position % 64);
    if word < W {
        words[word] |= limb << shift;
    }
    if shift + BITS > 64 && word + 1 < W {
        words[word + 1] |= limb >> (64 - shift);
    }
}
