//! WebAssembly bindings for deriving a wallet's key from its passphrase.
//!
//! A module of its own, since an instance never gives memory back: the caller discards it.

use std::ops::RangeInclusive;

use argon2::{Algorithm, Argon2, Error, Params, Version};
use quorate_wasm_shared::{ErrorCode, Failure, Outcome, binding};

const KEY_LENGTH: usize = 32;

// Costs come from a header that nothing has authenticated yet. The floors are the second
// recommended setting of RFC 9106, section 4; the ceilings bound the work that a file can demand.
const MEMORY_KIB: RangeInclusive<u32> = 64 * 1024..=256 * 1024;
const PASSES: RangeInclusive<u32> = 3..=10;
const LANES: RangeInclusive<u32> = 4..=16;

/// Argon2id, version 1.3.
#[binding(deriveKey)]
pub fn derive_key(
    passphrase: &[u8],
    salt: &[u8],
    memory_kib: u32,
    passes: u32,
    lanes: u32,
) -> Outcome<Vec<u8>> {
    check_cost(memory_kib, MEMORY_KIB, "KiB of memory")?;
    check_cost(passes, PASSES, "passes")?;
    check_cost(lanes, LANES, "lanes")?;
    let params = Params::new(memory_kib, passes, lanes, Some(KEY_LENGTH)).map_err(failure)?;
    let mut key = vec![0; KEY_LENGTH];
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into(passphrase, salt, &mut key)
        .map_err(failure)?;
    Ok(key)
}

fn check_cost(cost: u32, allowed: RangeInclusive<u32>, unit: &str) -> Outcome<()> {
    if allowed.contains(&cost) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    let code = if cost < least { ErrorCode::Damaged } else { ErrorCode::LimitExceeded };
    let message = format!(
        "The wallet's header asks for Argon2id with {cost} {unit}, outside {least} to {most}. \
         Use a copy that has not been altered."
    );
    Err(Failure::new(code, message))
}

fn failure(error: Error) -> Failure {
    match error {
        Error::OutOfMemory => Failure::new(
            ErrorCode::UnsupportedRuntime,
            "Too little memory is free to derive the wallet's key. Close other tabs or programs.",
        ),
        other => Failure::sentence(ErrorCode::InvalidArgument, other),
    }
}
