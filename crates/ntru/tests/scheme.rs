//! The scheme works as the paper says, and is forgeable.

use proptest::prelude::*;
use quorate_ntru::*;
use quorate_testing::{rng, seeded};
use rand_core::Rng;

type Outcome = Result<(), Error>;

#[test]
fn ten_thousand_honest_rounds_all_verify() -> Outcome {
    let rng = &mut rng(1);
    // Enough keys that some first draws of F have no inverse.
    for key in 0..500_u32 {
        let keys = generate_key_pair(rng);
        for round in 0..20 {
            let (message, b) = ((20 * key + round).to_le_bytes(), challenge(rng));
            let signature = sign(&keys.secret_key, &message, &b, rng)?;
            assert!(verify(&keys.public_key, &message, &b, &signature)?);
        }
    }
    Ok(())
}

#[test]
fn an_honest_signature_fits_only_its_message_challenge_and_key() -> Outcome {
    let rng = &mut rng(2);
    let (keys, b) = (generate_key_pair(rng), challenge(rng));
    let signature = sign(&keys.secret_key, b"pay 1", &b, rng)?;
    assert!(!verify(&keys.public_key, b"pay 2", &b, &signature)?);
    assert!(!verify(&keys.public_key, b"pay 1", &challenge(rng), &signature)?);
    assert!(!verify(&generate_key_pair(rng).public_key, b"pay 1", &b, &signature)?);
    for coefficient in 0..1024 {
        let mut altered = signature.clone();
        altered[2 + 3 * coefficient] ^= 1;
        assert!(!verify(&keys.public_key, b"pay 1", &b, &altered)?);
    }
    Ok(())
}

#[test]
fn a_signature_still_verifies_with_2_added_to_any_coefficient() -> Outcome {
    let rng = &mut rng(5);
    let (keys, b) = (generate_key_pair(rng), challenge(rng));
    let signature = sign(&keys.secret_key, b"pay 1", &b, rng)?;
    for at in (2..signature.len()).step_by(3) {
        let mut altered = signature.clone();
        let value = u32::from_le_bytes([altered[at], altered[at + 1], altered[at + 2], 0]);
        altered[at..at + 3].copy_from_slice(&((value + 2) % 65537).to_le_bytes()[..3]);
        assert_ne!(altered, signature);
        assert!(verify(&keys.public_key, b"pay 1", &b, &altered)?);
    }
    Ok(())
}

#[test]
fn hash_plus_challenge_verifies_under_every_key() -> Outcome {
    let rng = &mut rng(3);
    for trial in 0..100 {
        let b = challenge(rng);
        let forged = forge(&[trial], &b)?;
        assert!(verify(&generate_key_pair(rng).public_key, &[trial], &b, &forged)?);
    }
    Ok(())
}

#[test]
fn the_public_key_gives_a_working_secret_key() -> Outcome {
    let rng = &mut rng(4);
    for trial in 0..100 {
        let (keys, b) = (generate_key_pair(rng), challenge(rng));
        let forged = forge_secret_key(&keys.public_key, rng)?;
        assert_ne!(forged, keys.secret_key);
        assert!(verify(&keys.public_key, &[trial], &b, &sign(&forged, &[trial], &b, rng)?)?);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_sum_of_up_to_32_ciphertexts_decrypts_to_the_xor(seed: u64) {
        let rng = &mut rng(seed);
        let KeyPair { secret_key: h, public_key: f } = generate_key_pair(rng);
        let mut expected = [0xff; PLAINTEXT_LENGTH];
        let mut sum = encrypt(&h, &expected, rng)?;
        for _ in 1..32 {
            prop_assert_eq!(decrypt(&f, &sum)?, expected);
            let mut plaintext = [0; PLAINTEXT_LENGTH];
            rng.fill_bytes(&mut plaintext);
            sum = add(&sum, &encrypt(&h, &plaintext, rng)?)?;
            expected = std::array::from_fn(|i| expected[i] ^ plaintext[i]);
        }
        prop_assert_eq!(decrypt(&f, &sum)?, expected);
    }

    #[test]
    fn the_noisiest_sum_of_32_decrypts(seed: u64) {
        let rng = &mut rng(seed);
        let keys = generate_key_pair(rng);
        let mut sum = encrypt(&keys.secret_key, &[0xff; PLAINTEXT_LENGTH], rng)?;
        for _ in 0..5 {
            sum = add(&sum, &sum)?;
        }
        prop_assert_eq!(decrypt(&keys.public_key, &sum)?, [0; PLAINTEXT_LENGTH]);
    }
}
