//! WebAssembly bindings for Falcon signatures and challenge responses.

use quorate_falcon::{Degree, Error, PublicKey, SecretKey, Statement, generate};
use quorate_wasm_shared::{ErrorCode, Failure, KeyPair, Outcome, binding, system_rng};

/// A decoded secret key takes 120 kB and is moved more than once, which takes it deeper than the
/// loader wipes.
const STACK_DEPTH: usize = 512 * 1024;

/// Makes keys.
#[binding(generateKeyPair)]
pub fn generate_key_pair(degree_1024: bool) -> Outcome<KeyPair> {
    let degree = if degree_1024 { Degree::N1024 } else { Degree::N512 };
    let (secret, public) = wiping_stack(|| generate(degree, &mut system_rng()));
    Ok(KeyPair::new(&secret, &public))
}

/// Signs a message.
#[binding(sign)]
pub fn sign(secret_key: &[u8], message: &[u8], context: &[u8]) -> Outcome<Vec<u8>> {
    sign_statement(secret_key, &Statement::message(message, context).map_err(failure)?)
}

/// Checks the signature of a message.
#[binding(verify)]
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
#[binding(respond)]
pub fn respond(secret_key: &[u8], origin: &str, nonce: &[u8], message: &[u8]) -> Outcome<Vec<u8>> {
    sign_statement(secret_key, &Statement::response(origin, nonce, message))
}

/// Checks the answer to a challenge. The caller sees to freshness.
#[binding(verifyResponse)]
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
        Error::InvalidSecretKey | Error::InvalidPublicKey => ErrorCode::InvalidKey,
        Error::UnsupportedVersion => ErrorCode::UnsupportedVersion,
        Error::ContextTooLong => ErrorCode::LimitExceeded,
    };
    Failure::sentence(code, error)
}
