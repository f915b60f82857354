//! The DLC specification's scheme.

use quorate_adaptor::dlc;
use quorate_wasm_shared::{Outcome, binding, system_rng};

use crate::failure;

/// A pre-signature of 162 bytes.
#[binding(dlcPreSign)]
pub fn pre_sign(secret_key: &[u8], digest: &[u8], point: &[u8]) -> Outcome<Vec<u8>> {
    dlc::pre_sign(secret_key, digest, point, &mut system_rng()).map_err(failure)
}

/// Whether a pre-signature is valid.
#[binding(dlcPreVerify)]
pub fn pre_verify(
    public_key: &[u8],
    digest: &[u8],
    point: &[u8],
    pre_signature: &[u8],
) -> Outcome<bool> {
    dlc::pre_verify(public_key, digest, point, pre_signature).map_err(failure)
}

/// A compact signature.
#[binding(dlcAdapt)]
pub fn adapt(pre_signature: &[u8], witness: &[u8]) -> Outcome<Vec<u8>> {
    Ok(dlc::adapt(pre_signature, witness).map_err(failure)?.to_compact().into())
}

/// The witness.
#[binding(dlcExtract)]
pub fn extract(pre_signature: &[u8], signature: &[u8], point: &[u8]) -> Outcome<Vec<u8>> {
    Ok(dlc::extract(pre_signature, signature, point).map_err(failure)?.to_vec())
}
