use quorate_wire::{Malformed, typescript};

use super::Error;

#[typescript(COMMITTEE_VERSION)]
const LATEST: u8 = 2;
const _: () = assert!(LATEST == Version::Two as u8);

/// The format of a certificate, and of the roster in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// It lists only the types that are issued. Nothing but a refresh still makes one.
    One = 1,
    /// It also lists retired types, and marks the attributes that nobody checks.
    Two = 2,
}

impl Version {
    /// The version with this number.
    pub fn new(number: u8) -> Result<Self, Error> {
        match number {
            0 => Err(Malformed("version 0, which no release has").into()),
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            other => Err(Error::Version(other)),
        }
    }
}
