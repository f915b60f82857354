use std::fmt;

use quorate_curve::{CurveAffine, G2_BYTES, G2Affine, G2Projective, Group, decode_g2};
use quorate_wire::{Malformed, Reader, Writer};

use super::{Error, Roster};
use crate::sharing::{Party, interpolate_checked};

/// What a key is for. Each purpose has its own independently drawn key: under a common one, a
/// signature of one scheme could pass for a signature of another on different messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// BBS signatures (A, e).
    Bbs,
    /// BBS+ signatures (A, e, s).
    BbsPlus,
    /// The VRF, whose user picks e freely.
    Vrf,
}

impl Purpose {
    /// Every purpose, in the order of their codes.
    pub const ALL: [Self; 3] = [Self::Bbs, Self::BbsPlus, Self::Vrf];

    /// The byte that stands for it in encodings.
    pub fn code(self) -> u8 {
        self as u8
    }

    /// The purpose that a byte stands for.
    pub fn from_code(code: u8) -> Result<Self, Malformed> {
        Self::ALL.get(usize::from(code)).copied().ok_or(Malformed("an unknown key purpose"))
    }

    /// Its place in [`Purpose::ALL`].
    pub(crate) fn index(self) -> usize {
        self as usize
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bbs => "bbs",
            Self::BbsPlus => "bbs-plus",
            Self::Vrf => "vrf",
        })
    }
}

/// For each purpose, a public key X and the public shares P(j) that it follows from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PublicKeys(Vec<SharedKey>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct SharedKey {
    key: G2Affine,
    shares: Vec<G2Affine>,
}

impl PublicKeys {
    /// Steps 5 and 6 of Protocol 9.1, on the points P(1..n) of G2 for each purpose.
    pub(crate) fn from_shares(
        threshold: usize,
        shares: [Vec<G2Affine>; Purpose::ALL.len()],
    ) -> Result<Self, Error> {
        let mut keys: Vec<SharedKey> = Vec::new();
        for (purpose, shares) in Purpose::ALL.into_iter().zip(shares) {
            let zero = |party: &Party| shares[party.index()].is_identity().into();
            if let Some(party) = Party::up_to(shares.len()).find(zero) {
                return Err(Error::Share(purpose, party));
            }
            let points = shares.iter().map(G2Projective::from).collect();
            let key = interpolate_checked(points, threshold).ok_or(Error::Degree(purpose))?;
            if key.is_identity().into() {
                return Err(Error::ZeroKey(purpose));
            }
            let key = G2Affine::from(key);
            if let Some(earlier) = keys.iter().position(|earlier| earlier.key == key) {
                return Err(Error::SameKey(Purpose::ALL[earlier], purpose));
            }
            keys.push(SharedKey { key, shares });
        }
        Ok(Self(keys))
    }

    pub(super) fn read(reader: &mut Reader, roster: &Roster) -> Result<Self, Error> {
        let mut claimed = Vec::new();
        let mut shares = Purpose::ALL.map(|_| Vec::with_capacity(roster.size()));
        for (purpose, shares) in Purpose::ALL.into_iter().zip(&mut shares) {
            claimed.push((purpose, reader.array::<G2_BYTES>()?));
            for party in roster.parties() {
                shares.push(decode_g2(reader.array()?).map_err(|_| Error::Share(purpose, party))?);
            }
        }
        let keys = Self::from_shares(roster.threshold(), shares)?;
        // A key that equals a sum of checked points needs no subgroup check of its own.
        match claimed.iter().find(|(purpose, key)| keys.key(*purpose).to_compressed() != **key) {
            Some(&(purpose, _)) => Err(Error::KeyMismatch(purpose)),
            None => Ok(keys),
        }
    }

    pub(super) fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        let points = self.0.iter().flat_map(|each| [&each.key].into_iter().chain(&each.shares));
        points.fold(writer, |writer, point| writer.array(point.to_compressed()))
    }

    pub(super) fn key(&self, purpose: Purpose) -> &G2Affine {
        &self.0[purpose.index()].key
    }

    pub(super) fn share(&self, purpose: Purpose, party: Party) -> Option<&G2Affine> {
        self.0[purpose.index()].shares.get(party.index())
    }
}
