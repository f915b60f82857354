use std::fmt::Display;

use quorate_wire::Malformed;
use wasm_bindgen::JsValue;

/// What a binding that can fail returns.
pub type Outcome<T> = Result<T, Failure>;

/// An error that reaches TypeScript as a `QuorateError`. It must hold no secret.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    code: &'static str,
    message: String,
    issuer: Option<usize>,
}

impl Failure {
    /// A failure with one of the codes of `QuorateError`.
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string(), issuer: None }
    }

    /// The same for a Rust error, whose text starts in lower case and has no full stop.
    pub fn sentence(code: &'static str, error: impl Display) -> Self {
        let mut message = format!("{error}.");
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self { code, message, issuer: None }
    }

    /// Names the issuer at fault, by its number.
    #[must_use]
    pub fn by(self, issuer: usize) -> Self {
        Self { issuer: Some(issuer), ..self }
    }

    /// The string `code:issuer:message` that it is thrown as. The runtime and the glue throw only
    /// objects, so the loader can tell an orderly return from a trap.
    pub(crate) fn encode(self) -> String {
        let Self { code, message, issuer } = self;
        let issuer = issuer.map(|number| number.to_string()).unwrap_or_default();
        format!("{code}:{issuer}:{message}")
    }
}

impl From<Malformed> for Failure {
    fn from(fault: Malformed) -> Self {
        Self::new("malformed", format_args!("The data is damaged or of another kind: {fault}."))
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        Self::from_str(&failure.encode())
    }
}
