//! Whole ceremonies in one process, for tests. The identities here are not secret.

use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Ceremony, Error, Greeted, Message, Round, Step};
use crate::committee::{Member, Membership, Roster};
use crate::sharing::Party;

const ROUNDS: [Round; 5] =
    [Round::Greeting, Round::Deal, Round::Commitment, Round::Opening, Round::Acknowledgement];

/// The identity of a member of [`local_roster`].
pub fn local_identity(party: Party) -> Identity {
    Identity::from_seed(&[party.number() as u8; 32])
}

/// A roster of made-up members.
///
/// # Panics
/// Unless 2 <= `threshold` <= `size` <= 32.
pub fn local_roster(threshold: usize, size: usize) -> Roster {
    let members = (1..=size).map(|number| Member {
        url: format!("wss://issuer-{number}.example"),
        identity: local_identity(Party::new(number).expect("the size is valid")).public(),
    });
    Roster::new(threshold, members.collect()).expect("the threshold and size are valid")
}

/// Runs the real rounds among honest parties, and gives their results in roster order.
///
/// # Panics
/// Unless 2 <= `threshold` <= `size` <= 32.
pub fn run_locally(threshold: usize, size: usize, rng: &mut impl CryptoRng) -> Vec<Membership> {
    let results = run_tampered(threshold, size, rng, |_, _| ());
    results.into_iter().map(|result| result.expect("honest parties succeed")).collect()
}

/// Like [`run_locally`], but before each round is delivered `tamper` may change the inboxes of all
/// parties, which are in roster order. A party that has failed sends nothing more.
pub fn run_tampered(
    threshold: usize,
    size: usize,
    rng: &mut impl CryptoRng,
    mut tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Membership, Error>> {
    let roster = local_roster(threshold, size);
    let begin = |party| {
        let (state, outbox) = Greeted::begin(roster.clone(), party, &local_identity(party), rng)?;
        Ok(Step::Next(Ceremony::Greeted(state), outbox))
    };
    let mut steps: Vec<Result<Step, Error>> = roster.parties().map(begin).collect();
    for round in ROUNDS {
        let mut inboxes = vec![Vec::new(); size];
        for (sender, step) in roster.parties().zip(&mut steps) {
            if let Ok(Step::Next(_, outbox)) = step {
                for Message { peer, bytes } in outbox.drain(..) {
                    inboxes[peer.index()].push(Message { peer: sender, bytes });
                }
            }
        }
        tamper(round, &mut inboxes);
        let advance = |(party, step): (Party, Result<Step, Error>)| match step? {
            Step::Next(state, _) => {
                state.advance(&inboxes[party.index()], &local_identity(party), rng)
            }
            Step::Done(_) => unreachable!("no party finishes before the last round"),
        };
        steps = roster.parties().zip(steps).map(advance).collect();
    }
    let result = |step| match step? {
        Step::Done(membership) => Ok(membership),
        Step::Next(..) => unreachable!("every party finishes in the last round"),
    };
    steps.into_iter().map(result).collect()
}
