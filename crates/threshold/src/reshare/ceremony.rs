use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Acknowledged, Committed, Dealt, Greeted, Outcome};
use crate::ceremony::{Error, Message, Pending, Rounds, Step};

/// A participant in whichever round it has reached.
pub enum Ceremony {
    /// Waiting for greetings.
    Greeted(Greeted),
    /// Waiting for commitments.
    Committed(Committed),
    /// Waiting for deals.
    Dealt(Dealt),
    /// Waiting for signatures and approvals.
    Acknowledged(Acknowledged),
}

impl Rounds for Ceremony {
    type Output = Outcome;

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
            Self::Greeted(state) => Step::next(Self::Committed, state.commit(inbox, rng)?),
            Self::Committed(state) => Step::next(Self::Dealt, state.deal(inbox)?),
            Self::Dealt(state) => {
                Step::next(Self::Acknowledged, state.check(inbox)?.acknowledge(identity))
            }
            Self::Acknowledged(state) => Step::Done(state.finish(inbox)?),
        })
    }
}
