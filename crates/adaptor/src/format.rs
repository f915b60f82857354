//! The three bytes that start each of our formats: version, curve and kind.

use quorate_wire::{Malformed, Reader, Writer};

use crate::{Curve, Error};

const VERSION: u8 = 1;

pub(crate) const STATEMENT: u8 = 1;
pub(crate) const BARE_BINDING: u8 = 2;
pub(crate) const SIGNER_BINDING: u8 = 3;
pub(crate) const CHOOSER_BINDING: u8 = 4;
pub(crate) const SELF_CONTAINED: u8 = 5;
pub(crate) const STORED_LOCK: u8 = 6;

pub(crate) const WRONG_KIND: Malformed = Malformed("a header of another format");

/// The [`Curve::CODE`] that a statement, binding, stored lock or self-contained pre-signature names.
pub fn curve_code(bytes: &[u8]) -> Option<u8> {
    bytes.get(1).copied()
}

pub(crate) fn start<C: Curve>(kind: u8) -> Writer {
    let mut writer = Writer::new();
    writer.array([VERSION, C::CODE, kind]);
    writer
}

/// Checks the header of the thing called `name`, and has `body` read all the rest, given the kind.
pub(crate) fn read<'a, C: Curve, T>(
    name: &'static str,
    bytes: &'a [u8],
    body: impl FnOnce(u8, &mut Reader<'a>) -> Result<T, Malformed>,
) -> Result<T, Error> {
    let malformed = |fault| Error::Malformed(name, fault);
    match bytes {
        [VERSION, curve, kind, rest @ ..] if *curve == C::CODE => {
            Reader::whole(rest, |reader| body(*kind, reader)).map_err(malformed)
        }
        [VERSION, _, _, ..] => Err(Error::CurveMismatch(name)),
        [_, _, _, ..] => Err(Error::UnsupportedVersion(name)),
        _ => Err(malformed(Malformed("too few bytes"))),
    }
}
