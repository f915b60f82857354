//! A version byte, a kind byte, then the coefficients, lowest first. Those of F and B take one
//! signed byte each. All others lie in [0, q) and take three bytes, little-endian.

use crate::field::reduce;
use crate::ring::Polynomial;
use crate::{ETA, Error, Fault, Kind, N, P, Q};

const VERSION: u8 = 1;
const HEADER_LENGTH: usize = 2;

impl Kind {
    fn is_small(self) -> bool {
        matches!(self, Self::PublicKey | Self::Challenge)
    }

    fn length(self) -> usize {
        HEADER_LENGTH + if self.is_small() { N } else { 3 * N }
    }
}

pub(crate) fn encode(kind: Kind, polynomial: Polynomial) -> Vec<u8> {
    let mut bytes = vec![0; kind.length()];
    let (header, body) = bytes.split_at_mut(HEADER_LENGTH);
    header.copy_from_slice(&[VERSION, kind as u8]);
    if kind.is_small() {
        for (byte, &coefficient) in body.iter_mut().zip(polynomial.0.iter()) {
            *byte = coefficient as u8;
        }
    } else {
        for (field, coefficient) in
            body.as_chunks_mut().0.iter_mut().zip(polynomial.map(reduce).0.iter())
        {
            let [low, middle, high, _] = coefficient.to_le_bytes();
            *field = [low, middle, high];
        }
    }
    bytes
}

pub(crate) fn decode(kind: Kind, bytes: &[u8]) -> Result<Polynomial, Error> {
    let refuse = |fault| Err(Error::Unreadable(kind, fault));
    let body = match *bytes {
        [version, ..] if version != VERSION => return refuse(Fault::Version(version)),
        [_, found, ..] if found != kind as u8 => return refuse(Fault::Kind),
        [_, _, ref body @ ..] if bytes.len() == kind.length() => body,
        _ => return refuse(Fault::Length(kind.length())),
    };
    let mut polynomial = Polynomial::zero();
    if kind.is_small() {
        for (coefficient, &byte) in polynomial.0.iter_mut().zip(body) {
            *coefficient = (byte as i8).into();
        }
    } else {
        for (coefficient, &[low, middle, high]) in polynomial.0.iter_mut().zip(body.as_chunks().0) {
            *coefficient = i32::from_le_bytes([low, middle, high, 0]);
        }
    }
    if is_in_range(kind, &polynomial.0) { Ok(polynomial) } else { refuse(Fault::Coefficient) }
}

fn is_in_range(kind: Kind, coefficients: &[i32; N]) -> bool {
    match kind {
        Kind::PublicKey => {
            let is_pf = |x: i32| (x % P == 0) & (-P * ETA..=P * ETA).contains(&x);
            is_pf(coefficients[0] - 1) & all(&coefficients[1..], is_pf)
        }
        Kind::Challenge => all(coefficients, |x| (-ETA..=ETA).contains(&x)),
        Kind::SecretKey | Kind::Signature | Kind::Ciphertext => all(coefficients, |x| x < Q),
    }
}

/// Unlike `Iterator::all` it has no early exit, so it vectorises.
pub(crate) fn all(values: &[i32], holds: impl Fn(i32) -> bool) -> bool {
    values.iter().fold(0, |failed, &value| failed | i32::from(!holds(value))) == 0
}
