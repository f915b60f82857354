//! Which plans can be run, who takes part, and what the fingerprint covers.

use quorate_channel::Identity;
use quorate_testing::rng;
use quorate_threshold::ceremony::{Handover, Plan, PlanError, PlanFields};
use quorate_threshold::committee::{Error, Member, Roster};
use quorate_threshold::local::{run_locally, run_roster};

use crate::support::{FIRST, card, definition, party, reshare, roster, usual_plan};

fn check(roster: &Roster, parent: Option<(&[u8], &[usize])>) -> Result<Plan, PlanError> {
    let (parent, dealers) = parent.unzip();
    let dealers = dealers.unwrap_or_default().into();
    Plan::new(PlanFields { roster: roster.fields(), parent, dealers, transfers: vec![] })
}

fn plan(dealers: &[usize], members: Vec<Member>) -> Result<Plan, PlanError> {
    check(&Roster::new(2, members)?, Some((&FIRST[0].committee().encode(), dealers)))
}

fn cards(operators: &[usize]) -> Vec<Member> {
    operators.iter().copied().map(card).collect()
}

#[test]
fn the_new_members_come_first_and_then_the_dealers_that_leave() {
    assert_eq!(plan(&[1, 2, 3], cards(&[5, 2])).unwrap().participants(), cards(&[5, 2, 1, 3]));
    assert_eq!(plan(&[2, 3], cards(&[5, 2])).unwrap().participants(), cards(&[5, 2, 3]));
    assert_eq!(check(&roster(2, &[5, 2]), None).unwrap().participants(), cards(&[5, 2]));
}

#[test]
fn key_generation_takes_neither_dealers_nor_transfers() {
    let error = |dealers, transfers| {
        let roster = roster(2, &[1, 2]).fields();
        Plan::new(PlanFields { roster, parent: None, dealers, transfers }).err()
    };
    assert_eq!(error(vec![], vec![]), None);
    assert_eq!(error(vec![1, 2], vec![]), Some(PlanError::NoParent));
    assert_eq!(error(vec![], vec![1]), Some(PlanError::NoParent));
}

#[test]
fn dealers_are_enough_distinct_members_of_the_parent() {
    for (dealers, error) in [
        (&[2][..], PlanError::TooFewDealers { given: 1, needed: 2 }),
        (&[2, 2], PlanError::DealerOrder),
        (&[2, 1], PlanError::DealerOrder),
        (&[0, 1], PlanError::UnknownDealer(0)),
        (&[1, 4], PlanError::UnknownDealer(4)),
    ] {
        assert_eq!(plan(dealers, cards(&[1, 2, 3])).err(), Some(error));
    }
}

#[test]
fn only_a_member_that_does_not_deal_may_come_with_another_link_key() {
    let mut members = cards(&[1, 2, 3]);
    members[1].identity = members[1].identity.with_link_key(card(9).identity.link_key()).unwrap();
    assert_eq!(plan(&[1, 2], members.clone()).err(), Some(PlanError::DealerIdentity(party(2))));
    assert!(plan(&[1, 3], members).is_ok());
}

#[test]
fn a_newcomer_cannot_have_the_url_or_link_key_of_a_dealer_that_leaves() {
    let identity = card(9).identity.with_link_key(card(1).identity.link_key()).unwrap();
    for newcomer in [Member { url: card(1).url, ..card(9) }, Member { identity, ..card(9) }] {
        let members = vec![card(2), newcomer];
        assert_eq!(
            plan(&[1, 2], members.clone()).err(),
            Some(PlanError::Clash(party(1), party(2)))
        );
        assert!(plan(&[2, 3], members).is_ok());
    }
}

#[test]
fn at_most_32_take_part() {
    let mut members = cards(&Vec::from_iter(2..=32));
    let identity = Identity::from_seed(&[33; 32]).public();
    members.push(Member { url: "wss://last.example".into(), replicas: vec![], identity });
    assert_eq!(plan(&[1, 2], members.clone()).err(), Some(PlanError::TooManyParticipants(33)));
    assert!(plan(&[2, 3], members).is_ok());
}

#[test]
fn the_parent_is_checked_and_its_credential_types_are_kept() {
    let mut damaged = FIRST[0].committee().encode();
    *damaged.last_mut().unwrap() ^= 1;
    let error = check(&roster(2, &[1, 2]), Some((&damaged, &[1, 2]))).err();
    assert_eq!(error, Some(PlanError::Parent(Error::Signature(party(3)))));

    let issuing = |seconds| roster(2, &[1, 2]).issuing(vec![definition("card", seconds)]).unwrap();
    let parent = run_roster(&issuing(60), &mut rng(1), |_, _| ()).remove(0).unwrap();
    let error = |seconds| {
        Handover::new(parent.committee().clone(), &[1, 2], issuing(seconds), vec![]).err()
    };
    assert_eq!(error(60), None);
    assert_eq!(error(61), Some(Error::Redefined("card".into()).into()));
}

#[test]
fn the_fingerprint_covers_roster_parent_and_dealers() {
    let parent = &FIRST[0].committee().encode()[..];
    let other = &run_locally(2, 3, &mut rng(9))[0].committee().encode()[..];
    let plans = [
        check(&roster(2, &[1, 2, 3]), None),
        check(&roster(3, &[1, 2, 3]), None),
        check(&roster(2, &[1, 2, 3]), Some((parent, &[1, 2]))),
        check(&roster(2, &[1, 2, 4]), Some((parent, &[1, 2]))),
        check(&roster(2, &[1, 2, 3]), Some((parent, &[1, 3]))),
        check(&roster(2, &[1, 2, 3]), Some((other, &[1, 2]))),
    ];
    let digests = plans.map(|plan| plan.unwrap().digest());
    assert_eq!(std::collections::BTreeSet::from(digests).len(), digests.len());
}

#[test]
fn the_fingerprint_does_not_depend_on_which_approvals_a_copy_of_the_parent_has() {
    const APPROVAL: usize = 4 + 64;
    let members = reshare(&usual_plan(), &FIRST, 2);
    let (parent, whole) = (members[0].committee(), members[0].committee().encode());
    let mut trimmed = whole[..whole.len() - APPROVAL].to_vec();
    trimmed[whole.len() - 3 * APPROVAL - 4] = 2;
    let digest = |copy| check(parent.roster(), Some((copy, &[1, 2, 3]))).unwrap().digest();
    assert_eq!(digest(&whole), digest(&trimmed));
}
