use proptest::prelude::*;
use quorate_testing::{rng, seeded};

use super::*;

fn hidden(values: &[(Scalar, Width)]) -> Vec<Hidden> {
    let rng = &mut rng(1);
    let hide = |&(value, width): &(Scalar, Width)| Hidden {
        value: value.into(),
        nonce: random_scalar(rng).into(),
        width,
    };
    values.iter().map(hide).collect()
}

fn challenge(digest: &Digest) -> Scalar {
    challenge_scalar(Transcript::new("test").field(digest))
}

/// Finishes the proof, lets `change` at its bytes, and verifies it.
fn passes(numbers: &[Hidden], prover: Prover, change: impl FnOnce(&mut Vec<u8>)) -> bool {
    let (c, mut writer) = (challenge(&prover.digest), Writer::new());
    prover.respond(&c, &mut writer);
    let mut proof = writer.finish();
    change(&mut proof);
    let responses = Vec::from_iter(numbers.iter().map(|n| (*n.nonce + c * *n.value, n.width)));
    Reader::whole(&proof, |reader| implied_digest(&responses, &c, reader))
        .is_ok_and(|digest| challenge(&digest) == c)
}

fn claiming(numbers: &[Hidden], digits: &[Scalar]) -> Prover {
    Prover::commit_to(numbers, digits, sum_public(terms(digits, Scalar::ZERO)), &mut rng(2))
}

/// Whether a prover gets away with these lowest digits, for the number of 32 bits that they make.
fn passes_with(lowest: &[Scalar]) -> bool {
    let mut digits = lowest.to_vec();
    digits.resize(16, Scalar::ZERO);
    let numbers = hidden(&[(evaluate(&digits, &Scalar::from(4)), Width::Bits32)]);
    passes(&numbers, claiming(&numbers, &digits), |_| ())
}

fn ranged() -> impl Strategy<Value = (Scalar, Width)> {
    let edges = prop_oneof![Just(0), Just(u64::MAX), any::<u64>()];
    (edges, any::<bool>()).prop_map(|(value, wide)| {
        if wide { (value.into(), Width::Bits64) } else { ((value >> 32).into(), Width::Bits32) }
    })
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn numbers_in_range_pass(values in prop::collection::vec(ranged(), 1..4), seed: u64) {
        let numbers = hidden(&values);
        prop_assert!(passes(&numbers, Prover::commit(&numbers, &mut rng(seed)).unwrap(), |_| ()));
    }
}

#[test]
fn a_number_out_of_range_is_caught() {
    let (five, wide) = ((Scalar::from(5), Width::Bits32), Scalar::from(1 << 32));
    for value in
        [(wide, Width::Bits32), (wide * wide, Width::Bits64), (-Scalar::ONE, Width::Bits64)]
    {
        for numbers in [hidden(&[value, five]), hidden(&[five, value])] {
            assert!(Prover::commit(&numbers, &mut rng(2)).is_none());
            // A cheater commits to the digits that fit.
            let digits = Vec::from_iter(numbers.iter().flat_map(|number| {
                let bytes = number.value.to_bytes_le();
                (0..length(number.width)).map(move |k| Scalar::from(u64::from(digit(&bytes, k))))
            }));
            assert!(!passes(&numbers, claiming(&numbers, &digits), |_| ()));
        }
    }
}

#[test]
fn a_false_digit_is_caught() {
    assert!(passes_with(&[0, 1, 2, 3].map(Scalar::from)));
    assert!(!passes_with(&[-Scalar::ONE]));
    assert!(!passes_with(&[&[Scalar::ZERO; 15][..], &[Scalar::from(4)]].concat()));
}

/// What a digit adds to the term of degree 4.
fn error(digit: Scalar) -> Scalar {
    (0..4).map(|root| digit - Scalar::from(root)).product()
}

#[test]
fn false_digits_whose_errors_would_cancel_under_weights_known_before_are_caught() {
    for y in [Scalar::ONE, weights(&[0; G1_BYTES]).nth(1).unwrap()] {
        // An error is `u * (u + 2)` for `u = d * (d - 3)`, so two square roots give a digit for it.
        let pair = (4..100).map(Scalar::from).find_map(|second| {
            let u = (Scalar::ONE - y * error(second)).sqrt().into_option()? - Scalar::ONE;
            let root = (Scalar::from(9) + u.double().double()).sqrt().into_option()?;
            Some([(Scalar::from(3) + root) * Scalar::from(2).invert().unwrap(), second])
        });
        let pair = pair.unwrap();
        assert_eq!(error(pair[0]) + y * error(pair[1]), Scalar::ZERO);
        assert!(!passes_with(&pair));
    }
}

#[test]
fn a_coefficient_that_is_chosen_after_the_challenge_is_caught() {
    let mut digits = [Scalar::ZERO; 16];
    digits[0] = -Scalar::ONE;
    let numbers = hidden(&[(digits[0], Width::Bits32)]);
    let prover = claiming(&numbers, &digits);
    // Moving the term of degree 4 into `T_1` makes both openings hold.
    let excess = error(digits[0]) * challenge(&prover.digest).pow_vartime([3]);
    assert!(!passes(&numbers, prover, |proof| {
        let t1 = &mut proof[G1_BYTES..2 * G1_BYTES];
        let old = decode_g1(&(*t1).try_into().unwrap()).unwrap();
        t1.copy_from_slice(&(sum_public([(value_base().into(), excess)]) + old).to_compressed());
    }));
}

#[test]
fn each_mask_and_blinding_is_fresh() {
    let numbers = hidden(&[(Scalar::from(77), Width::Bits32)]);
    let mut seen = vec![Scalar::ZERO];
    for seed in [2, 3] {
        let Prover { answers, .. } = Prover::commit(&numbers, &mut rng(seed)).unwrap();
        let [masked @ .., of_vectors, of_coefficients] = &answers[..] else { panic!() };
        let masks = masked.iter().map(|[mask, ..]| mask);
        for secret in masks.chain(&of_vectors[..2]).chain(of_coefficients) {
            assert!(!seen.contains(secret));
            seen.push(*secret);
        }
    }
}

#[test]
fn other_digits_than_the_committed_ones_are_caught() {
    let numbers = hidden(&[(Scalar::ZERO, Width::Bits32)]);
    let sum = sum_public(terms(&[Scalar::ONE; 16], Scalar::ZERO));
    let prover = Prover::commit_to(&numbers, &[Scalar::ZERO; 16], sum, &mut rng(2));
    assert!(!passes(&numbers, prover, |_| ()));
}

#[test]
fn every_point_and_scalar_counts() {
    let numbers = hidden(&[(Scalar::from(77), Width::Bits32)]);
    // The sign of each point, and the lowest bit of each scalar.
    let points = (0..4).map(|k| (k * G1_BYTES, 0x20));
    for (at, flip) in points.chain((1..=17).map(|k| (4 * G1_BYTES + 32 * k - 1, 1))) {
        let prover = Prover::commit(&numbers, &mut rng(2)).unwrap();
        assert!(!passes(&numbers, prover, |proof| proof[at] ^= flip));
    }
}
