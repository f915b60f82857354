//! Cheating and faults that need this crate's insides. The SDK's tests cover the rest.

use quorate_testing::rng;

use super::*;
use crate::{NistP256, Secp256k1};

fn statement<C: Curve>(seed: u64) -> (Witness<C>, Statement<C>) {
    let witness = Witness::generate(&mut rng(seed));
    let statement = Statement::create(&witness, b"test", &mut rng(seed + 100));
    (witness, statement)
}

fn false_z_is_refused<C: Curve>() {
    let (witness, statement) = statement::<C>(1);
    let key = SecretKey::<C>::generate(&mut rng(2));
    let public_key = key.public_key();
    let liar = SecretKey::<C>::generate(&mut rng(3));
    for (prover, secret, base) in
        [(Prover::Signer, &key.0, statement.y), (Prover::Chooser, &witness.0, public_key.0)]
    {
        let accepts = |z_secret, proof_secret| {
            let z = base.times(z_secret);
            let relation =
                Relation { context: statement.context, y: statement.y, q: public_key.0, z };
            let binding = relation.prove(prover, proof_secret, &mut rng(4));
            Lock::check(&statement, &public_key, Some(&binding), None).map(drop)
        };
        assert_eq!(accepts(secret, secret), Ok(()));
        // Each of these satisfies one of the proof's two equations.
        assert_eq!(accepts(&liar.0, secret), Err(Error::InvalidBinding));
        assert_eq!(accepts(&liar.0, &liar.0), Err(Error::InvalidBinding));
    }
}

#[test]
fn a_proof_of_a_false_z_is_refused() {
    false_z_is_refused::<Secp256k1>();
    false_z_is_refused::<NistP256>();
}

#[test]
fn a_nonce_depends_on_the_key_the_digest_y_and_the_generator() {
    let nonce = |key_seed, digest, y_seed, rng_seed| {
        let key = SecretKey::<Secp256k1>::generate(&mut rng(key_seed));
        let (witness, statement) = statement(y_seed);
        let known = Known::Witness(witness);
        let mut lock =
            Lock::check(&statement, &key.public_key(), None, Some(&known)).expect("valid");
        let pre = lock.pre_sign(&key, &[digest; 32], &mut rng(rng_seed)).expect("the lock's key");
        let hash = crate::arithmetic::digest_scalar::<Secp256k1>(&[digest; 32]);
        (hash + pre.r * *key.0) * crate::arithmetic::invert_public::<Secp256k1>(&pre.s)
    };
    let first = nonce(1, 1, 10, 20);
    assert_eq!(first, nonce(1, 1, 10, 20));
    for other in
        [nonce(2, 1, 10, 20), nonce(1, 2, 10, 20), nonce(1, 1, 11, 20), nonce(1, 1, 10, 21)]
    {
        assert_ne!(first, other);
    }
}

#[test]
fn secrets_are_not_printed() {
    quorate_testing::assert_not_debug!(SecretKey<NistP256>, Witness<NistP256>);
}
