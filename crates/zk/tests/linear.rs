//! Schnorr proofs of linear relations.
#![cfg(feature = "bls")]

use proptest::prelude::*;
use quorate_curve::{Base, Field, G1Projective, Group, Scalar, random_scalar};
use quorate_testing::{rng, seeded};
use quorate_zk::linear::{Witnesses, first_message, implied_first_message};

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn responses_imply_the_first_message_only_for_a_true_relation(seed: u64, count in 1..6usize) {
        let rng = &mut rng(seed);
        let mut scalars = || (0..count).map(|_| random_scalar(rng)).collect::<Vec<_>>();
        let points: Vec<_> = scalars().iter().map(|log| G1Projective::generator() * log).collect();
        let values = scalars();
        let sum: G1Projective = points.iter().zip(&values).map(|(point, value)| point * value).sum();
        let bases = || points.iter().copied().map(Base::from);

        let witnesses = Witnesses::new(values.iter().copied(), rng);
        let first = first_message(bases().zip(witnesses.as_slice()));
        let challenge = random_scalar(rng);
        let responses = witnesses.respond(&challenge);
        let implied = |sum: G1Projective, challenge| {
            let responses = bases().zip(responses.iter().copied());
            implied_first_message(responses, [(sum.into(), -Scalar::ONE)], &challenge)
        };

        prop_assert_eq!(implied(sum, challenge), first);
        prop_assert_ne!(implied(sum + points[0], challenge), first);
        prop_assert_ne!(implied(sum, challenge + Scalar::ONE), first);
    }
}

#[test]
fn equal_values_get_different_nonces() {
    let witnesses = Witnesses::new([Scalar::ONE; 2].into_iter(), &mut rng(1));
    assert_ne!(witnesses.as_slice()[0].nonce(), witnesses.as_slice()[1].nonce());
}
