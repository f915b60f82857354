use std::fmt;

use quorate_curve::Scalar;
use zeroize::Zeroizing;

use super::{Committee, Purpose};
use crate::sharing::Party;

/// One secret scalar for each purpose. Boxed, so that moving its owner leaves no copy behind.
pub(crate) type Shares = Box<Zeroizing<[Scalar; Purpose::ALL.len()]>>;

/// What one node holds after a ceremony: the committee, its own number and its secret shares.
pub struct Membership {
    committee: Committee,
    party: Party,
    shares: Shares,
}

impl Membership {
    pub(crate) fn new(committee: Committee, party: Party, shares: Shares) -> Self {
        Self { committee, party, shares }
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
        &self.shares[purpose.index()]
    }
}

impl fmt::Debug for Membership {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Membership").field("party", &self.party).finish_non_exhaustive()
    }
}
