//! Whole resharings in one process, for tests.

use quorate_channel::Identity;
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Ceremony, Epochs, Greeted, Outcome};
use crate::ceremony::{Error, Handover, Message, Round, Step, run_rounds};
use crate::sharing::Party;

const ROUNDS: [Round; 4] =
    [Round::Greeting, Round::Commitment, Round::Deal, Round::Acknowledgement];

/// What one participant brings.
pub struct Node {
    /// The plan that its operator approved.
    pub plan: Handover,
    /// Its keys.
    pub identity: Identity,
    /// Its stored secret of the parent epoch.
    pub secret: Option<Zeroizing<Vec<u8>>>,
    /// The epochs that it has seen.
    pub epochs: Epochs,
}

/// Runs the real rounds among the participants, given in order. Before each round is delivered,
/// `tamper` may change their inboxes. A participant that has failed sends nothing more.
pub fn run_tampered(
    nodes: Vec<Node>,
    rng: &mut impl CryptoRng,
    tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Outcome, Error>> {
    let begin = |(party, Node { plan, identity, secret, epochs })| {
        let secret = secret.as_deref().map(Vec::as_slice);
        let begun = Greeted::begin(Box::new(plan), party, &identity, secret, epochs, rng);
        (begun.map(|begun| Step::next(Ceremony::Greeted, begun)), identity)
    };
    let (steps, identities): (_, Vec<_>) = Party::up_to(nodes.len()).zip(nodes).map(begin).unzip();
    run_rounds(&ROUNDS, steps, &identities, rng, tamper)
}
