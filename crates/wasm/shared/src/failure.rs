use std::fmt::Display;

use quorate_wire::{Malformed, Wire};

use crate::ErrorCode;

/// What a binding returns.
pub type Outcome<T> = Result<T, Failure>;

/// An error that reaches TypeScript as a `QuorateError`. It must hold no secret.
#[derive(Debug, PartialEq, Eq, Wire)]
pub struct Failure {
    code: ErrorCode,
    message: String,
    issuer: Option<usize>,
}

impl Failure {
    /// A failure with one of the codes of `QuorateError`.
    pub fn new(code: ErrorCode, message: impl Display) -> Self {
        Self { code, message: message.to_string(), issuer: None }
    }

    /// The same for a Rust error, whose text starts in lower case and has no full stop.
    pub fn sentence(code: ErrorCode, error: impl Display) -> Self {
        let mut message = format!("{error}.");
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self { code, message, issuer: None }
    }

    /// Names the issuer at fault, if there is one, by its number.
    #[must_use]
    pub fn by(self, issuer: Option<usize>) -> Self {
        Self { issuer, ..self }
    }
}

impl From<Malformed> for Failure {
    fn from(fault: Malformed) -> Self {
        Self::new(
            ErrorCode::Malformed,
            format_args!("The data is damaged or of another kind: {fault}."),
        )
    }
}
