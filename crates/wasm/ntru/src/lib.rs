//! WebAssembly bindings for the NTRU signature of Laaji and Azizi. It is forgeable: for study only.

use quorate_ntru::{self as ntru, Error, Fault, Kind};
use quorate_wasm_shared::{Failure, Outcome, Secret, system_rng};
use wasm_bindgen::prelude::wasm_bindgen;

/// The secret key, then the public key.
#[wasm_bindgen(js_name = generateKeyPair)]
pub fn generate_key_pair() -> Vec<u8> {
    let keys = ntru::generate_key_pair(&mut system_rng());
    [&keys.secret_key[..], &keys.public_key].concat()
}

/// The verifier's B.
#[wasm_bindgen]
pub fn challenge() -> Vec<u8> {
    ntru::challenge(&mut system_rng())
}

/// The signer's S.
#[wasm_bindgen]
pub fn sign(secret_key: Secret, message: &[u8], challenge: &[u8]) -> Outcome<Vec<u8>> {
    ntru::sign(&secret_key, message, challenge, &mut system_rng()).map_err(failure)
}

/// Whether S passes the paper's check.
#[wasm_bindgen]
pub fn verify(
    public_key: &[u8],
    message: &[u8],
    challenge: &[u8],
    signature: &[u8],
) -> Outcome<bool> {
    ntru::verify(public_key, message, challenge, signature).map_err(failure)
}

/// An S made with no key.
#[wasm_bindgen]
pub fn forge(message: &[u8], challenge: &[u8]) -> Outcome<Vec<u8>> {
    ntru::forge(message, challenge).map_err(failure)
}

/// A ciphertext under H.
#[wasm_bindgen]
pub fn encrypt(h: Secret, plaintext: Secret) -> Outcome<Vec<u8>> {
    ntru::encrypt(&h, &plaintext, &mut system_rng()).map_err(failure)
}

/// The plaintext, by F.
#[wasm_bindgen]
pub fn decrypt(f: Secret, ciphertext: &[u8]) -> Outcome<Vec<u8>> {
    ntru::decrypt(&f, ciphertext).map_err(failure)
}

/// The sum of two ciphertexts.
#[wasm_bindgen]
pub fn add(left: &[u8], right: &[u8]) -> Outcome<Vec<u8>> {
    ntru::add(left, right).map_err(failure)
}

fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Unreadable(_, Fault::Version(_)) => "unsupported-version",
        Error::Unreadable(Kind::PublicKey | Kind::SecretKey, _) | Error::NotInvertible => {
            "invalid-key"
        }
        Error::Unreadable(..) => "malformed",
        Error::PlaintextLength => "invalid-argument",
    };
    Failure::sentence(code, error)
}
