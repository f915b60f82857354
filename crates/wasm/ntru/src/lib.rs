//! WebAssembly bindings for the NTRU signature of Laaji and Azizi. It is forgeable: for study only.

use quorate_ntru::{self as ntru, Error, Fault, Kind};
use quorate_wasm_shared::{ErrorCode, Failure, KeyPair, Outcome, binding, system_rng};

/// Makes keys.
#[binding(generateKeyPair)]
pub fn generate_key_pair() -> Outcome<KeyPair> {
    let keys = ntru::generate_key_pair(&mut system_rng());
    Ok(KeyPair::new(&keys.secret_key, &keys.public_key))
}

/// The verifier's B.
#[binding(challenge)]
pub fn challenge() -> Outcome<Vec<u8>> {
    Ok(ntru::challenge(&mut system_rng()))
}

/// The signer's S.
#[binding(sign)]
pub fn sign(secret_key: &[u8], message: &[u8], challenge: &[u8]) -> Outcome<Vec<u8>> {
    ntru::sign(secret_key, message, challenge, &mut system_rng()).map_err(failure)
}

/// Whether S passes the paper's check.
#[binding(verify)]
pub fn verify(
    public_key: &[u8],
    message: &[u8],
    challenge: &[u8],
    signature: &[u8],
) -> Outcome<bool> {
    ntru::verify(public_key, message, challenge, signature).map_err(failure)
}

/// An S made with no key.
#[binding(forge)]
pub fn forge(message: &[u8], challenge: &[u8]) -> Outcome<Vec<u8>> {
    ntru::forge(message, challenge).map_err(failure)
}

/// A ciphertext under H.
#[binding(encrypt)]
pub fn encrypt(h: &[u8], plaintext: &[u8]) -> Outcome<Vec<u8>> {
    ntru::encrypt(h, plaintext, &mut system_rng()).map_err(failure)
}

/// The plaintext, by F.
#[binding(decrypt)]
pub fn decrypt(f: &[u8], ciphertext: &[u8]) -> Outcome<Vec<u8>> {
    ntru::decrypt(f, ciphertext).map_err(failure)
}

/// The sum of two ciphertexts.
#[binding(add)]
pub fn add(left: &[u8], right: &[u8]) -> Outcome<Vec<u8>> {
    ntru::add(left, right).map_err(failure)
}

fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Unreadable(_, Fault::Version(_)) => ErrorCode::UnsupportedVersion,
        Error::Unreadable(Kind::PublicKey | Kind::SecretKey, _) | Error::NotInvertible => {
            ErrorCode::InvalidKey
        }
        Error::Unreadable(..) => ErrorCode::Malformed,
        Error::PlaintextLength => ErrorCode::InvalidArgument,
    };
    Failure::sentence(code, error)
}
