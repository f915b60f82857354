//! Signatures and keys, against fn-dsa used directly and against damaged input.

use std::sync::LazyLock;

use fn_dsa::{DomainContext, HASH_ID_RAW, VerifyingKey, VerifyingKeyStandard};
use proptest::prelude::*;
use proptest::sample::Index;
use quorate_falcon::{Degree, Error, PublicKey, SecretKey, Statement, generate};
use quorate_testing::{rng, seeded};
use quorate_wire::Transcript;

struct Signed {
    secret: Vec<u8>,
    public: Vec<u8>,
    signature: Vec<u8>,
}

static SIGNED: LazyLock<[Signed; 2]> = LazyLock::new(|| {
    [Degree::N512, Degree::N1024].map(|degree| {
        let (secret, public) = generate(degree, &mut rng(1));
        let mut key = SecretKey::from_bytes(&secret).expect("the key is new");
        let signature = key.sign(&statement(), &mut rng(2)).expect("the key is sound");
        Signed { secret: secret.to_vec(), public, signature }
    })
});

fn statement() -> Statement<'static> {
    Statement::message(b"message", b"context").expect("the context is short")
}

fn verifies(public: &[u8], signature: &[u8]) -> bool {
    PublicKey::from_bytes(public).is_ok_and(|key| key.verify(&statement(), signature))
}

/// One byte changed, the end cut off, or a byte added.
fn damage(bytes: &[u8], (kind, at, mask): (u8, Index, u8)) -> Vec<u8> {
    let (mut damaged, at) = (bytes.to_vec(), at.index(bytes.len()));
    match kind {
        0 => damaged.truncate(at),
        1 => damaged.push(mask - 1),
        _ => damaged[at] ^= mask,
    }
    damaged
}

#[test]
fn signatures_are_plain_fn_dsa() {
    for Signed { public, signature, .. } in &*SIGNED {
        assert!(verifies(public, signature));
        let key = VerifyingKeyStandard::decode(&public[1..]).unwrap();
        assert!(key.verify(signature, &DomainContext(b"context"), &HASH_ID_RAW, b"message"));
    }
}

/// Loads a secret key under a recomputed checksum.
fn load_resealed(secret: &[u8]) -> Result<(), Error> {
    let body = &secret[..secret.len().saturating_sub(32)];
    let sum = Transcript::new("falcon-secret-key").field(body).digest();
    SecretKey::from_bytes(&[body, &sum].concat()).map(drop)
}

#[test]
fn a_right_checksum_does_not_save_a_key_with_a_part_zeroed() {
    for (Signed { secret, .. }, (short, n)) in SIGNED.iter().zip([(384, 512), (640, 1024)]) {
        assert_eq!(load_resealed(secret), Ok(()));
        // f, g, F and the public key's hash. fn-dsa decodes a zeroed g, and then hangs in signing.
        let mut at = 2;
        for length in [short, short, n, 64] {
            let mut crafted = secret.clone();
            crafted[at..][..length].fill(0);
            assert_eq!(load_resealed(&crafted), Err(Error::InvalidSecretKey));
            at += length;
        }
    }
}

#[test]
fn secrets_are_not_printed() {
    quorate_testing::assert_not_debug!(SecretKey);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn damage_is_refused(degree in 0..2_usize, how in (0..6_u8, any::<Index>(), 1..=255_u8)) {
        let Signed { secret, public, signature } = &SIGNED[degree];
        prop_assert!(SecretKey::from_bytes(&damage(secret, how)).is_err());
        let crafted = [damage(&secret[..secret.len() - 32], how), vec![0; 32]].concat();
        prop_assert!(load_resealed(&crafted).is_err());
        prop_assert!(!verifies(&damage(public, how), signature));
        prop_assert!(!verifies(public, &damage(signature, how)));
    }

    #[test]
    fn noise_behind_a_right_header_is_refused(
        degree in 0..2_usize,
        noise in prop::collection::vec(any::<u8>(), 2400),
    ) {
        let Signed { secret, public, signature } = &SIGNED[degree];
        let noisy = |bytes: &[u8]| [&bytes[..2], &noise[..bytes.len() - 2]].concat();
        prop_assert!(SecretKey::from_bytes(&noisy(secret)).is_err());
        prop_assert!(!verifies(&noisy(public), signature));
        prop_assert!(!verifies(public, &noisy(signature)));
    }
}
