//! Adaptor signatures on both curves, ECDSA signatures in DER, and the DLC and Schnorr formats.

#![no_main]

use quorate_adaptor::{
    Binding, Curve, Known, Lock, NistP256, PreSignature, PublicKey, Secp256k1, SecretKey,
    Signature, Statement, Witness, dlc, schnorr,
};
use quorate_fuzz::{Case, rng, target};

target!(cases);

const DIGEST: [u8; 32] = [1; 32];

fn cases() -> Vec<Case> {
    [on_curve::<Secp256k1>(), on_curve::<NistP256>(), dlc_format(), schnorr_format()]
        .into_iter()
        .flatten()
        .collect()
}

fn on_curve<C: Curve>() -> Vec<Case> {
    let rng = &mut rng(1);
    let (key, witness) = (SecretKey::<C>::generate(rng), Witness::<C>::generate(rng));
    let (public, statement) = (key.public_key(), Statement::create(&witness, b"", rng));
    let known = Known::SecretKey(SecretKey::from_bytes(&*key.to_bytes()).unwrap());
    let mut lock = Lock::bind(&statement, &public, &known, rng).unwrap();
    let short = lock.pre_sign(&key, &DIGEST, rng).unwrap();
    let long = lock.pre_sign_self_contained(&key, &DIGEST, rng).unwrap();
    let compact = short.adapt(&witness).to_compact();
    let public = public.to_bytes();

    let mut cases = vec![
        Case::canonical("secret key", key.to_bytes(), |bytes| {
            Some(SecretKey::<C>::from_bytes(bytes).ok()?.to_bytes())
        }),
        Case::canonical("public key", public, |bytes| {
            Some(PublicKey::<C>::from_bytes(bytes).ok()?.to_bytes())
        }),
        Case::canonical("statement", statement.to_bytes(), |bytes| {
            Some(Statement::<C>::check(bytes, b"").ok()?.to_bytes())
        }),
        Case::canonical("binding", lock.binding().to_bytes(), |bytes| {
            let binding = Binding::<C>::from_bytes(bytes).ok()?;
            // A self-contained pre-signature may stand in for the binding that it holds.
            PreSignature::<C>::from_bytes(bytes).is_err().then(|| binding.to_bytes())
        }),
        Case::unforgeable("stored lock", lock.to_stored(&statement), move |bytes| {
            Lock::<C>::restore(bytes, &public, b"", None).ok()
        }),
        Case::canonical("snapshot", lock.to_snapshot(), |bytes| {
            Some(Lock::<C>::from_trusted_snapshot(bytes).ok()?.to_snapshot())
        }),
    ];
    let restore = |snapshot: &[u8]| Lock::<C>::from_trusted_snapshot(snapshot).unwrap();
    for honest in [&short, &long] {
        let snapshot = lock.to_snapshot();
        cases.push(Case::new("pre-signature", honest.to_bytes(), move |bytes| {
            let pre_signature = PreSignature::<C>::from_bytes(bytes).ok()?;
            assert_eq!(pre_signature.to_bytes(), bytes);
            restore(&snapshot).pre_verify(&DIGEST, &pre_signature).then_some(())
        }));
    }
    for honest in [compact.to_vec(), der(&compact)] {
        let (lock, witness) = (restore(&lock.to_snapshot()), witness.to_bytes());
        let short = PreSignature::from_bytes(&short.to_bytes()).unwrap();
        cases.push(Case::new("signature", honest, move |bytes| {
            // Parsing makes s low, so only r can be compared.
            let r = Signature::<C>::parse(bytes).ok()?.to_compact()[..32].to_vec();
            assert!(if bytes.len() == 64 {
                bytes[..32] == r
            } else {
                bytes[2..].starts_with(&integer(&r))
            });
            assert_eq!(lock.extract(&short, bytes).ok()?.to_bytes(), witness);
            Some(())
        }));
    }
    cases
}

fn der(compact: &[u8; 64]) -> Vec<u8> {
    let body = [integer(&compact[..32]), integer(&compact[32..])].concat();
    [vec![0x30, body.len() as u8], body].concat()
}

fn integer(big_endian: &[u8]) -> Vec<u8> {
    let mut digits = Vec::from_iter(big_endian.iter().copied().skip_while(|&byte| byte == 0));
    if digits.first().is_none_or(|&byte| byte >= 0x80) {
        digits.insert(0, 0);
    }
    [vec![2, digits.len() as u8], digits].concat()
}

fn dlc_format() -> Vec<Case> {
    let rng = &mut rng(2);
    let [key, witness] = [(); 2].map(|()| SecretKey::<Secp256k1>::generate(rng));
    let [public, point] = [&key, &witness].map(|secret| secret.public_key().to_bytes());
    let honest = dlc::pre_sign(&*key.to_bytes(), &DIGEST, &point, rng).unwrap();
    let witness = *witness.to_bytes();
    let signature = dlc::adapt(&honest, &witness).unwrap().to_compact();
    vec![Case::new("DLC pre-signature", honest, move |bytes| {
        let extracted = dlc::extract(bytes, &signature, &point);
        assert!(extracted.is_err() || extracted.is_ok_and(|found| *found == witness));
        let adapted = dlc::adapt(bytes, &witness);
        let is_valid = dlc::pre_verify(&public, &DIGEST, &point, bytes).ok()?;
        is_valid.then(|| assert_eq!(adapted.unwrap().to_compact(), signature))
    })]
}

fn schnorr_format() -> Vec<Case> {
    let rng = &mut rng(3);
    let [key, witness] = [(); 2].map(|()| SecretKey::<Secp256k1>::generate(rng));
    let [_, public @ ..] = key.public_key().to_bytes();
    let (point, witness) = (witness.public_key().to_bytes(), *witness.to_bytes());
    let honest = schnorr::pre_sign(&*key.to_bytes(), &DIGEST, &point, rng).unwrap();
    let signature = schnorr::adapt(&public, &DIGEST, &honest, &witness).unwrap();
    let (pre_signature, adapted) = (honest.clone(), signature.clone());
    vec![
        Case::unforgeable("Schnorr pre-signature", &honest, move |bytes| {
            let is_valid = schnorr::pre_verify(&public, &DIGEST, &point, bytes).unwrap();
            assert_eq!(schnorr::adapt(&public, &DIGEST, bytes, &witness).is_ok(), is_valid);
            if let Ok(found) = schnorr::extract(bytes, &adapted, &point) {
                assert_eq!(*found, witness);
            }
            is_valid.then_some(())
        }),
        Case::unforgeable("Schnorr signature", signature, move |bytes| {
            let found = schnorr::extract(&pre_signature, bytes, &point).ok()?;
            assert_eq!(*found, witness);
            Some(())
        }),
        Case::unforgeable("x-only key", public, move |bytes| {
            schnorr::pre_verify(bytes, &DIGEST, &point, &honest).ok()?.then_some(())
        }),
    ]
}
