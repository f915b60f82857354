//! Range and membership proofs on Pedersen commitments.
#![cfg(feature = "bls")]

use proptest::prelude::*;
use quorate_curve::{Field, Scalar};
use quorate_testing::{rng, seeded};
use quorate_zk::one_of;
use quorate_zk::pedersen::Opening;
use quorate_zk::range::{self, MAX_BITS, Width};

const CONTEXT: [u8; 32] = [1; 32];

fn ranged() -> impl Strategy<Value = (u64, Width)> {
    let edges = prop_oneof![Just(0), Just(u64::MAX), any::<u64>()];
    (edges, any::<bool>()).prop_map(|(value, wide)| {
        if wide { (value, Width::Bits64) } else { (value >> 32, Width::Bits32) }
    })
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_range_proof_holds_for_its_own_statement_only(values in prop::collection::vec(ranged(), 1..5), seed: u64) {
        let rng = &mut rng(seed);
        let openings = Vec::from_iter(values.iter().map(|&(value, width)| (Opening::new(value.into(), rng), width)));
        let proof = range::prove(&CONTEXT, &openings, rng).unwrap();
        let mut statement = Vec::from_iter(openings.iter().map(|(opening, width)| (opening.commit(), *width)));
        prop_assert!(range::verify(&CONTEXT, &statement, &proof));
        prop_assert!(!range::verify(&[2; 32], &statement, &proof));
        prop_assert!(!range::verify(&CONTEXT, &statement[1..], &proof));
        statement[0].0 += Opening { value: Scalar::ONE, blinding: Scalar::ZERO }.commit();
        prop_assert!(!range::verify(&CONTEXT, &statement, &proof));
    }

    #[test]
    fn a_membership_proof_holds_for_its_own_list_only(list in prop::collection::vec(0..8u64, 1..6), at: prop::sample::Index, seed: u64) {
        let (rng, mut list) = (&mut rng(seed), Vec::from_iter(list.into_iter().map(Scalar::from)));
        let opening = Opening::new(*at.get(&list), rng);
        let proof = one_of::prove(&CONTEXT, &opening, &list, rng).unwrap();
        prop_assert!(one_of::verify(&CONTEXT, &opening.commit(), &list, &proof));
        prop_assert!(!one_of::verify(&[2; 32], &opening.commit(), &list, &proof));
        let unlisted = Opening { value: Scalar::from(9), ..opening };
        prop_assert!(one_of::prove(&CONTEXT, &unlisted, &list, rng).is_none());
        prop_assert!(!one_of::verify(&CONTEXT, &unlisted.commit(), &list, &proof));
        list[0] = Scalar::from(10);
        prop_assert!(!one_of::verify(&CONTEXT, &opening.commit(), &list, &proof));
    }
}

#[test]
fn no_part_of_a_proof_can_change() {
    let rng = &mut rng(1);
    let (opening, list) = (Opening::new(Scalar::ONE, rng), [Scalar::ZERO, Scalar::ONE]);
    let statement = [(opening.commit(), Width::Bits64)];
    let listed = one_of::prove(&CONTEXT, &opening, &list, rng).unwrap();
    let ranged = range::prove(&CONTEXT, &[(opening, Width::Bits64)], rng).unwrap();
    let tamper = |proof: &[u8], verify: &dyn Fn(&[u8]) -> bool| {
        assert!(verify(proof) && !verify(&proof[1..]) && !verify(&[proof, &[0]].concat()));
        // This bit is the sign of a point, and leaves a scalar in range, so both still parse.
        for at in (0..proof.len()).step_by(16) {
            let mut changed = proof.to_vec();
            changed[at] ^= 0x20;
            assert!(!verify(&changed), "byte {at}");
        }
    };
    tamper(&ranged, &|proof| range::verify(&CONTEXT, &statement, proof));
    tamper(&listed, &|proof| one_of::verify(&CONTEXT, &statement[0].0, &list, proof));
}

#[test]
fn values_and_statements_out_of_range_get_no_proof() {
    let rng = &mut rng(1);
    for value in [Scalar::from(1 << 32), -Scalar::ONE] {
        assert!(
            range::prove(&CONTEXT, &[(Opening::new(value, rng), Width::Bits32)], rng).is_none()
        );
    }
    let too_many = vec![(Opening::new(Scalar::ONE, rng), Width::Bits64); MAX_BITS / 64 + 1];
    assert!(range::prove(&CONTEXT, &too_many, rng).is_none());
    assert!(!range::verify(&CONTEXT, &[], &[]));
    assert!(!one_of::verify(&CONTEXT, &too_many[0].0.commit(), &[], &[]));
}
