//! The DLC scheme against its specification's vectors, libsecp256k1-zkp and cheating signers.

use k256::elliptic_curve::{PrimeField, group::GroupEncoding, ops::Reduce};
use k256::{FieldBytes, ProjectivePoint, Scalar};
use proptest::prelude::*;
use quorate_adaptor::{Error, dlc};
use quorate_testing::{hex_field, json, rng, seeded, vectors};
use secp256k1_zkp::{EcdsaAdaptorSignature, Message, PublicKey, Secp256k1, SecretKey, ecdsa};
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
    dlc::pre_sign(key, digest, &public(witness), &mut rng(seed)).expect("valid arguments")
}

fn is_valid(pre_signature: &[u8]) -> bool {
    dlc::pre_verify(&public(&KEY), &DIGEST, &public(&WITNESS), pre_signature).expect("valid keys")
}

#[test]
fn the_specification_s_vectors_agree() {
    let Some(folder) = vectors("dlc") else { return };
    let cases = json(folder.join("ecdsa_adaptor.json"));
    let cases = cases.as_array().expect("a list");
    assert_eq!(cases.len(), 11);
    for case in cases {
        let field = |name: &str| hex_field(&case[name]);
        let pre = field("adaptor_sig");
        let extract = || dlc::extract(&pre, &field("signature"), &field("encryption_key"));
        let passes = match case["kind"].as_str().expect("a kind") {
            "verification" => {
                let (key, digest) = (field("public_signing_key"), field("message_hash"));
                dlc::pre_verify(&key, &digest, &field("encryption_key"), &pre) == Ok(true)
            }
            "recovery" => extract().is_ok(),
            _ => dlc::adapt(&pre, &WITNESS) != Err(Error::InvalidPreSignature),
        };
        assert_eq!(passes, case["error"].is_null(), "{case}");
        if passes && case["kind"] != "serialization" {
            assert_eq!(extract().expect("a witness")[..], field("decryption_key"));
        }
        if passes && case["kind"] == "verification" {
            let signature = dlc::adapt(&pre, &field("decryption_key")).expect("a signature");
            assert_eq!(signature.to_compact()[..], field("signature"));
        }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn pre_signatures_pass_both_ways_with_libsecp256k1_zkp(
        key: [u8; 32], witness: [u8; 32], digest: [u8; 32], seed: u64,
    ) {
        let secp = Secp256k1::new();
        let (x, y) = (SecretKey::from_slice(&key)?, SecretKey::from_slice(&witness)?);
        let [signer, point] = [x, y].map(|secret| PublicKey::from_secret_key(&secp, &secret));
        let message = Message::from_digest(digest);
        let theirs = EcdsaAdaptorSignature::encrypt_no_aux_rand(&secp, &message, &x, &point);

        for bytes in [pre_sign(&key, &digest, &witness, seed), theirs.as_ref().to_vec()] {
            let parsed = EcdsaAdaptorSignature::from_slice(&bytes)?;
            parsed.verify(&secp, &message, &signer, &point)?;
            prop_assert!(dlc::pre_verify(&public(&key), &digest, &public(&witness), &bytes)?);

            let low = dlc::adapt(&bytes, &witness)?.to_compact();
            prop_assert_eq!(low, parsed.decrypt(&y)?.serialize_compact());
            secp.verify_ecdsa(&message, &ecdsa::Signature::from_compact(&low)?, &signer)?;

            let high = [&low[..32], &(-scalar(&low[32..])).to_repr()].concat();
            for compact in [&low[..], &high] {
                let signature = ecdsa::Signature::from_compact(compact)?;
                prop_assert_eq!(parsed.recover(&secp, &signature, &point)?, y);
                for encoded in [compact, &signature.serialize_der()] {
                    prop_assert_eq!(*dlc::extract(&bytes, encoded, &public(&witness))?, witness);
                }
            }
        }
    }
}

#[test]
fn nonces_depend_on_the_key_the_digest_the_point_and_the_randomness() {
    let other = [4; 32];
    let nonce = |pre_signature: Vec<u8>| pre_signature[33..66].to_vec();
    let first = nonce(pre_sign(&KEY, &DIGEST, &WITNESS, 1));
    assert_eq!(first, nonce(pre_sign(&KEY, &DIGEST, &WITNESS, 1)));
    assert_ne!(first, nonce(pre_sign(&other, &DIGEST, &WITNESS, 1)));
    assert_ne!(first, nonce(pre_sign(&KEY, &other, &WITNESS, 1)));
    assert_ne!(first, nonce(pre_sign(&KEY, &DIGEST, &other, 1)));
    assert_ne!(first, nonce(pre_sign(&KEY, &DIGEST, &WITNESS, 2)));
}

#[test]
fn any_changed_byte_or_length_fails() {
    let pre = pre_sign(&KEY, &DIGEST, &WITNESS, 1);
    assert!(is_valid(&pre));
    for index in 0..dlc::PRE_SIGNATURE_LENGTH {
        let mut changed = pre.clone();
        changed[index] ^= 1;
        assert!(!is_valid(&changed) && !is_valid(&pre[..index]), "byte {index}");
    }
    assert!(!is_valid(&[&pre[..], &[0]].concat()));
}

/// A pre-signature made by hand, with R = `nonce_y` Y, R' = `nonce_g` G and the proof's `mask`.
fn forge(nonce_g: u64, nonce_y: u64, mask: u64) -> Vec<u8> {
    let [nonce_g, nonce_y, mask] = [nonce_g, nonce_y, mask].map(Scalar::from);
    let (g, y) = (ProjectivePoint::GENERATOR, ProjectivePoint::GENERATOR * scalar(&WITNESS));
    let points = [g * nonce_g, y, y * nonce_y, g * mask, y * mask].map(|point| point.to_bytes());
    let tag = Sha256::digest("DLEQ");
    let challenge = scalar(&Sha256::digest([&tag[..], &tag, &points.concat()].concat()));
    let s = (scalar(&DIGEST) + scalar(&points[2][1..]) * scalar(&KEY))
        * nonce_g.invert().expect("a nonzero nonce");
    let scalars = [s, challenge, mask + challenge * nonce_g].map(|value| value.to_repr());
    [&points[2][..], &points[0], &scalars.concat()].concat()
}

#[test]
fn a_signer_cannot_use_two_nonces_or_an_empty_mask() {
    assert!(is_valid(&forge(5, 5, 7)));
    assert!(!is_valid(&forge(5, 6, 7)));
    assert!(!is_valid(&forge(5, 5, 0)));
}

#[test]
fn a_signature_with_the_right_r_and_another_s_gives_no_witness() {
    let pre = pre_sign(&KEY, &DIGEST, &WITNESS, 1);
    let mut signature = dlc::adapt(&pre, &WITNESS).expect("a signature").to_compact();
    signature[63] ^= 1;
    assert_eq!(dlc::extract(&pre, &signature, &public(&WITNESS)), Err(Error::UnrelatedSignature));
}
