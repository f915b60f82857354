use proptest::prelude::*;
use quorate_bbs::{Context, Error, MAX_MESSAGES, PublicKey, Scheme, SecretKey, Signature, Suite};
use quorate_curve::{CurveAffine, Field, G2Affine, Scalar};
use quorate_testing::seeded;

use crate::fixture::{Fixture, HEADER, identity, outside_subgroup, patched, shapes};

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_signature_holds_for_its_own_inputs_only((fixture, positions) in shapes()) {
        let Fixture { scheme, messages, .. } = &fixture;
        let signature = Signature::from_bytes(*scheme, &fixture.signature.to_bytes()).unwrap();
        let context = fixture.context();
        prop_assert_eq!(context.verify(&signature, messages), Ok(()));
        for other in fixture.other_contexts() {
            prop_assert_eq!(other.verify(&signature, messages), Err(Error::InvalidSignature));
        }
        for position in positions {
            let mut changed = messages.clone();
            changed[position] += Scalar::ONE;
            prop_assert_eq!(context.verify(&signature, &changed), Err(Error::InvalidSignature));
        }
    }

    #[test]
    fn no_bit_of_a_signature_can_change((fixture, _) in shapes(), bit: usize) {
        let mut bytes = fixture.signature.to_bytes();
        let bit = bit % (8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
        let verdict = Signature::from_bytes(fixture.scheme, &bytes)
            .and_then(|signature| fixture.context().verify(&signature, &fixture.messages));
        prop_assert_eq!(verdict, Err(Error::InvalidSignature));
    }
}

#[test]
fn bbs_repeats_itself_and_bbs_plus_draws_both_nonces() {
    let [bbs, plus] = Fixture::each(1).map(|mut fixture| {
        let again = fixture.context().sign(&fixture.key, &fixture.messages, &mut fixture.rng);
        (fixture.signature.to_bytes(), again.unwrap().to_bytes())
    });
    assert_eq!((bbs.0.len(), plus.0.len()), (80, 112));
    assert_eq!(bbs.0, bbs.1);
    assert_ne!(plus.0[48..80], plus.1[48..80]);
    assert_ne!(plus.0[80..], plus.1[80..]);
}

#[test]
fn a_bbs_plus_signature_is_no_bbs_signature_on_its_nonce_and_messages() {
    let [_, plus] = Fixture::each(2);
    let bytes = plus.signature.to_bytes();
    let s = Scalar::from_bytes_be(bytes[80..].try_into().unwrap()).unwrap();
    let context = Context::new(Scheme::Bbs, plus.suite, &plus.key.public_key(), HEADER, 5).unwrap();
    let short = Signature::from_bytes(Scheme::Bbs, &bytes[..80]).unwrap();
    let verdict = context.verify(&short, &[&[s], &plus.messages[..]].concat());
    assert_eq!(verdict, Err(Error::InvalidSignature));
}

#[test]
fn signatures_have_one_encoding() {
    for fixture in Fixture::each(3) {
        let bytes = fixture.signature.to_bytes();
        for wrong in [
            patched(&bytes, 0, &identity()),
            patched(&bytes, 0, &outside_subgroup(&bytes[..48]).to_compressed()),
            patched(&bytes, 48, &[0; 32]),
            patched(&bytes, bytes.len() - 32, &[0xff; 32]),
            bytes[..bytes.len() - 1].to_vec(),
            [&bytes[..], &[0]].concat(),
        ] {
            let parsed = Signature::from_bytes(fixture.scheme, &wrong);
            assert_eq!(parsed.err(), Some(Error::InvalidSignature));
        }
    }
}

#[test]
fn signing_refuses_another_secret_key_before_and_after_a_match() {
    let [mut fixture, _] = Fixture::each(4);
    let other = SecretKey::generate(fixture.suite, &mut fixture.rng).unwrap();
    let context = fixture.context();
    let mut sign = |key| context.sign(key, &fixture.messages, &mut fixture.rng).err();
    assert_eq!(sign(&other), Some(Error::KeyMismatch));
    assert_eq!(sign(&fixture.key), None);
    assert_eq!(sign(&other), Some(Error::KeyMismatch));
}

#[test]
fn a_signer_gets_the_key_that_it_names_and_signs_under_its_own_only() {
    let [mut fixture, _] = Fixture::each(41);
    let [own, other, third] =
        [(); 3].map(|()| SecretKey::generate(fixture.suite, &mut fixture.rng).unwrap());
    for (named, reader) in [(&own, &own), (&other, &own)] {
        let bytes = named.public_key().to_bytes();
        let key = PublicKey::from_bytes_of_signer(&bytes, reader).unwrap();
        assert_eq!(key.to_bytes(), bytes);
        let context = Context::new(fixture.scheme, fixture.suite, &key, &[], 0).unwrap();
        let refusals =
            [&third, reader, named].map(|it| context.sign(it, &[], &mut fixture.rng).err());
        let readers = (reader.public_key() != key).then_some(Error::KeyMismatch);
        assert_eq!(refusals, [Some(Error::KeyMismatch), readers, None]);
    }
    for bytes in [&[0; 96][..], &[]] {
        let key = PublicKey::from_bytes_of_signer(bytes, &own);
        assert_eq!(key.err(), Some(Error::InvalidPublicKey));
    }
}

#[test]
fn unusable_keys_are_refused() {
    for bytes in [&[0; 32][..], &[0xff; 32], &[1; 31], &[1; 33]] {
        assert_eq!(SecretKey::from_bytes(bytes).err(), Some(Error::InvalidSecretKey));
    }
    let outside = (1..=u8::MAX)
        .map(|x| <[u8; 96]>::try_from([&[0x80][..], &[0; 94], &[x]].concat()).unwrap())
        .find(|bytes| G2Affine::from_compressed_unchecked(bytes).is_some().into());
    for bytes in [&G2Affine::identity().to_compressed()[..], &outside.unwrap(), &[0; 96], &[]] {
        assert_eq!(PublicKey::from_bytes(bytes).err(), Some(Error::InvalidPublicKey));
    }
    for (material, info, tag) in [(31, 0, 1), (32, 65_536, 1), (32, 0, 0), (32, 0, 256)] {
        let [material, info, tag] = [material, info, tag].map(|length| vec![1; length]);
        let key = SecretKey::derive(Suite::Sha256, &material, &info, &tag);
        assert_eq!(key.err(), Some(Error::InvalidKeyMaterial));
    }
}

#[test]
fn counts_are_checked() {
    for fixture in Fixture::each(5) {
        let verdict = fixture.context().verify(&fixture.signature, &fixture.messages[1..]);
        assert_eq!(verdict, Err(Error::MessageCount { expected: 4, actual: 3 }));
        for count in [MAX_MESSAGES + 1, usize::MAX] {
            let key = fixture.key.public_key();
            let context = Context::new(fixture.scheme, fixture.suite, &key, HEADER, count);
            assert_eq!(context.err(), Some(Error::TooManyMessages));
        }
    }
}

#[test]
fn threads_that_grow_the_generators_together_agree() {
    let sign =
        |count| Fixture::new(Scheme::BbsPlus, Suite::Shake256, count, 6).signature.to_bytes();
    let counts = [40, 20, 30, 40];
    let together = std::thread::scope(|scope| {
        counts.map(|count| scope.spawn(move || sign(count))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(together, counts.map(sign));
}

#[test]
fn secrets_are_not_printed() {
    quorate_testing::assert_not_debug!(SecretKey, Signature);
}
