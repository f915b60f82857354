//! Falcon's keys and signatures, and the polynomials of the NTRU paper's scheme.

#![no_main]

use quorate_falcon::{Degree, PublicKey, SecretKey, Statement};
use quorate_fuzz::{Case, keep, rng, target};
use quorate_ntru as ntru;
use quorate_wire::Transcript;

target!(cases);

const MESSAGE: &[u8] = b"message";

fn cases() -> Vec<Case> {
    [falcon(Degree::N512), falcon(Degree::N1024), paper()].into_iter().flatten().collect()
}

fn falcon(degree: Degree) -> Vec<Case> {
    let (secret, public) = quorate_falcon::generate(degree, &mut rng(1));
    let statement = keep(Statement::message(MESSAGE, b"").unwrap());
    let signature = SecretKey::from_bytes(&secret).unwrap().sign(statement, &mut rng(2)).unwrap();
    let key = PublicKey::from_bytes(&public).unwrap();
    vec![
        Case::new("Falcon signature", &signature, move |bytes| {
            key.verify(statement, bytes).then_some(())
        }),
        Case::unforgeable("Falcon public key", public, move |bytes| {
            PublicKey::from_bytes(bytes).ok()?.verify(statement, &signature).then_some(())
        }),
        Case::new("Falcon secret key", &secret[..], |bytes| SecretKey::from_bytes(bytes).ok()),
        // With a right checksum, which a fuzzer would never find, the checks behind it are reached.
        Case::new("Falcon secret key body", &secret[..secret.len() - 32], |body| {
            let checksum = Transcript::new("falcon-secret-key").field(body).digest();
            let mut key = SecretKey::from_bytes(&[body, &checksum].concat()).ok()?;
            key.sign(statement, &mut rng(2)).ok()
        }),
    ]
}

/// The scheme is forgeable, so nothing is asserted of what it accepts.
fn paper() -> Vec<Case> {
    let ntru::KeyPair { secret_key: h, public_key: f } = keep(ntru::generate_key_pair(&mut rng(3)));
    let challenge = keep(ntru::challenge(&mut rng(4)));
    let signature = keep(ntru::sign(h, MESSAGE, challenge, &mut rng(5)).unwrap());
    let ciphertext = keep(ntru::encrypt(h, &[6; ntru::PLAINTEXT_LENGTH], &mut rng(6)).unwrap());
    vec![
        Case::new("NTRU secret key", &h[..], |h| {
            ntru::sign(h, MESSAGE, challenge, &mut rng(5)).ok()
        }),
        Case::new("NTRU public key", f, |f| {
            ntru::verify(f, MESSAGE, challenge, signature).ok()?;
            ntru::forge_secret_key(f, &mut rng(7)).ok()
        }),
        Case::new("NTRU challenge", challenge, |challenge| ntru::forge(MESSAGE, challenge).ok()),
        Case::new("NTRU signature", signature, |signature| {
            ntru::verify(f, MESSAGE, challenge, signature).ok()?.then_some(())
        }),
        Case::new("NTRU ciphertext", ciphertext, |other| {
            ntru::decrypt(f, &ntru::add(ciphertext, other).ok()?).ok()
        }),
    ]
}
