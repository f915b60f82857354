use quorate_curve::{G2Affine, Scalar, generator_g2_times};
use zeroize::Zeroizing;

use super::{Committee, Error, Purpose, Secret};
use crate::sharing::Party;

/// What one node holds after a ceremony: the committee, its own number and its secret shares.
pub struct Membership {
    committee: Committee,
    party: Party,
    secret: Secret,
}

impl Membership {
    /// Finds the member whose public shares and link key all match a stored [`Secret`].
    pub fn restore(committee: Committee, secret: &[u8]) -> Result<Self, Error> {
        let secret = Secret::decode(secret)?;
        let link = secret.link_key().public();
        let points =
            Purpose::ALL.map(|purpose| G2Affine::from(generator_g2_times(secret.share(purpose))));
        let roster = committee.roster();
        let holder = roster.parties().zip(roster.members()).find(|&(party, member)| {
            let matches = |(purpose, point)| committee.public_share(purpose, party) == Some(point);
            *member.identity.link_key() == link
                && Purpose::ALL.into_iter().zip(&points).all(matches)
        });
        let (party, _) = holder.ok_or(Error::ForeignSecret)?;
        Ok(Self { committee, party, secret })
    }

    /// What [`Membership::restore`] takes.
    pub fn secret(&self) -> Zeroizing<Vec<u8>> {
        self.secret.encode()
    }

    /// The committee that this node belongs to.
    pub fn committee(&self) -> &Committee {
        &self.committee
    }

    /// This node's number.
    pub fn party(&self) -> Party {
        self.party
    }

    /// This node's share p(i) of the key for one purpose.
    pub(crate) fn share(&self, purpose: Purpose) -> &Scalar {
        self.secret.share(purpose)
    }
}
