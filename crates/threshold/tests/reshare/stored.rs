//! The secret that a member stores before it acknowledges, and the formats on disk.

use quorate_testing::{hex_field, json, rng};
use quorate_threshold::ceremony::{Message, PendingEpoch, Plan};
use quorate_threshold::committee::{Committee, Error, Membership};
use quorate_threshold::driver::{Ceremony, Step};
use quorate_threshold::local::{Node, local_identity};
use quorate_threshold::reshare::Epochs;

use crate::support::{FIRST, nodes, party, roster, usual_plan};

/// Runs until the acknowledgements are made. Nobody may have had anything to store before.
fn pending_after(rounds: usize, nodes: &[Node]) -> (Vec<Option<PendingEpoch>>, Vec<Committee>) {
    let (mut pending, rng) = (Vec::new(), &mut rng(3));
    let begun = nodes.iter().zip(1..).map(|(Node { plan, identity, secret, epochs }, number)| {
        let secret = secret.as_deref().map(Vec::as_slice);
        let begun = Ceremony::begin(plan.clone(), party(number), identity, secret, *epochs, rng);
        begun.expect("all are listed")
    });
    let mut steps: Vec<_> = begun.collect();
    for _ in 0..rounds {
        assert!(pending.iter().all(Option::is_none));
        let mut inboxes = vec![Vec::new(); steps.len()];
        let mut states = Vec::new();
        for (step, sender) in steps.into_iter().zip(1..) {
            let Step::Next(state, outbox) = step else { panic!("it ended early") };
            for Message { peer, bytes } in outbox {
                inboxes[peer.number() - 1].push(Message { peer: party(sender), bytes });
            }
            states.push(state);
        }
        pending = states.iter().map(Ceremony::pending).collect();
        let advanced = states.into_iter().enumerate().map(|(index, state)| {
            state.advance(&inboxes[index], &nodes[index].identity, rng).expect("all are honest")
        });
        steps = advanced.collect();
    }
    let outputs = steps.into_iter().map(|step| match step {
        Step::Done(committee) => *committee,
        Step::Next(..) => panic!("it has more rounds"),
    });
    (pending, outputs.collect())
}

/// Whose place a node takes if it crashes after storing and fetches the certificate later.
fn recovered(pending: Option<PendingEpoch>, committee: &Committee) -> Option<usize> {
    let PendingEpoch { epoch, digest, secret } = &pending.expect("everyone stores something");
    assert_eq!(*epoch, committee.epoch());
    assert_eq!(digest == committee.digest(), !secret.is_empty());
    Some(Membership::restore(committee.clone(), secret).ok()?.party().number())
}

#[test]
fn key_generation_hands_out_the_secret_with_the_acknowledgements() {
    let (plan, epochs) = (Plan::Keygen(roster(2, &[1, 2])), Epochs::default());
    let node = |identity| Node { plan: plan.clone(), identity, secret: None, epochs };
    let (pending, results) = pending_after(5, &[1, 2].map(party).map(local_identity).map(node));
    let places = pending.into_iter().map(|each| recovered(each, &results[0]));
    assert_eq!(Vec::from_iter(places), [Some(1), Some(2)]);
}

#[test]
fn resharing_does_so_for_new_members_and_gives_a_leaver_only_the_number() {
    let (pending, results) = pending_after(4, &nodes(&usual_plan(), &FIRST));
    let places = pending.into_iter().map(|each| recovered(each, &results[3]));
    assert_eq!(Vec::from_iter(places), [Some(1), Some(2), Some(3), None]);
}

#[test]
fn every_part_of_a_secret_is_checked() {
    let restore = |secret: &[u8]| Membership::restore(FIRST[0].committee().clone(), secret).err();
    for part in 0..4 {
        let (mut mixed, range) = (FIRST[0].secret(), 1 + 32 * part..1 + 32 * (part + 1));
        mixed[range.clone()].copy_from_slice(&FIRST[1].secret()[range]);
        assert_eq!(restore(&mixed), Some(Error::ForeignSecret));
    }
    assert_eq!(restore(&[2]), Some(Error::Version(2)));
    assert!(matches!(restore(&FIRST[0].secret()[..128]), Some(Error::Malformed(_))));
}

#[test]
fn certificates_and_a_secret_of_version_1_still_open() {
    let fixture = json(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reshare/stored-v1.json"));
    let [first, second, secret] = ["first", "second", "secret"].map(|key| hex_field(&fixture[key]));
    assert_eq!(Committee::decode(&first).unwrap().epoch(), 1);
    let committee = Committee::decode_in_chain(&second, Some(&first), &[]).unwrap();
    assert_eq!(Membership::restore(committee, &secret).unwrap().party(), party(2));
}
