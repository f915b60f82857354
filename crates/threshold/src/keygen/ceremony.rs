use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Acknowledged, Committed, Dealt, Error, Greeted, Message, Opened};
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

/// What a round leads to.
pub enum Step {
    /// The next state, and the messages to send.
    Next(Ceremony, Vec<Message>),
    /// The result.
    Done(Membership),
}

impl Ceremony {
    /// Takes one message from each peer and moves on by one round.
    pub fn advance(
        self,
        inbox: &[Message],
        identity: &Identity,
        rng: &mut impl CryptoRng,
    ) -> Result<Step, Error> {
        Ok(match self {
            Self::Greeted(state) => next(Self::Dealt, state.deal(inbox, rng)?),
            Self::Dealt(state) => next(Self::Committed, state.commit(inbox, rng)?),
            Self::Committed(state) => next(Self::Opened, state.open(inbox)?),
            Self::Opened(state) => {
                next(Self::Acknowledged, state.check(inbox)?.acknowledge(identity))
            }
            Self::Acknowledged(state) => Step::Done(state.finish(inbox)?),
        })
    }
}

fn next<S>(wrap: fn(S) -> Ceremony, (state, outbox): (S, Vec<Message>)) -> Step {
    Step::Next(wrap(state), outbox)
}
