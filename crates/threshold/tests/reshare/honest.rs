//! What a resharing keeps and what it changes.

use proptest::prelude::*;
use proptest::sample::subsequence;
use quorate_curve::{G2Affine, G2Projective, Group, Scalar};
use quorate_testing::{rng, seeded};
use quorate_threshold::ceremony::Handover;
use quorate_threshold::committee::{Committee, Error, Membership, Purpose, Roster};
use quorate_threshold::local::run_locally;
use quorate_threshold::sharing::lagrange_at_zero;

use crate::support::{FIRST, card, reshare, roster, run, share};

fn hold_the_key(members: &[&Membership], purpose: Purpose) -> bool {
    let set: Vec<_> = members.iter().map(|member| member.party()).collect();
    let weighted = members.iter().map(|m| lagrange_at_zero(&set, m.party()) * share(m, purpose));
    let key = G2Projective::generator() * weighted.sum::<Scalar>();
    G2Affine::from(key) == *members[0].committee().public_key(purpose)
}

/// A threshold, a size and dealers for the old epoch.
fn old_epoch() -> impl Strategy<Value = (usize, usize, Vec<usize>)> {
    (2..=5usize).prop_flat_map(|size| (2..=size, Just(size))).prop_flat_map(|(threshold, size)| {
        (Just(threshold), Just(size), subsequence(Vec::from_iter(1..=size), threshold..=size))
    })
}

/// A threshold and operators for the new epoch.
fn new_epoch() -> impl Strategy<Value = (usize, Vec<usize>)> {
    let operators = subsequence(Vec::from_iter(1..=8usize), 2..=5).prop_shuffle();
    operators.prop_flat_map(|operators| (2..=operators.len(), Just(operators)))
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_keys_stay_and_only_a_quorum_of_one_epoch_holds_them(
        (old_threshold, old_size, dealers) in old_epoch(),
        (threshold, operators) in new_epoch(),
        seed: u64,
    ) {
        let old = run_locally(old_threshold, old_size, &mut rng(seed));
        let parent = old[0].committee();
        let plan = Handover::new(parent.clone(), &dealers, roster(threshold, &operators), vec![]).unwrap();
        let new = reshare(&plan, &old, !seed);
        prop_assert_eq!(new.len(), operators.len());
        let committee = Committee::decode_in_chain(&new[0].committee().encode(), Some(&parent.encode()), &[]);
        prop_assert_eq!(committee.as_ref(), Ok(new[0].committee()));

        for purpose in Purpose::ALL {
            prop_assert_eq!(new[0].committee().public_key(purpose), parent.public_key(purpose));
            for mask in 1..1 << new.len() {
                let mut chosen: Vec<_> =
                    new.iter().filter(|m| mask >> (m.party().number() - 1) & 1 == 1).collect();
                prop_assert_eq!(hold_the_key(&chosen, purpose), chosen.len() >= threshold);
                if let Some(stale) = old.get(chosen[0].party().number() - 1) {
                    chosen[0] = stale;
                    prop_assert!(!hold_the_key(&chosen, purpose));
                }
            }
        }
    }
}

#[test]
fn a_refresh_renews_every_share_and_link_key_and_can_be_repeated() {
    let refresh = |old: &[Membership], seed| {
        let parent = old[0].committee();
        let plan =
            Handover::new(parent.clone(), &[1, 2, 3], parent.roster().clone(), vec![]).unwrap();
        reshare(&plan, old, seed)
    };
    let second = refresh(&FIRST, 2);
    let third = refresh(&second, 3);
    assert_eq!(third[0].committee().epoch(), 3);
    for (old, new) in FIRST.iter().zip(&second).chain(second.iter().zip(&third)) {
        let [before, after] =
            [old, new].map(|m| &m.committee().roster().member(m.party()).unwrap().identity);
        assert_eq!(before.signing_key(), after.signing_key());
        assert_ne!(before.link_key(), after.link_key());
        let restore = |from: &Membership| {
            Membership::restore(new.committee().clone(), &from.secret()).map(|m| m.party())
        };
        assert_eq!(restore(new), Ok(new.party()));
        assert_eq!(restore(old), Err(Error::ForeignSecret));
    }

    // Operator 2 has lost its store, and comes back with only its seed.
    let parent = third[0].committee();
    let mut members = parent.roster().members().to_vec();
    members[1] = card(2);
    let repair =
        Handover::new(parent.clone(), &[1, 3], Roster::new(2, members).unwrap(), vec![]).unwrap();
    let repaired = reshare(&repair, &third, 4);
    assert!(hold_the_key(&[&repaired[1], &repaired[2]], Purpose::Bbs));
}

#[test]
fn the_new_epoch_is_above_every_attempt_that_a_participant_acknowledged() {
    let results =
        run(|nodes| (nodes[1].epochs.highest, nodes[3].epochs.highest) = (4, 6), |_, _| ());
    assert!(results.iter().all(|result| result.as_ref().unwrap().0.epoch() == 7));
}

#[test]
fn the_largest_number_of_participants_agree() {
    let roster = roster(3, &Vec::from_iter(2..=32));
    let plan = Handover::new(FIRST[0].committee().clone(), &[1, 3], roster, vec![]).unwrap();
    assert_eq!(plan.participants().len(), 32);
    let new = reshare(&plan, &FIRST, 2);
    assert!(hold_the_key(&[&new[0], &new[15], &new[30]], Purpose::Vrf));
}
