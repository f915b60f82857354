//! Pre-signing, pre-verifying, adapting and extracting. `lock` is a token; see [`crate::recent`].

use quorate_adaptor::{Error, PreSignature, Secp256k1, SecretKey, Witness};
use quorate_wasm_shared::{Outcome, Secret, system_rng};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::curves::{chosen, on_curve};
use crate::recent::{curve, with_lock};

/// A pre-signature in its short or self-contained form.
#[wasm_bindgen(js_name = preSign)]
pub fn pre_sign(
    lock: &[u8],
    secret_key: Secret,
    digest: &[u8],
    self_contained: bool,
) -> Outcome<Vec<u8>> {
    let rng = &mut system_rng();
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let (key, digest) = (SecretKey::from_bytes(&secret_key)?, exact(digest)?);
        let pre_signature = if self_contained {
            lock.pre_sign_self_contained(&key, digest, rng)
        } else {
            lock.pre_sign(&key, digest, rng)
        };
        Ok(pre_signature?.to_bytes())
    }))
}

/// Whether a pre-signature of either form is valid.
#[wasm_bindgen(js_name = preVerify)]
pub fn pre_verify(lock: &[u8], digest: &[u8], pre_signature: &[u8]) -> Outcome<bool> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let digest = exact(digest)?;
        Ok(PreSignature::from_bytes(pre_signature).is_ok_and(|pre| lock.pre_verify(digest, &pre)))
    }))
}

/// A compact signature, with no check of the witness.
#[wasm_bindgen]
pub fn adapt(curve: Option<u8>, pre_signature: &[u8], witness: Secret) -> Outcome<Vec<u8>> {
    let has_header = pre_signature.len() == PreSignature::<Secp256k1>::SELF_CONTAINED_LENGTH;
    on_curve!(chosen(curve, if has_header { pre_signature } else { &[] }), C => {
        let pre_signature = PreSignature::<C>::from_bytes(pre_signature)?;
        Ok(pre_signature.adapt(&Witness::from_bytes(&witness)?).to_compact().into())
    })
}

/// A compact signature from a checked witness. Given the digest, the recovery id follows it.
#[wasm_bindgen(js_name = adaptWithLock)]
pub fn adapt_with_lock(
    lock: &[u8],
    pre_signature: &[u8],
    witness: Secret,
    digest: Option<Vec<u8>>,
) -> Outcome<Vec<u8>> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let pre_signature = PreSignature::from_bytes(pre_signature)?;
        let witness = Witness::from_bytes(&witness)?;
        let Some(digest) = digest else {
            return Ok(lock.adapt(&pre_signature, &witness)?.to_compact().into());
        };
        let (signature, id) = lock.adapt_recoverable(exact(&digest)?, &pre_signature, &witness)?;
        Ok([&signature.to_compact()[..], &[id]].concat())
    }))
}

/// The witness.
#[wasm_bindgen]
pub fn extract(lock: &[u8], pre_signature: &[u8], signature: &[u8]) -> Outcome<Vec<u8>> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        Ok(lock.extract(&PreSignature::from_bytes(pre_signature)?, signature)?.to_bytes().to_vec())
    }))
}

fn exact(digest: &[u8]) -> Result<&[u8; 32], Error> {
    digest.try_into().or(Err(Error::InvalidDigest))
}
