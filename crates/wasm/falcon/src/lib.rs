//! WebAssembly bindings for Falcon signatures and challenge responses.

use quorate_falcon::{Degree, Error, PublicKey, SecretKey, Statement, generate};
use quorate_wasm_shared::{Failure, Outcome, Secret, system_rng};
use quorate_wire::Writer;
use wasm_bindgen::prelude::wasm_bindgen;

/// A decoded secret key takes 120 kB and is moved more than once, which takes it deeper than the
/// loader wipes.
const STACK_DEPTH: usize = 512 * 1024;

/// The secret key, then the public key.
#[wasm_bindgen(js_name = generateKeyPair)]
pub fn generate_key_pair(degree_1024: bool) -> Vec<u8> {
    let degree = if degree_1024 { Degree::N1024 } else { Degree::N512 };
    let (secret, public) = wiping_stack(|| generate(degree, &mut system_rng()));
    Writer::new().bytes(&secret).bytes(public).finish()
}

/// Signs a message.
#[wasm_bindgen]
pub fn sign(secret_key: Secret, message: &[u8], context: &[u8]) -> Outcome<Vec<u8>> {
    sign_statement(&secret_key, &Statement::message(message, context).map_err(failure)?)
}

/// Checks the signature of a message.
#[wasm_bindgen]
pub fn verify(
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Outcome<bool> {
    let statement = Statement::message(message, context).map_err(failure)?;
    Ok(PublicKey::from_bytes(public_key).map_err(failure)?.verify(&statement, signature))
}

/// Answers a challenge.
#[wasm_bindgen]
pub fn respond(secret_key: Secret, origin: &str, nonce: &[u8], message: &[u8]) -> Outcome<Vec<u8>> {
    sign_statement(&secret_key, &Statement::response(origin, nonce, message))
}

/// Checks the answer to a challenge. The caller sees to freshness.
#[wasm_bindgen(js_name = verifyResponse)]
pub fn verify_response(
    public_key: &[u8],
    origin: &str,
    nonce: &[u8],
    message: &[u8],
    signature: &[u8],
) -> Outcome<bool> {
    let statement = Statement::response(origin, nonce, message);
    Ok(PublicKey::from_bytes(public_key).map_err(failure)?.verify(&statement, signature))
}

fn sign_statement(secret_key: &[u8], statement: &Statement) -> Outcome<Vec<u8>> {
    wiping_stack(|| SecretKey::from_bytes(secret_key)?.sign(statement, &mut system_rng()))
        .map_err(failure)
}

fn wiping_stack<T>(work: impl FnOnce() -> T) -> T {
    // Neither may be inlined: both frames must start at the same place.
    #[inline(never)]
    fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(never)]
    fn wipe() {
        zeroize::optimization_barrier(&[std::hint::black_box(0_u8); STACK_DEPTH]);
    }
    let result = run(work);
    wipe();
    result
}

fn failure(error: Error) -> Failure {
    let code = match error {
        Error::InvalidSecretKey | Error::InvalidPublicKey => "invalid-key",
        Error::UnsupportedVersion => "unsupported-version",
        Error::ContextTooLong => "limit-exceeded",
    };
    Failure::sentence(code, error)
}
