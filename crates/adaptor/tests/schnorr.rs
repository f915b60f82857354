//! The Schnorr scheme against the public vectors, libsecp256k1 and cheating parties.

use std::convert::Infallible;

use k256::elliptic_curve::{PrimeField, group::GroupEncoding, ops::Reduce};
use k256::{FieldBytes, ProjectivePoint, Scalar};
use proptest::prelude::*;
use quorate_adaptor::{Error, schnorr};
use quorate_testing::{rng, seeded, vectors};
use rand_core::{TryCryptoRng, TryRng};
use secp256k1_zkp::{Message, Secp256k1, XOnlyPublicKey, schnorr::Signature};
use sha2::{Digest, Sha256};

const KEY: [u8; 32] = [1; 32];
const WITNESS: [u8; 32] = [2; 32];
const DIGEST: [u8; 32] = [3; 32];

fn scalar(bytes: &[u8]) -> Scalar {
    Scalar::reduce(&FieldBytes::try_from(bytes).expect("32 bytes"))
}

fn public(secret: &[u8]) -> Vec<u8> {
    (ProjectivePoint::GENERATOR * scalar(secret)).to_bytes().to_vec()
}

fn pre_sign(key: &[u8], digest: &[u8], witness: &[u8], seed: u64) -> Vec<u8> {
    schnorr::pre_sign(key, digest, &public(witness), &mut rng(seed)).expect("valid arguments")
}

fn adapt(pre_signature: &[u8], witness: &[u8]) -> Result<Vec<u8>, Error> {
    schnorr::adapt(&public(&KEY)[1..], &DIGEST, pre_signature, witness)
}

fn is_valid(pre_signature: &[u8], witness: &[u8]) -> bool {
    schnorr::pre_verify(&public(&KEY)[1..], &DIGEST, &public(witness), pre_signature)
        .expect("valid keys")
}

/// Gives a vector's `aux_rand` as the randomness.
struct Fixed(Vec<u8>);

impl TryRng for Fixed {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("only bytes are drawn")
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        unreachable!("only bytes are drawn")
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.copy_from_slice(&self.0);
        Ok(())
    }
}

impl TryCryptoRng for Fixed {}

/// Only here can the randomness be chosen. The SDK's tests have the rest of the vectors.
#[test]
fn the_vectors_with_a_secret_key_are_reproduced() {
    let Some(folder) = vectors("schnorr-adaptor") else { return };
    let text = std::fs::read_to_string(folder.join("presig_vectors.csv")).expect("a readable file");
    let rows = text.lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
    let rows = Vec::from_iter(rows.filter(|row| !row[1].is_empty()));
    assert_eq!(rows.len(), 2);
    for row in rows {
        let [key, aux, digest, point, expected] =
            [1, 3, 4, 5, 6].map(|column| hex::decode(row[column]).expect("hex"));
        assert_eq!(schnorr::pre_sign(&key, &digest, &point, &mut Fixed(aux)), Ok(expected));
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn adapted_signatures_verify_in_libsecp256k1_and_give_up_the_witness(
        key: [u8; 32], witness: [u8; 32], digest: [u8; 32], seed: u64,
    ) {
        let (signer, point) = (&public(&key)[1..], public(&witness));
        let pre = pre_sign(&key, &digest, &witness, seed);
        prop_assert!(schnorr::pre_verify(signer, &digest, &point, &pre)?);

        let signature = schnorr::adapt(signer, &digest, &pre, &witness)?;
        Secp256k1::verification_only().verify_schnorr(
            &Signature::from_slice(&signature)?,
            &Message::from_digest(digest),
            &XOnlyPublicKey::from_slice(signer)?,
        )?;
        prop_assert_eq!(*schnorr::extract(&pre, &signature, &point)?, witness);
    }
}

#[test]
fn nonces_depend_on_the_key_the_digest_the_point_and_the_randomness() {
    // R differs with Y even if k does not, so this compares kG = R - Y.
    let nonce = |key: &[u8], digest: &[u8], witness: &[u8], seed| {
        let pre = pre_sign(key, digest, witness, seed);
        let r = ProjectivePoint::from_bytes(pre[..33].try_into().expect("33 bytes"));
        r.expect("a point") - ProjectivePoint::GENERATOR * scalar(witness)
    };
    let other = [4; 32];
    let first = nonce(&KEY, &DIGEST, &WITNESS, 1);
    assert_eq!(first, nonce(&KEY, &DIGEST, &WITNESS, 1));
    assert_ne!(first, nonce(&other, &DIGEST, &WITNESS, 1));
    assert_ne!(first, nonce(&KEY, &other, &WITNESS, 1));
    assert_ne!(first, nonce(&KEY, &DIGEST, &other, 1));
    assert_ne!(first, nonce(&KEY, &DIGEST, &(-scalar(&WITNESS)).to_repr(), 1));
    assert_ne!(first, nonce(&KEY, &DIGEST, &WITNESS, 2));
}

#[test]
fn any_changed_byte_or_length_fails() {
    let pre = pre_sign(&KEY, &DIGEST, &WITNESS, 1);
    let signature = adapt(&pre, &WITNESS).expect("a signature");
    let spoil = |bytes: &[u8]| {
        let mut spoilt = vec![[bytes, &[0]].concat()];
        for index in 0..bytes.len() {
            let mut changed = bytes.to_vec();
            changed[index] ^= 1;
            spoilt.extend([changed, bytes[..index].to_vec()]);
        }
        spoilt
    };
    let point = public(&WITNESS);
    for pre in spoil(&pre) {
        assert!(!is_valid(&pre, &WITNESS) && adapt(&pre, &WITNESS).is_err(), "{pre:?}");
        assert!(schnorr::extract(&pre, &signature, &point).is_err(), "{pre:?}");
    }
    for signature in spoil(&signature) {
        assert!(schnorr::extract(&pre, &signature, &point).is_err(), "{signature:?}");
    }
}

/// The s of a signature by `KEY` on `DIGEST` whose nonce point is `nonce` G.
fn response(nonce: Scalar) -> Scalar {
    let even = |secret: Scalar| if public(&secret.to_repr())[0] == 2 { secret } else { -secret };
    let tag = Sha256::digest("BIP0340/challenge");
    let parts = [&tag[..], &tag, &public(&nonce.to_repr())[1..], &public(&KEY)[1..], &DIGEST];
    even(nonce) + scalar(&Sha256::digest(parts.concat())) * even(scalar(&KEY))
}

/// A pre-signature made by hand, with R = `nonce` G and s' = s + `offset`.
fn forge(nonce: Scalar, offset: Scalar) -> Vec<u8> {
    [&public(&nonce.to_repr())[..], &(response(nonce) + offset).to_repr()].concat()
}

/// G has an even y-coordinate, and -G an odd one.
const EVEN: Scalar = Scalar::ONE;

#[test]
fn a_signer_cannot_ignore_the_parity_of_r() {
    let y = scalar(&WITNESS);
    for (nonce, offset) in [(EVEN, -y), (-EVEN, y)] {
        assert!(is_valid(&forge(nonce, offset), &WITNESS));
        assert!(!is_valid(&forge(nonce, -offset), &WITNESS));
        assert_eq!(adapt(&forge(nonce, -offset), &WITNESS), Err(Error::NotCompleted));
    }
}

#[test]
fn a_signer_cannot_use_a_nonce_of_zero() {
    let pre = forge(EVEN, -EVEN);
    assert!(!is_valid(&pre, &EVEN.to_repr()));
    assert_eq!(adapt(&pre, &EVEN.to_repr()), Err(Error::NotCompleted));
}

#[test]
fn a_scalar_of_zero_is_in_range() {
    let witness = response(EVEN).to_repr();
    let pre = forge(EVEN, -response(EVEN));
    assert_eq!(pre[33..], [0; 32]);
    assert!(is_valid(&pre, &witness));
}
