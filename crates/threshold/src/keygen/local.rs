//! Whole ceremonies in one process, for tests. The identities here are not secret.

use quorate_channel::Identity;
use rand_core::CryptoRng;

use super::{Ceremony, Greeted};
use crate::ceremony::{Error, Message, Round, Step, run_rounds};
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
        replicas: Vec::new(),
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
    tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Membership, Error>> {
    run_roster(&local_roster(threshold, size), rng, tamper)
}

/// The same for a [`local_roster`] that has been given definitions.
pub fn run_roster(
    roster: &Roster,
    rng: &mut impl CryptoRng,
    tamper: impl FnMut(Round, &mut [Vec<Message>]),
) -> Vec<Result<Membership, Error>> {
    let begin = |party| {
        let (state, outbox) = Greeted::begin(roster.clone(), party, &local_identity(party), rng)?;
        Ok(Step::Next(Ceremony::Greeted(state), outbox))
    };
    let steps = roster.parties().map(begin).collect();
    let identities: Vec<_> = roster.parties().map(local_identity).collect();
    run_rounds(&ROUNDS, steps, &identities, rng, tamper)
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
        let committee = crate::committee::Committee::decode(&members[0].committee().encode());
        let committee = committee.unwrap();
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
