//! Choosing a curve by its code.

/// Evaluates `$body`, a `Result` with the adaptor crate's error, with the type `C` set to the curve
/// of that code. An unknown code can come only from damaged data, which the default curve refuses.
macro_rules! on_curve {
    ($code:expr, $C:ident => $body:expr) => {{
        use quorate_adaptor::{Curve, Error, NistP256, Secp256k1};
        let result: Result<_, Error> = if $code == NistP256::CODE {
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
pub(crate) fn chosen(curve: Option<u8>, data: &[u8]) -> u8 {
    curve.or(quorate_adaptor::curve_code(data)).unwrap_or_default()
}
