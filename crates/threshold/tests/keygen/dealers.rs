//! Dealers whose points make no valid keys. Everything after the deal is done honestly.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use quorate_curve::{Field, G2Projective, Group, Scalar, decode_g2, decode_scalar, random_scalar};
use quorate_testing::{rng, seeded};
use quorate_threshold::ceremony::{Error, Round};
use quorate_threshold::committee::{self, Purpose};
use quorate_threshold::sharing::{interpolate_checked, lagrange_at_zero};

use crate::support::{HEADER, Inboxes, Results, errors, message, party, run, run_changing};

fn x(number: usize) -> Scalar {
    Scalar::from(number as u64)
}

fn dealt(inboxes: &mut Inboxes, from: usize, to: usize, purpose: Purpose) -> &mut [u8; 32] {
    let body = &mut message(inboxes, from, to)[HEADER..];
    &mut body.as_chunks_mut().0[purpose as usize]
}

fn dealt_scalar(inboxes: &mut Inboxes, from: usize, to: usize, purpose: Purpose) -> Scalar {
    decode_scalar(dealt(inboxes, from, to, purpose)).expect("the dealer is honest")
}

/// Party 1 adds `extra` to its polynomial. Its own point is shifted through the deal it receives.
fn add_to_polynomial(inboxes: &mut Inboxes, purpose: Purpose, extra: impl Fn(usize) -> Scalar) {
    for to in 1..=inboxes.len() {
        let from = if to == 1 { 2 } else { 1 };
        let shifted = dealt_scalar(inboxes, from, to, purpose) + extra(to);
        *dealt(inboxes, from, to, purpose) = shifted.to_bytes_be();
    }
}

/// The results, and the public BBS shares that were opened.
fn run_with_extra(
    threshold: usize,
    size: usize,
    extra: impl Fn(usize) -> Scalar,
) -> (Results, Vec<G2Projective>) {
    let mut opened = Vec::new();
    let results = run(threshold, size, |round, inboxes| match round {
        Round::Deal => add_to_polynomial(inboxes, Purpose::Bbs, &extra),
        Round::Opening => opened.extend((1..=size).map(|from| {
            let point = message(inboxes, from, from % size + 1)[HEADER + 64..].first_chunk();
            G2Projective::from(decode_g2(point.expect("it is whole")).expect("it is valid"))
        })),
        _ => (),
    });
    (results, opened)
}

fn key_from(points: &[G2Projective], window: RangeInclusive<usize>) -> G2Projective {
    let set: Vec<_> = window.map(party).collect();
    set.iter().map(|&j| points[j.number() - 1] * lagrange_at_zero(&set, j)).sum()
}

/// Step 5 of Protocol 9.1 as printed, where a window ends `width` after its start.
fn printed_test_accepts(points: &[G2Projective], threshold: usize, width: usize) -> bool {
    (1..points.len() - threshold)
        .all(|y| key_from(points, y..=y + width) == key_from(points, y + 1..=y + 1 + width))
}

#[track_caller]
fn assert_all_refuse(results: &Results, fault: committee::Error) {
    assert_eq!(errors(results), vec![Some(Error::Keys(fault.clone())); results.len()]);
    assert_eq!(Error::Keys(fault).culprit(), None);
}

#[test]
fn a_degree_too_high_is_caught_though_the_printed_test_accepts_it() {
    for (threshold, size) in [(2, 3), (3, 4), (4, 5), (2, 4), (2, 6), (3, 7)] {
        let (results, opened) = run_with_extra(threshold, size, |j| x(j).pow([threshold as u64]));
        assert_all_refuse(&results, committee::Error::Degree(Purpose::Bbs));
        assert!(printed_test_accepts(&opened, threshold, threshold));
        // The harm: two quorums would sign under different keys.
        assert_ne!(key_from(&opened, 1..=threshold), key_from(&opened, 2..=threshold + 1));
    }
}

#[test]
fn the_printed_test_does_refuse_a_degree_two_too_high() {
    let (results, opened) = run_with_extra(2, 5, |j| x(j).pow([3]));
    assert_all_refuse(&results, committee::Error::Degree(Purpose::Bbs));
    assert!(!printed_test_accepts(&opened, 2, 2));
}

#[test]
fn a_polynomial_that_only_the_last_point_reveals_is_caught() {
    for (threshold, size) in [(2, 3), (2, 5), (3, 6)] {
        let vanishing_before_last = |j| (1..size).map(|root| x(j) - x(root)).product();
        let (results, opened) = run_with_extra(threshold, size, vanishing_before_last);
        assert_all_refuse(&results, committee::Error::Degree(Purpose::Bbs));
        // Reading the printed windows as half-open never reaches the last party.
        assert!(printed_test_accepts(&opened, threshold, threshold - 1));
    }
}

#[test]
fn another_polynomial_of_the_right_degree_is_accepted() {
    let (results, opened) = run_with_extra(3, 5, |j| x(j).square());
    for result in results {
        let key = *result.unwrap().committee().public_key(Purpose::Bbs);
        assert_eq!(G2Projective::from(key), key_from(&opened, 3..=5));
    }
}

#[test]
fn one_wrong_point_is_caught_for_each_purpose_and_recipient() {
    for (purpose, victim) in Purpose::ALL.into_iter().flat_map(|p| [(p, 1), (p, 2), (p, 3)]) {
        let results = run_changing(Round::Deal, |inboxes| {
            add_to_polynomial(inboxes, purpose, |j| x((j == victim).into()));
        });
        assert_all_refuse(&results, committee::Error::Degree(purpose));
    }
}

/// The secret key of a 2-of-3 run, which only someone who reads every private deal can compute.
fn overheard_key(inboxes: &mut Inboxes, purpose: Purpose) -> Scalar {
    let mut key = Scalar::ZERO;
    for (dealer, recipients) in [(1, [2, 3]), (2, [1, 3]), (3, [1, 2])] {
        for to in recipients {
            let weight = lagrange_at_zero(&recipients.map(party), party(to));
            key += weight * dealt_scalar(inboxes, dealer, to, purpose);
        }
    }
    key
}

#[test]
fn a_key_of_zero_is_refused() {
    let results = run_changing(Round::Deal, |inboxes| {
        let key = overheard_key(inboxes, Purpose::BbsPlus);
        add_to_polynomial(inboxes, Purpose::BbsPlus, |_| -key);
    });
    assert_all_refuse(&results, committee::Error::ZeroKey(Purpose::BbsPlus));
}

#[test]
fn one_key_for_two_purposes_is_refused() {
    let results = run_changing(Round::Deal, |inboxes| {
        let gap = overheard_key(inboxes, Purpose::Bbs) - overheard_key(inboxes, Purpose::BbsPlus);
        add_to_polynomial(inboxes, Purpose::BbsPlus, |_| gap);
    });
    assert_all_refuse(&results, committee::Error::SameKey(Purpose::Bbs, Purpose::BbsPlus));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_degree_test_is_exact(
        (threshold, size) in (2..=32usize).prop_flat_map(|size| (2..=size, Just(size))),
        seed: u64,
    ) {
        let rng = &mut rng(seed);
        let coefficients: Vec<Scalar> = (0..=threshold).map(|_| random_scalar(rng)).collect();
        let points = |count: usize| {
            let at = |j| coefficients[..count].iter().rev().fold(Scalar::ZERO, |sum, c| sum * x(j) + c);
            (1..=size).map(|j| G2Projective::generator() * at(j)).collect()
        };
        let key = G2Projective::generator() * coefficients[0];
        prop_assert_eq!(interpolate_checked(points(threshold), threshold), Some(key));
        // Any n points lie on a polynomial of degree n - 1.
        let too_high = interpolate_checked(points(threshold + 1), threshold);
        prop_assert_eq!(too_high.is_some(), threshold == size);
    }
}
