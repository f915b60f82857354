//! WebAssembly bindings for ECDSA adaptor signatures.

mod curves;
mod dlc;
mod offline;
mod online;
mod recent;

use quorate_adaptor::Error;
use quorate_wasm_shared::Failure;

/// The `QuorateError` for an error of the adaptor crate.
pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::InvalidDigest => "invalid-argument",
        Error::InvalidSecretKey
        | Error::InvalidPublicKey
        | Error::InvalidCounterparty(_)
        | Error::InvalidPoint
        | Error::KeyMismatch
        | Error::ForeignLock => "invalid-key",
        Error::InvalidWitness | Error::WrongWitness => "invalid-witness",
        Error::InvalidPreSignature
        | Error::WrongPreSignature
        | Error::InvalidSignature
        | Error::UnrelatedSignature => "invalid-signature",
        Error::InvalidStatement | Error::InvalidBinding | Error::UnprovenBinding => "invalid-proof",
        Error::CurveMismatch(_) => "curve-mismatch",
        Error::UnsupportedVersion(_) => "unsupported-version",
        Error::Malformed(..) => "malformed",
    };
    let mut sentence = format!("{error}.");
    sentence[..1].make_ascii_uppercase();
    Failure::new(code, sentence)
}
