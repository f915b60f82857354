//! Arithmetic modulo q = 2^16 + 1, with no branch, division or 64-bit product, so that loops over
//! it vectorise. Since 2^16 = -1, a value is congruent to its low half minus its high half.

use crate::Q;

/// A congruent value in [-2^15, 2^16 + 2^15].
#[inline(always)]
const fn fold(x: i32) -> i32 {
    (x & 0xffff) - (x >> 16)
}

/// For |x| <= 2^28, a congruent value of size at most 2^15 + 2^12: two of these multiply in an i32.
#[inline(always)]
const fn shrink(x: i32) -> i32 {
    x as i16 as i32 - ((x + 0x8000) >> 16)
}

/// The representative in [0, q).
#[inline(always)]
pub(crate) const fn reduce(x: i32) -> i32 {
    let at_least_minus_one = fold(fold(x));
    at_least_minus_one + ((at_least_minus_one >> 31) & Q)
}

/// The representative in [-(q - 1) / 2, (q - 1) / 2].
#[inline(always)]
pub(crate) const fn centre(x: i32) -> i32 {
    let x = reduce(x);
    x - (((Q / 2 - x) >> 31) & Q)
}

/// The product of |x| <= 2^28 and a centred constant. Its size is below 2^17.
#[inline(always)]
pub(crate) const fn scale(x: i32, centred: i32) -> i32 {
    fold(shrink(x) * centred)
}

/// The product of two values of size at most 2^28. Its size is below 2^17.
#[inline(always)]
pub(crate) const fn multiply(x: i32, y: i32) -> i32 {
    scale(x, shrink(y))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BOUND: i32 = 1 << 28;

    #[test]
    fn representatives_are_exact() {
        for x in (-3 * Q..3 * Q).chain([i32::MIN, i32::MAX]) {
            assert_eq!(reduce(x), x.rem_euclid(Q));
            assert_eq!(centre(x).rem_euclid(Q), x.rem_euclid(Q));
            assert!(centre(x).abs() <= Q / 2);
        }
    }

    fn operand() -> impl Strategy<Value = i32> {
        let extremes = vec![BOUND, -BOUND, BOUND - 0x8000, 0x7fff - BOUND, 0x8000, -0x8000];
        prop_oneof![-BOUND..=BOUND, prop::sample::select(extremes)]
    }

    proptest! {
        #![proptest_config(quorate_testing::seeded(2000))]

        #[test]
        fn products_are_congruent_and_small(x in operand(), y in operand()) {
            let product = multiply(x, y);
            prop_assert!(product.abs() < 1 << 17);
            prop_assert_eq!((i64::from(x) * i64::from(y) - i64::from(product)) % i64::from(Q), 0);
        }
    }
}
