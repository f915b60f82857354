use proptest::prelude::*;
use quorate_curve::{Field, G1_BYTES, SCALAR_BYTES, Scalar, decode_scalar, random_scalar};
use quorate_testing::{hex_field, rng, seeded};

use super::prover::Witness;
use super::{MAX_COEFFICIENTS, Polynomial, prove, verify};
use crate::pedersen::Opening;

const CONTEXT: [u8; 32] = [1; 32];

fn listing(values: impl IntoIterator<Item = u64>) -> Polynomial {
    let add = |list: Polynomial, value: u64| list.with_root(&value.into()).unwrap();
    values.into_iter().fold(Polynomial::default(), add)
}

fn with_coefficients(coefficients: &[Scalar]) -> Option<Polynomial> {
    Polynomial::from_bytes(&Vec::from_iter(coefficients.iter().flat_map(Scalar::to_bytes_be))).ok()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_proof_holds_for_its_own_statement_only(values in prop::collection::vec(1..99u64, 0..9), seed: u64) {
        let (rng, list) = (&mut rng(seed), listing(values.clone()));
        let opening = Opening::new(100.into(), rng);
        let proof = prove(&CONTEXT, &opening, &list, rng).unwrap();
        prop_assert!(verify(&CONTEXT, &opening.commit(), &list, &proof));
        prop_assert!(!verify(&[2; 32], &opening.commit(), &list, &proof));
        let other = Opening { value: 101.into(), ..opening };
        prop_assert!(!verify(&CONTEXT, &other.commit(), &list, &proof));
        prop_assert!(!verify(&CONTEXT, &opening.commit(), &list.with_root(&99.into()).unwrap(), &proof));
        for value in values.into_iter().chain([0]) {
            prop_assert!(prove(&CONTEXT, &Opening::new(value.into(), rng), &list, rng).is_none());
        }
    }

    #[test]
    fn a_list_depends_on_its_values_alone(values in prop::collection::btree_set(1..99u64, 1..9)) {
        let values = Vec::from_iter(values);
        let list = listing(values.iter().rev().chain(&values).copied());
        prop_assert_eq!(list.to_bytes(), listing(values.clone()).to_bytes());
        let (shorter, expected) = (list.without_root(&values[0].into()).unwrap(), listing(values[1..].to_vec()));
        prop_assert_eq!(shorter.digest(), expected.digest());
        prop_assert_ne!(shorter.digest(), list.digest());
        prop_assert!(list.without_root(&99.into()).is_none() && list.without_root(&Scalar::ZERO).is_none());
    }

    #[test]
    fn a_list_is_the_same_built_at_once(count in prop_oneof![0..300u64, Just(31), Just(63), Just(127)]) {
        let repeated = (0..=count).rev().chain(0..count / 2).map(Scalar::from);
        let list = Polynomial::from_roots(repeated.collect()).unwrap();
        prop_assert_eq!(list.to_bytes(), listing(1..=count).to_bytes());
        let read = Polynomial::from_bytes(&list.to_bytes()).unwrap();
        prop_assert_eq!(read.digest(), list.digest());
        prop_assert!(list.has_root(&count.into()) && !list.has_root(&(count + 1).into()));
    }
}

#[test]
fn every_degree_around_a_power_of_two_has_a_proof_of_the_stated_size() {
    let rng = &mut rng(1);
    let opening = Opening::new(random_scalar(rng), rng);
    for (degree, d) in [(1, 0), (2, 1), (3, 1), (4, 2), (4095, 11), (4096, 12)] {
        let mut coefficients = Vec::from_iter((0..=degree).map(|_| random_scalar(rng)));
        (coefficients[0], coefficients[degree]) = (Scalar::ZERO, Scalar::ONE);
        let list = with_coefficients(&coefficients).unwrap();
        let proof = prove(&CONTEXT, &opening, &list, rng).unwrap();
        assert_eq!(proof.len(), 192 * d + 240);
        assert!(verify(&CONTEXT, &opening.commit(), &list, &proof), "degree {degree}");
    }
}

/// Made by a separate prover on `@noble/curves`. It pins what the challenge covers.
#[test]
fn a_fixed_proof_holds() {
    let proof = "\
        856b5cb6209d9fb3efcc69845f99a4bbb00cb88b57f05beb523f28cf4536ed924bb4993271a9801a04f3fd41\
        9dc2287e815b734abc1267d4f6ba192d8a8bf8ce6562dadf097cecaa2b86ca7c3069aae6fd6eb5b7ff8de716\
        2674a33171d3ea2a88343285a4fa528d9b633e0feff3d893c95869a816fb3e838f2eec759ef50a37f0a95f7f\
        c2eb5796e7c7173e6c1409d40b59b3ecbf0b7d24222ae5ccc19b6024ccf585a7e26e3941b929e3d8dbad1c9d\
        01da00d4f2489e80d54950b1761d24ff21b14e365ca16e83f651f5b3caeb3fb74b8e006c1e16ef0e573bc5a7\
        01d2092d4b4a6355301afe9d377a37580c87c5383ebc3ac1224364eb6789bae4b70910485de632142b872675\
        a6d3bc59758b66965b06b00e798c3d9d2865d0284518aeea2c904e6cc456feed4c25564179aef30a4d42ff49\
        32b98faa56dad21164fd612a69b5967c68a21486f88487be458b1b13216489788d8846ce9b356ed4e5c9684c\
        2b9b93d9e33fbc1bc52917abe2626129296e76e774cb1bad2fbe8d94dd6b2b04fd0eeefde799e913b7dfec65\
        4374765f368ee1ca6908935b463cb32fe4c76a199743691384d8fba9170b1c7ccfc596e3";
    let opening = Opening { value: 9.into(), blinding: 7.into() };
    assert!(verify(&CONTEXT, &opening.commit(), &listing([1, 2]), &hex_field(&proof.into())));
}

#[test]
fn the_responses_give_away_neither_the_value_nor_its_evaluation() {
    let (rng, u) = (&mut rng(1), Scalar::from(9));
    let opening = Opening::new(u, rng);
    // For an empty list, P(u) is u.
    let proof = prove(&CONTEXT, &opening, &Polynomial::default(), rng).unwrap();
    let scalars = proof[G1_BYTES..].as_chunks().0.iter().map(|bytes| decode_scalar(bytes).unwrap());
    let [x, f, r, _, y, _] = Vec::from_iter(scalars)[..] else { panic!("another length") };
    assert!(f != x * u && r != x * opening.blinding && y * u != x);
}

#[test]
fn no_part_of_a_proof_can_change() {
    let (rng, list) = (&mut rng(1), listing(1..5));
    let opening = Opening::new(9.into(), rng);
    let proof = prove(&CONTEXT, &opening, &list, rng).unwrap();
    let holds = |proof: &[u8]| verify(&CONTEXT, &opening.commit(), &list, proof);
    assert!(holds(&proof) && !holds(&[]) && !holds(&[&proof[..], &[0]].concat()));
    let points = 5 * G1_BYTES;
    let signs = (0..points).step_by(G1_BYTES);
    // The sign of a point or a low bit of a scalar, so that both still parse.
    for at in signs.chain((points + SCALAR_BYTES - 1..proof.len()).step_by(SCALAR_BYTES)) {
        let mut changed = proof.clone();
        changed[at] ^= 0x20;
        assert!(!holds(&changed), "byte {at}");
    }
}

#[test]
fn a_listed_prover_cannot_cheat() {
    let (rng, list) = (&mut rng(1), listing(1..5));
    let mut passes = |committed: u64, powers: [u64; 3], value: Option<u64>| {
        let powers = Vec::from(powers.map(|power| Opening::new(power.into(), rng)));
        let commitment = Opening { value: committed.into(), ..powers[0] }.commit();
        let mut witness = Witness::new(powers, &list, rng);
        witness.value.value = value.map_or(witness.value.value, Scalar::from);
        let inverse = witness.value.value.invert().unwrap_or(Scalar::ONE);
        verify(&CONTEXT, &commitment, &list, &witness.prove(&CONTEXT, &list, inverse, rng))
    };
    assert!(passes(5, [5, 25, 625], None), "an unlisted value");
    assert!(!passes(3, [3, 9, 81], None), "a zero that has no inverse");
    assert!(!passes(3, [3, 9, 81], Some(1)), "a false evaluation");
    assert!(!passes(3, [3, 10, 100], None), "a false first square");
    assert!(!passes(3, [3, 9, 82], None), "a false last square");
    assert!(!passes(3, [5, 25, 625], None), "another value");
}

#[test]
fn only_a_monic_polynomial_with_the_root_zero_is_read() {
    let [zero, one] = [Scalar::ZERO, Scalar::ONE];
    for refused in [&[][..], &[one], &[zero], &[zero, zero], &[one, one], &[zero, one, zero]] {
        assert!(with_coefficients(refused).is_none(), "{refused:?}");
    }
    let bytes = Polynomial::default().to_bytes();
    assert!(Polynomial::from_bytes(&[&bytes[..], &[0]].concat()).is_err());
    assert!(Polynomial::from_bytes(&[&bytes[..32], &[0xff; 32], &bytes[32..]].concat()).is_err());

    let padded = |count: usize| [&vec![0; (count - 2) * SCALAR_BYTES][..], &bytes].concat();
    assert!(Polynomial::from_bytes(&padded(MAX_COEFFICIENTS)).unwrap().with_root(&one).is_err());
    assert!(Polynomial::from_bytes(&padded(MAX_COEFFICIENTS + 1)).is_err());
    assert!(
        Polynomial::from_roots((1..MAX_COEFFICIENTS as u64).map(Into::into).collect()).is_err()
    );
}
