//! Takes a participant through the rounds of [`keygen`] or [`reshare`].

use quorate_channel::Identity;
use rand_core::CryptoRng;

use crate::ceremony::{Acknowledged, Error, Message, PendingEpoch, Plan, Seat};
use crate::committee::Committee;
use crate::sharing::Party;
use crate::{keygen, reshare};

/// A participant in whichever round it has reached.
pub struct Ceremony(Box<State>);

enum State {
    KeygenGreeted(keygen::Greeted),
    KeygenDealt(keygen::Dealt),
    KeygenCommitted(keygen::Committed),
    KeygenOpened(keygen::Opened),
    ReshareGreeted(reshare::Greeted),
    ReshareCommitted(reshare::Committed),
    ReshareDealt(reshare::Dealt),
    Acknowledged(Acknowledged),
}

/// What a round leads to.
pub enum Step {
    /// The next state, and the messages to send.
    Next(Ceremony, Vec<Message>),
    /// The new epoch. A member's secret for it is the one that [`Ceremony::pending`] gave.
    Done(Box<Committee>),
}

impl Ceremony {
    /// Starts as participant `party` of a plan that this node's operator has approved. Only a
    /// resharing uses `epochs`, and only its dealers their stored `secret` of the parent epoch.
    pub fn begin(
        plan: Plan,
        party: Party,
        identity: &Identity,
        secret: Option<&[u8]>,
        epochs: reshare::Epochs,
        rng: &mut impl CryptoRng,
    ) -> Result<Step, Error> {
        let listed = plan.participants().get(party.index());
        if listed.is_none_or(|member| member.identity != identity.public()) {
            return Err(Error::NotListed(party));
        }
        let seat = Seat { size: plan.participants().len(), party };
        Ok(match plan {
            Plan::Keygen(roster) => {
                next(State::KeygenGreeted, keygen::Greeted::begin(roster, seat, rng))
            }
            Plan::Reshare(plan) => next(
                State::ReshareGreeted,
                reshare::Greeted::begin(plan, seat, secret, epochs, rng)?,
            ),
        })
    }

    /// What must be stored before the messages that came with this state leave.
    pub fn pending(&self) -> Option<PendingEpoch> {
        match &*self.0 {
            State::Acknowledged(state) => Some(state.pending()),
            _ => None,
        }
    }

    /// Takes one message from each peer and moves on by one round.
    pub fn advance(
        self,
        inbox: &[Message],
        identity: &Identity,
        rng: &mut impl CryptoRng,
    ) -> Result<Step, Error> {
        Ok(match *self.0 {
            State::KeygenGreeted(state) => next(State::KeygenDealt, state.deal(inbox, rng)?),
            State::KeygenDealt(state) => next(State::KeygenCommitted, state.commit(inbox, rng)?),
            State::KeygenCommitted(state) => next(State::KeygenOpened, state.open(inbox)?),
            State::KeygenOpened(state) => {
                next(State::Acknowledged, state.check(inbox, identity)?.acknowledge(identity))
            }
            State::ReshareGreeted(state) => {
                next(State::ReshareCommitted, state.commit(inbox, rng)?)
            }
            State::ReshareCommitted(state) => next(State::ReshareDealt, state.deal(inbox)?),
            State::ReshareDealt(state) => {
                next(State::Acknowledged, state.check(inbox)?.acknowledge(identity))
            }
            State::Acknowledged(state) => Step::Done(Box::new(state.finish(inbox)?)),
        })
    }
}

fn next<S>(wrap: fn(S) -> State, (state, outbox): (S, Vec<Message>)) -> Step {
    Step::Next(Ceremony(Box::new(wrap(state))), outbox)
}
