//! The kernel against blst's assembly. Overflow checks are on, so these also test the carry bounds.

use proptest::prelude::*;
use quorate_testing::seeded;

use super::limbs;
use super::prime::{P, Prime, R};
use super::words;
use crate::probe_field;

fn stock(routine: &str, a: &[u64], b: &[u64]) -> Vec<u64> {
    let bytes = |words: &[u64]| {
        std::array::from_fn(|i| words.get(i / 8).map_or(0, |word| word.to_le_bytes()[i % 8]))
    };
    let result = probe_field(routine, &bytes(a), &bytes(b)).expect("the routine exists");
    result.as_chunks().0.iter().take(a.len()).copied().map(u64::from_le_bytes).collect()
}

/// The number whose limbs are all `limb`, but for the top one, which is zero.
fn repeated<const W: usize>(limb: i64) -> [u64; W] {
    let mut words = [0; W];
    for index in 0..64 * W / limbs::BITS {
        limbs::place(&mut words, limb, index * limbs::BITS);
    }
    words
}

/// Numbers whose limbs are as large as they get: centred and positive, centred and negative, plain.
fn heaviest<const W: usize>() -> Vec<[u64; W]> {
    [(1 << 29) - 1, 1 << 29, limbs::LIMB].map(repeated).into()
}

/// Any words, with long runs of ones and zeros far more often than chance gives them.
fn full<const W: usize>() -> impl Strategy<Value = [u64; W]> {
    let word = prop_oneof![Just(0), Just(1), Just(u64::MAX), Just(u64::MAX), any::<u64>()];
    let heavy = prop::sample::select(heaviest());
    prop_oneof![prop::array::uniform(word), any::<[u64; W]>(), Just([u64::MAX; W]), heavy]
}

/// Field elements, many of them next to zero or the modulus.
fn reduced<const W: usize>(modulus: [u64; W]) -> impl Strategy<Value = [u64; W]> {
    let small = |value| std::array::from_fn(|i| if i == 0 { value } else { 0 });
    let clamp = move |mut words: [u64; W]| {
        words[W - 1] = words[W - 1].min(modulus[W - 1] - 1);
        words
    };
    prop_oneof![
        3 => full().prop_map(clamp),
        2 => any::<[u64; W]>().prop_map(move |mut words| {
            words[W - 1] %= modulus[W - 1];
            words
        }),
        1 => (0..3u64).prop_map(small),
        1 => (1..4u64).prop_map(move |gap| words::sub(&modulus, &small(gap)).0),
    ]
}

fn agrees<F: Prime<W, L>, const W: usize, const L: usize>(field: &str, a: [u64; W], b: [u64; W]) {
    let stock = |routine, a: &[u64], b: &[u64]| stock(&format!("{field}-{routine}"), a, b);
    assert_eq!(stock("add", &a, &b), F::add(&a, &b));
    assert_eq!(stock("add", &a, &a), F::double(&a));
    assert_eq!(stock("sub", &a, &b), F::sub(&a, &b));
    assert_eq!(stock("mul", &a, &b), F::mul(&a, &b));
    assert_eq!(stock("square", &a, &b), F::square(&a));
    assert_eq!(stock("invert", &a, &b), F::invert(&a));
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn base_field(a in reduced(P::MODULUS), b in reduced(P::MODULUS)) {
        agrees::<P, 6, 13>("fp", a, b);
    }

    #[test]
    fn scalar_field(a in reduced(R::MODULUS), b in reduced(R::MODULUS)) {
        agrees::<R, 4, 9>("fr", a, b);
    }

    #[test]
    fn base_field_with_an_unreduced_operand(a in reduced(P::MODULUS), b in full::<6>()) {
        prop_assert_eq!(stock("fp-add", &a, &b), P::add(&a, &b));
        prop_assert_eq!(stock("fp-mul", &a, &b), P::mul(&a, &b));
        prop_assert_eq!(P::mul(&b, &a), P::mul(&a, &b));
    }

    #[test]
    fn scalar_field_with_an_unreduced_operand(a in reduced(R::MODULUS), b in full::<4>()) {
        prop_assert_eq!(stock("fr-add", &a, &b), R::add(&a, &b));
        prop_assert_eq!(stock("fr-mul", &a, &b), R::mul(&a, &b));
        prop_assert_eq!(stock("fr-leave", &b, &b), R::leave_montgomery(&b));
    }

    #[test]
    fn squares_of_any_size_are_products(a in full::<6>()) {
        let a = limbs::centre::<6, 13>(&a);
        prop_assert_eq!(limbs::square(&a), limbs::product(&a, &a));
    }
}

#[test]
fn the_moduli_meet_what_the_bounds_assume() {
    fn check<F: Prime<W, L>, const W: usize, const L: usize>() {
        for sign in [1, -1] {
            assert!(
                F::LIMBS.iter().map(|limb| (limb * sign).max(0)).sum::<i64>() < (17 << 30) / 10
            );
        }
        assert_eq!(F::MODULUS[W - 1] >> 63, 0);
        assert_eq!((F::LIMBS[0] * F::FACTOR) & limbs::LIMB, 1);
    }
    check::<P, 6, 13>();
    check::<R, 4, 9>();
}

#[test]
fn the_heaviest_operands_meet_in_every_order() {
    for a in heaviest() {
        heaviest().into_iter().for_each(|b| agrees::<P, 6, 13>("fp", a, b));
    }
}

#[test]
fn reduction_survives_the_largest_columns_with_the_worst_quotients() {
    // A multiple of the modulus has that factor for its q. Each of these has full limbs just where
    // they push column 11, the longest, one way. Opposite amounts in columns 11 and 12 cancel.
    for sign in [1, -1] {
        let pushes = |i: usize| i < 12 && P::LIMBS[11 - i] * sign < 0;
        let q = std::array::from_fn(|i| if pushes(i) { limbs::LIMB } else { 0 });
        let mut wide = limbs::product(&q, &P::LIMBS);
        let shift = (sign * (25 << 58) - wide[0][11]) >> limbs::BITS;
        wide[0][11] += shift << limbs::BITS;
        wide[0][12] -= shift;
        assert_eq!(P::reduce(&wide), [0; 6]);
    }
    assert_eq!(P::leave_montgomery(&P::MODULUS), [0; 6]);
    assert_eq!(R::leave_montgomery(&R::MODULUS), [0; 4]);
}

#[test]
fn powers_of_two_and_their_negatives_are_inverted() {
    // These take the longest runs of steps without a swap, and so the largest matrix entries.
    fn check<F: Prime<W, L>, const W: usize, const L: usize>(routine: &str, bits: usize) {
        for bit in 0..bits {
            let power = std::array::from_fn(|i| u64::from(i == bit / 64) << (bit % 64));
            for a in [power, F::sub(&[0; W], &power)] {
                assert_eq!(stock(routine, &a, &[]), F::invert(&a));
            }
        }
    }
    check::<P, 6, 13>("fp-invert", 381);
    check::<R, 4, 9>("fr-invert", 255);
}
