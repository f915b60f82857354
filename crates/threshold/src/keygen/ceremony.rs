use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Acknowledged, Committed, Dealt, Greeted, Opened};
use crate::ceremony::{Error, Message, Pending, Rounds, Step};
use crate::committee::Membership;

/// A party in whichever round it has reached, for drivers that treat all rounds alike.
pub enum Ceremony {
    /// Waiting for greetings.
    Greeted(Greeted),
    /// Waiting for deals.
    Dealt(Dealt),
    /// Waiting for commitments.
    Committed(Committed),
    /// Waiting for openings.
    Opened(Opened),
    /// Waiting for acknowledgements.
    Acknowledged(Acknowledged),
}

impl Rounds for Ceremony {
    type Output = Membership;

    fn pending(&self) -> Option<Pending> {
        match self {
            Self::Acknowledged(state) => Some(state.pending()),
            _ => None,
        }
    }

    fn advance(
        self,
        inbox: &[Message],
        identity: &Identity,
        rng: &mut impl CryptoRng,
    ) -> Result<Step<Self>, Error> {
        Ok(match self {
            Self::Greeted(state) => Step::next(Self::Dealt, state.deal(inbox, rng)?),
            Self::Dealt(state) => Step::next(Self::Committed, state.commit(inbox, rng)?),
            Self::Committed(state) => Step::next(Self::Opened, state.open(inbox)?),
            Self::Opened(state) => {
                Step::next(Self::Acknowledged, state.check(inbox)?.acknowledge(identity))
            }
            Self::Acknowledged(state) => Step::Done(state.finish(inbox)?),
        })
    }
}
