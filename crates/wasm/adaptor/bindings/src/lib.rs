//! WebAssembly bindings for ECDSA and Schnorr adaptor signatures.

mod curves;
mod dlc;
mod offline;
mod online;
mod recent;
mod schnorr;

use quorate_adaptor::Error;
use quorate_wasm_shared::{ErrorCode, Failure};

/// The `QuorateError` for an error of the adaptor crate.
pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::InvalidDigest => ErrorCode::InvalidArgument,
        Error::InvalidSecretKey
        | Error::InvalidPublicKey
        | Error::InvalidCounterparty(_)
        | Error::InvalidXOnlyKey
        | Error::InvalidPoint
        | Error::KeyMismatch
        | Error::ForeignLock => ErrorCode::InvalidKey,
        Error::InvalidWitness | Error::WrongWitness | Error::NotCompleted => {
            ErrorCode::InvalidWitness
        }
        Error::InvalidPreSignature
        | Error::WrongPreSignature
        | Error::InvalidSignature
        | Error::InvalidSchnorrSignature
        | Error::UnrelatedSignature => ErrorCode::InvalidSignature,
        Error::InvalidStatement | Error::InvalidBinding | Error::UnprovenBinding => {
            ErrorCode::InvalidProof
        }
        Error::CurveMismatch(_) => ErrorCode::CurveMismatch,
        Error::UnsupportedVersion(_) => ErrorCode::UnsupportedVersion,
        Error::Malformed(..) => ErrorCode::Malformed,
    };
    Failure::sentence(code, error)
}
