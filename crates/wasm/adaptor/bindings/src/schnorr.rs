//! The scheme for BIP 340 signatures.

use quorate_adaptor::schnorr;
use quorate_wasm_shared::{Outcome, binding, system_rng};

use crate::failure;

/// A pre-signature of 65 bytes.
#[binding(schnorrPreSign)]
pub fn pre_sign(secret_key: &[u8], digest: &[u8], point: &[u8]) -> Outcome<Vec<u8>> {
    schnorr::pre_sign(secret_key, digest, point, &mut system_rng()).map_err(failure)
}

/// Whether a pre-signature is valid.
#[binding(schnorrPreVerify)]
pub fn pre_verify(
    public_key: &[u8],
    digest: &[u8],
    point: &[u8],
    pre_signature: &[u8],
) -> Outcome<bool> {
    schnorr::pre_verify(public_key, digest, point, pre_signature).map_err(failure)
}

/// A valid signature.
#[binding(schnorrAdapt)]
pub fn adapt(
    public_key: &[u8],
    digest: &[u8],
    pre_signature: &[u8],
    witness: &[u8],
) -> Outcome<Vec<u8>> {
    schnorr::adapt(public_key, digest, pre_signature, witness).map_err(failure)
}

/// The witness.
#[binding(schnorrExtract)]
pub fn extract(pre_signature: &[u8], signature: &[u8], point: &[u8]) -> Outcome<Vec<u8>> {
    Ok(schnorr::extract(pre_signature, signature, point).map_err(failure)?.to_vec())
}
