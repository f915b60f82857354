//! Pairing checks against plain blstrs.

use blstrs::Gt;
use proptest::prelude::*;
use quorate_curve::{
    CurveAffine, Field, G1Affine, G2Affine, Group, PreparedG2, Scalar, pairing_product_is_one,
    random_scalar,
};
use quorate_testing::{rng, seeded};

/// The verdict for pairs given by their logarithms, checked against separate pairings.
fn is_one(logs: &[(Scalar, Scalar)]) -> bool {
    let points = |(a, b): &(Scalar, Scalar)| -> (G1Affine, G2Affine) {
        ((G1Affine::generator() * a).into(), (G2Affine::generator() * b).into())
    };
    let points: Vec<_> = logs.iter().map(points).collect();
    let prepared: Vec<_> = points.iter().map(|(_, q)| PreparedG2::new(q)).collect();
    let pairs: Vec<_> = points.iter().map(|(p, _)| p).zip(&prepared).collect();
    let product: Gt = points.iter().map(|(p, q)| blstrs::pairing(p, q)).sum();
    let verdict = pairing_product_is_one(&pairs);
    assert_eq!(verdict, bool::from(product.is_identity()));
    verdict
}

fn log() -> impl Strategy<Value = Scalar> {
    prop_oneof![
        1 => Just(Scalar::ZERO),
        1 => Just(Scalar::ONE),
        3 => any::<u64>().prop_map(|seed| random_scalar(&mut rng(seed))),
    ]
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn only_balanced_products_are_one(logs in prop::collection::vec((log(), log()), 0..4)) {
        let exponent: Scalar = logs.iter().map(|(a, b)| a * b).sum();
        let closed = |last| is_one(&[&logs[..], &[(last, Scalar::ONE)]].concat());
        prop_assert!(closed(-exponent));
        prop_assert!(!closed(Scalar::ONE - exponent));
    }
}

#[test]
fn identities_contribute_nothing() {
    let (zero, one) = (Scalar::ZERO, Scalar::ONE);
    assert!(is_one(&[]));
    assert!(is_one(&[(zero, one), (one, zero), (zero, zero)]));
    assert!(!is_one(&[(zero, one), (one, one), (one, zero)]));
}

#[test]
fn the_shared_generator_is_the_generator() {
    let (p, q) = (G1Affine::generator(), PreparedG2::new(&G2Affine::generator()));
    assert!(pairing_product_is_one(&[(&p, &q), (&-p, PreparedG2::generator())]));
    assert!(!pairing_product_is_one(&[(&p, &q), (&p, PreparedG2::generator())]));
}
