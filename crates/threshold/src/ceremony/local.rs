//! Carries messages within one process, for tests.

use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Error, Message, Round, Rounds, Step};
use crate::sharing::Party;

/// Takes each party from its first step to its result. Before each round is delivered, `tamper`
/// may change the inboxes. A party that has failed sends nothing more.
pub(crate) fn run_rounds<R: Rounds>(
    rounds: &[Round],
    mut steps: Vec<Result<Step<R>, Error>>,
    identities: &[Identity],
    rng: &mut impl CryptoRng,
    mut tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<R::Output, Error>> {
    for &round in rounds {
        let mut inboxes = vec![Vec::new(); steps.len()];
        for (sender, step) in Party::up_to(steps.len()).zip(&mut steps) {
            if let Ok(Step::Next(_, outbox)) = step {
                for Message { peer, bytes } in outbox.drain(..) {
                    inboxes[peer.index()].push(Message { peer: sender, bytes });
                }
            }
        }
        tamper(round, &mut inboxes);
        let advanced = steps.into_iter().enumerate().map(|(index, step)| match step? {
            Step::Next(state, _) => state.advance(&inboxes[index], &identities[index], rng),
            Step::Done(_) => unreachable!("no party finishes before the last round"),
        });
        steps = advanced.collect();
    }
    let result = |step| match step? {
        Step::Done(output) => Ok(output),
        Step::Next(..) => unreachable!("every party finishes in the last round"),
    };
    steps.into_iter().map(result).collect()
}
