//! Whole ceremonies in one process, for tests. The identities here are not secret.

use quorate_channel::Identity;
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::ceremony::Round::{self, Acknowledgement, Commitment, Deal, Greeting, Opening};
use crate::ceremony::{Error, Message, Plan};
use crate::committee::{Committee, Member, Membership, Roster};
use crate::driver::{Ceremony, Step};
use crate::reshare::Epochs;
use crate::sharing::Party;

/// What one participant brings.
pub struct Node {
    /// The plan that its operator approved.
    pub plan: Plan,
    /// Its keys.
    pub identity: Identity,
    /// Its stored secret: of the parent epoch, and then of the one that it acknowledges.
    pub secret: Option<Zeroizing<Vec<u8>>>,
    /// The epochs that it has seen.
    pub epochs: Epochs,
}

/// The new epoch, and a participant's place in it unless it has left.
pub type Outcome = (Committee, Option<Membership>);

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
        replicas: Vec::new(),
        identity: local_identity(Party::new(number).expect("the size is valid")).public(),
    });
    Roster::new(threshold, members.collect()).expect("the threshold and size are valid")
}

/// Key generation among the honest members of a [`local_roster`].
pub fn run_locally(threshold: usize, size: usize, rng: &mut impl CryptoRng) -> Vec<Membership> {
    let results = run_roster(&local_roster(threshold, size), rng, |_, _| ());
    results.into_iter().map(|result| result.expect("honest parties succeed")).collect()
}

/// Key generation by [`run_tampered`], among members that each have their [`local_identity`].
pub fn run_roster(
    roster: &Roster,
    rng: &mut impl CryptoRng,
    tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Membership, Error>> {
    let (plan, epochs) = (Plan::Keygen(roster.clone()), Epochs::default());
    let node = |identity| Node { plan: plan.clone(), identity, secret: None, epochs };
    let nodes = roster.parties().map(local_identity).map(node).collect();
    let outcomes = run_tampered(nodes, rng, tamper).into_iter();
    outcomes.map(|outcome| Ok(outcome?.1.expect("nobody leaves"))).collect()
}

/// Runs the real rounds among the participants, given in order. Before each round is delivered,
/// `tamper` may change their inboxes. A participant that has failed sends nothing more.
pub fn run_tampered(
    mut nodes: Vec<Node>,
    rng: &mut impl CryptoRng,
    mut tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Outcome, Error>> {
    let rounds: &[Round] = match nodes[0].plan {
        Plan::Keygen(_) => &[Greeting, Deal, Commitment, Opening, Acknowledgement],
        Plan::Reshare(_) => &[Greeting, Commitment, Deal, Acknowledgement],
    };
    let begin = |(party, node): (_, &Node)| {
        let secret = node.secret.as_deref().map(Vec::as_slice);
        Ceremony::begin(node.plan.clone(), party, &node.identity, secret, node.epochs, rng)
    };
    let mut steps: Vec<_> = Party::up_to(nodes.len()).zip(&nodes).map(begin).collect();
    for &round in rounds {
        let mut inboxes = vec![Vec::new(); steps.len()];
        for (sender, step) in Party::up_to(steps.len()).zip(&mut steps) {
            let Ok(Step::Next(state, outbox)) = step else { continue };
            if let Some(pending) = state.pending() {
                nodes[sender.index()].secret = Some(pending.secret.clone().into());
            }
            for Message { peer, bytes } in outbox.drain(..) {
                inboxes[peer.index()].push(Message { peer: sender, bytes });
            }
        }
        tamper(round, &mut inboxes);
        let advanced = steps.into_iter().enumerate().map(|(index, step)| match step? {
            Step::Next(state, _) => state.advance(&inboxes[index], &nodes[index].identity, rng),
            Step::Done(_) => unreachable!("no party finishes before the last round"),
        });
        steps = advanced.collect();
    }
    let outcome = |(step, node): (Result<_, _>, Node)| {
        let Step::Done(committee) = step? else { unreachable!("the last round is over") };
        let restore =
            |secret: Zeroizing<Vec<u8>>| Membership::restore(*committee.clone(), &secret).ok();
        let membership = node.secret.and_then(restore);
        Ok((*committee, membership))
    };
    steps.into_iter().zip(nodes).map(outcome).collect()
}

// These tests read secret shares, which only this crate can.
#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use quorate_curve::{G2Affine, G2Projective, Group, Scalar};
    use quorate_testing::{rng, seeded};

    use super::*;
    use crate::committee::Purpose;
    use crate::sharing::{MAX_PARTIES, lagrange_at_zero};

    fn public_form(secret: Scalar) -> G2Affine {
        (G2Projective::generator() * secret).into()
    }

    fn interpolate_to_the_key(members: &[&Membership], purpose: Purpose) -> bool {
        let set: Vec<Party> = members.iter().map(|member| member.party()).collect();
        let weighted = members.iter().map(|m| lagrange_at_zero(&set, m.party()) * m.share(purpose));
        public_form(weighted.sum()) == *members[0].committee().public_key(purpose)
    }

    proptest! {
        #![proptest_config(seeded(10))]

        #[test]
        fn every_quorum_holds_the_key_and_no_smaller_set_does(
            (threshold, size) in (2..=6usize).prop_flat_map(|size| (2..=size, Just(size))),
            seed: u64,
        ) {
            let members = run_locally(threshold, size, &mut rng(seed));
            for (mask, purpose) in (1..1 << size).flat_map(|mask| Purpose::ALL.map(|p| (mask, p))) {
                let chosen: Vec<_> =
                    members.iter().filter(|member| mask >> member.party().index() & 1 == 1).collect();
                prop_assert_eq!(interpolate_to_the_key(&chosen, purpose), chosen.len() >= threshold);
            }
        }
    }

    #[test]
    fn the_largest_committee_agrees_on_keys_that_its_shares_match() {
        let members = run_locally(22, MAX_PARTIES, &mut rng(1));
        let committee = Committee::decode(&members[0].committee().encode()).unwrap();
        let members: Vec<_> = members.iter().collect();
        for purpose in Purpose::ALL {
            for member in &members {
                assert_eq!(*member.committee(), committee);
                let public_share = committee.public_share(purpose, member.party());
                assert_eq!(public_share, Some(&public_form(*member.share(purpose))));
            }
            assert!(members.windows(22).all(|set| interpolate_to_the_key(set, purpose)));
            assert!(!members.windows(21).any(|set| interpolate_to_the_key(set, purpose)));
        }
    }
}
