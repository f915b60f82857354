//! Products in G2 against plain blstrs.

use proptest::prelude::*;
use quorate_curve::{
    Field, G2Projective, Group, Scalar, g2_times, generator_g2_times, random_scalar,
};
use quorate_testing::{rng, seeded};

const Z: u64 = 0xd201_0000_0001_0000;

fn check(point: &G2Projective, scalar: &Scalar) {
    assert_eq!(g2_times(point, scalar), point * scalar);
    assert_eq!(generator_g2_times(scalar), G2Projective::generator() * scalar);
}

#[test]
fn every_mix_of_extreme_quarters_agrees() {
    let point = G2Projective::generator().double();
    let extremes = [0, 1, Z - 2, Z - 1].map(Scalar::from);
    for mix in 0..256 {
        let quarters = [0, 2, 4, 6].map(|shift| extremes[(mix >> shift) & 3]);
        let scalar = quarters.iter().fold(Scalar::ZERO, |sum, next| sum * Scalar::from(Z) + next);
        check(&point, &scalar);
        check(&point, &-scalar);
    }
}

#[test]
fn the_identity_stays_itself() {
    for scalar in [Scalar::ZERO, Scalar::ONE, -Scalar::ONE, random_scalar(&mut rng(1))] {
        check(&G2Projective::identity(), &scalar);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn random_products_agree(seed: u64) {
        let rng = &mut rng(seed);
        check(&(G2Projective::generator() * random_scalar(rng)), &random_scalar(rng));
    }
}
