//! Products and batch normalisation against plain blstrs.

use proptest::prelude::*;
use quorate_curve::{
    Base, Field, FixedBase, G1Affine, G1Projective, Group, Scalar, normalize, random_scalar,
    sum_public, sum_secret,
};
use quorate_testing::{rng, seeded};

fn mu() -> Scalar {
    Scalar::from(0xd201_0000_0001_0000).square()
}

/// Scalars at which the split into halves or the signed digits change course.
fn edge_scalars() -> Vec<Scalar> {
    let power = |bits| Scalar::from(2).pow_vartime([bits]);
    let half = Scalar::from(2).invert().expect("two is not zero");
    let centres = [Scalar::ZERO, mu(), mu().double(), mu() * half, half, mu() * power(126)];
    let centres = centres.into_iter().chain([6, 32, 64, 127, 128, 160, 254].map(power));
    let near = |centre| (0..5).map(move |step| centre + Scalar::from(step) - Scalar::from(2));
    centres.flat_map(near).flat_map(|scalar| [scalar, -scalar]).collect()
}

fn scalar() -> impl Strategy<Value = Scalar> {
    prop_oneof![
        any::<u64>().prop_map(|seed| random_scalar(&mut rng(seed))),
        prop::sample::select(edge_scalars()),
        any::<u64>().prop_map(Scalar::from),
    ]
}

/// Points that are often equal, opposite, the identity or images under the endomorphism.
fn point() -> impl Strategy<Value = G1Projective> {
    let related = [Scalar::ZERO, Scalar::ONE, -Scalar::ONE, Scalar::from(3), mu(), -mu()];
    prop_oneof![prop::sample::select(related.to_vec()), scalar()]
        .prop_map(|log| G1Projective::generator() * log)
}

/// Checks both sums before and after the bases marked as fixed get their tables.
fn check(terms: &[(G1Projective, Scalar, bool)]) {
    let expected: G1Projective = terms.iter().map(|(point, scalar, _)| point * scalar).sum();
    for sums in [[true, false, true, false], [false, true, false, true]] {
        let fixed: Vec<_> = terms.iter().map(|(point, ..)| FixedBase::new(point.into())).collect();
        let mixed = terms.iter().zip(&fixed).map(|(&(point, scalar, is_fixed), fixed)| {
            (if is_fixed { Base::from(fixed) } else { point.into() }, scalar)
        });
        for secret in sums {
            let sum = if secret { sum_secret(mixed.clone()) } else { sum_public(mixed.clone()) };
            assert_eq!(sum, expected, "secret: {secret}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn sums_match_single_products(
        terms in prop::collection::vec((point(), scalar(), any::<bool>()), 0..14),
    ) {
        check(&terms);
    }

    #[test]
    fn normalize_matches_single_inversions(points in prop::collection::vec(point(), 0..9)) {
        prop_assert_eq!(normalize(&points), points.iter().map(G1Affine::from).collect::<Vec<_>>());
    }
}

#[test]
fn every_edge_scalar_at_both_table_widths() {
    let point = G1Projective::generator() * random_scalar(&mut rng(1));
    for scalar in edge_scalars() {
        check(&[(point, scalar, true), (point.double(), scalar, false)]);
    }
}

#[test]
fn batches_of_equal_opposite_and_identity_points() {
    let scalar = random_scalar(&mut rng(2));
    let (point, identity) = (G1Projective::generator(), G1Projective::identity());
    let cases = [point, -point, identity];
    for (front, back) in cases.into_iter().flat_map(|front| cases.map(|back| (front, back))) {
        check(&[[(front, scalar, true); 4], [(back, scalar, true); 4]].concat());
    }
}

#[test]
fn long_sums_around_the_size_of_a_part() {
    let rng = &mut rng(3);
    let mut term = |index: usize| {
        (G1Projective::generator() * random_scalar(rng), random_scalar(rng), index % 3 != 1)
    };
    let terms: Vec<_> = (0..257).map(&mut term).collect();
    check(&terms[..256]);
    check(&terms);
}

#[test]
fn one_fixed_base_may_appear_many_times() {
    let base = FixedBase::new(G1Projective::generator().into());
    let terms = (1..=9).map(|factor| (Base::from(&base), Scalar::from(factor)));
    assert_eq!(sum_secret(terms), G1Projective::generator() * Scalar::from(45));
}
