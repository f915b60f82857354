//! Pre-signing, pre-verifying, adapting and extracting. `lock` is a token; see [`crate::recent`].

use quorate_adaptor::{Error, PreSignature, Secp256k1, SecretKey, Witness};
use quorate_wasm_shared::{Outcome, binding, system_rng};
use quorate_wire::Wire;

use crate::curves::{Curve, chosen, on_curve};
use crate::recent::{curve, with_lock};

/// A pre-signature in its short or self-contained form.
#[binding(preSign)]
pub fn pre_sign(
    lock: &[u8],
    secret_key: &[u8],
    digest: &[u8],
    self_contained: bool,
) -> Outcome<Vec<u8>> {
    let rng = &mut system_rng();
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let (key, digest) = (SecretKey::from_bytes(secret_key)?, exact(digest)?);
        let pre_signature = if self_contained {
            lock.pre_sign_self_contained(&key, digest, rng)
        } else {
            lock.pre_sign(&key, digest, rng)
        };
        Ok(pre_signature?.to_bytes())
    }))
}

/// Whether a pre-signature of either form is valid.
#[binding(preVerify)]
pub fn pre_verify(lock: &[u8], digest: &[u8], pre_signature: &[u8]) -> Outcome<bool> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let digest = exact(digest)?;
        Ok(PreSignature::from_bytes(pre_signature).is_ok_and(|pre| lock.pre_verify(digest, &pre)))
    }))
}

/// A compact signature, with no check of the witness.
#[binding(adapt)]
pub fn adapt(curve: Option<Curve>, pre_signature: &[u8], witness: &[u8]) -> Outcome<Vec<u8>> {
    let has_header = pre_signature.len() == PreSignature::<Secp256k1>::SELF_CONTAINED_LENGTH;
    on_curve!(chosen(curve, if has_header { pre_signature } else { &[] }), C => {
        let pre_signature = PreSignature::<C>::from_bytes(pre_signature)?;
        Ok(pre_signature.adapt(&Witness::from_bytes(witness)?).to_compact().into())
    })
}

/// A compact signature, with its recovery id if the digest was given.
#[derive(Wire)]
pub struct Adapted {
    signature: Vec<u8>,
    recovery: Option<u8>,
}

/// A signature from a checked witness.
#[binding(adaptWithLock)]
pub fn adapt_with_lock(
    lock: &[u8],
    pre_signature: &[u8],
    witness: &[u8],
    digest: Option<&[u8]>,
) -> Outcome<Adapted> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        let pre_signature = PreSignature::from_bytes(pre_signature)?;
        let witness = Witness::from_bytes(witness)?;
        let Some(digest) = digest else {
            let signature = lock.adapt(&pre_signature, &witness)?.to_compact().into();
            return Ok(Adapted { signature, recovery: None });
        };
        let (signature, id) = lock.adapt_recoverable(exact(digest)?, &pre_signature, &witness)?;
        Ok(Adapted { signature: signature.to_compact().into(), recovery: Some(id) })
    }))
}

/// The witness.
#[binding(extract)]
pub fn extract(lock: &[u8], pre_signature: &[u8], signature: &[u8]) -> Outcome<Vec<u8>> {
    on_curve!(curve(lock), C => with_lock::<C, _>(lock, |lock| {
        Ok(lock.extract(&PreSignature::from_bytes(pre_signature)?, signature)?.to_bytes().to_vec())
    }))
}

fn exact(digest: &[u8]) -> Result<&[u8; 32], Error> {
    digest.try_into().or(Err(Error::InvalidDigest))
}
