use std::fmt;

use quorate_curve::{CurveAffine, G2Affine, G2Projective, Group, decode_g2};
use quorate_wire::Wire;

use super::{Error, KeyFields, Roster};
use crate::sharing::{Party, interpolate_checked};

/// What a key is for. Each purpose has its own independently drawn key: under a common one, a
/// signature of one scheme could pass for a signature of another on different messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Wire)]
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

    pub(super) fn from_fields(fields: &[KeyFields], roster: &Roster) -> Result<Self, Error> {
        let mut shares = Purpose::ALL.map(|_| Vec::with_capacity(roster.size()));
        for ((purpose, shares), key) in Purpose::ALL.into_iter().zip(&mut shares).zip(fields) {
            for (party, share) in roster.parties().zip(&key.shares) {
                shares.push(decode_g2(share).map_err(|_| Error::Share(purpose, party))?);
            }
        }
        let keys = Self::from_shares(roster.threshold(), shares)?;
        // A key that equals a sum of checked points needs no subgroup check of its own.
        keys.first_other_than(fields).map_or(Ok(keys), |purpose| Err(Error::KeyMismatch(purpose)))
    }

    /// The first purpose whose public key is not the one in `fields`.
    pub(super) fn first_other_than(&self, fields: &[KeyFields]) -> Option<Purpose> {
        let differs = |purpose: &Purpose| {
            self.key(*purpose).to_compressed() != fields[purpose.index()].public_key
        };
        Purpose::ALL.into_iter().find(differs)
    }

    pub(super) fn fields(&self) -> Vec<KeyFields> {
        let fields = |SharedKey { key, shares }: &SharedKey| KeyFields {
            public_key: key.to_compressed(),
            shares: shares.iter().map(G2Affine::to_compressed).collect(),
        };
        self.0.iter().map(fields).collect()
    }

    pub(super) fn key(&self, purpose: Purpose) -> &G2Affine {
        &self.0[purpose.index()].key
    }

    pub(super) fn share(&self, purpose: Purpose, party: Party) -> Option<&G2Affine> {
        self.0[purpose.index()].shares.get(party.index())
    }
}
