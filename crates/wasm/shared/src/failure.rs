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
}

impl From<Malformed> for Failure {
    fn from(fault: Malformed) -> Self {
        Self::new("malformed", format_args!("The data is damaged or of another kind: {fault}."))
    }
}

/// Thrown as the string `code:issuer:message`. The runtime and the glue throw only objects, so the
/// loader can tell an orderly return from a trap.
impl From<Failure> for JsValue {
    fn from(Failure { code, message, issuer }: Failure) -> Self {
        let issuer = issuer.map(|number| number.to_string()).unwrap_or_default();
        Self::from_str(&format!("{code}:{issuer}:{message}"))
    }
}
