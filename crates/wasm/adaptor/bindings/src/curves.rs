//! Choosing a curve.

use quorate_adaptor::{Curve as _, NistP256};
use quorate_wire::Wire;

/// A supported curve.
#[derive(Clone, Copy, PartialEq, Eq, Wire)]
pub enum Curve {
    Secp256k1,
    #[wire(name = "P-256")]
    P256,
}

impl Curve {
    /// An unknown code can come only from damaged data, which the default curve refuses.
    pub(crate) fn of_code(code: Option<u8>) -> Self {
        if code == Some(NistP256::CODE) { Self::P256 } else { Self::Secp256k1 }
    }
}

/// Evaluates `$body`, a `Result` with the adaptor crate's error, with the type `C` set to a curve.
macro_rules! on_curve {
    ($curve:expr, $C:ident => $body:expr) => {{
        use quorate_adaptor::{Error, NistP256, Secp256k1};
        let result: Result<_, Error> = if $curve == $crate::curves::Curve::P256 {
            type $C = NistP256;
            $crate::curves::attempt(|| $body)
        } else {
            type $C = Secp256k1;
            $crate::curves::attempt(|| $body)
        };
        result.map_err($crate::failure)
    }};
}

pub(crate) use on_curve;

/// Gives `?` a scope.
pub(crate) fn attempt<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// The curve that the caller asked for, or else the one that `data` names.
pub(crate) fn chosen(curve: Option<Curve>, data: &[u8]) -> Curve {
    curve.unwrap_or_else(|| Curve::of_code(quorate_adaptor::curve_code(data)))
}
