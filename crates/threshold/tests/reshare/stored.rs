//! The secret that a member stores before it acknowledges, and the formats on disk.

use quorate_channel::Identity;
use quorate_testing::{hex_field, json, rng};
use quorate_threshold::ceremony::{Message, Pending, Rounds, Step};
use quorate_threshold::committee::{Committee, Error, Membership};
use quorate_threshold::keygen::local_identity;
use quorate_threshold::{keygen, reshare};

use crate::support::{FIRST, nodes, party, roster, usual_plan};

/// Runs until the acknowledgements are made. Nobody may have had anything to store before.
fn pending_after<R: Rounds>(
    rounds: usize,
    mut steps: Vec<Step<R>>,
    identities: &[Identity],
) -> (Vec<Option<Pending>>, Vec<R::Output>) {
    let (mut pending, rng) = (Vec::new(), &mut rng(3));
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
        pending = states.iter().map(R::pending).collect();
        let advanced = states.into_iter().enumerate().map(|(index, state)| {
            state.advance(&inboxes[index], &identities[index], rng).expect("all are honest")
        });
        steps = advanced.collect();
    }
    let outputs = steps.into_iter().map(|step| match step {
        Step::Done(output) => output,
        Step::Next(..) => panic!("it has more rounds"),
    });
    (pending, outputs.collect())
}

/// Whose place a node takes if it crashes after storing and fetches the certificate later.
fn recovered(pending: Option<Pending>, committee: &Committee) -> Option<usize> {
    let Pending { epoch, digest, secret } = pending.expect("everyone stores something");
    assert_eq!(epoch, committee.epoch());
    assert_eq!(&digest == committee.digest(), !secret.is_empty());
    Some(Membership::restore(committee.clone(), &secret).ok()?.party().number())
}

#[test]
fn key_generation_hands_out_the_secret_with_the_acknowledgements() {
    let identities = [1, 2].map(party).map(local_identity);
    let steps = identities.iter().zip(1..).map(|(identity, number)| {
        let rng = &mut rng(10 + number as u64);
        let begun = keygen::Greeted::begin(roster(2, &[1, 2]), party(number), identity, rng);
        Step::next(keygen::Ceremony::Greeted, begun.unwrap())
    });
    let (pending, results) = pending_after(5, steps.collect(), &identities);
    let places = pending.into_iter().map(|each| recovered(each, results[0].committee()));
    assert_eq!(Vec::from_iter(places), [Some(1), Some(2)]);
}

#[test]
fn resharing_does_so_for_new_members_and_gives_a_leaver_only_the_number() {
    let begun = nodes(&usual_plan(), &FIRST).into_iter().zip(1..).map(|(node, number)| {
        let reshare::Node { plan, identity, secret, epochs } = node;
        let (secret, rng) = (secret.as_deref().map(Vec::as_slice), &mut rng(10 + number as u64));
        let begun =
            reshare::Greeted::begin(plan.into(), party(number), &identity, secret, epochs, rng);
        (Step::next(reshare::Ceremony::Greeted, begun.unwrap()), identity)
    });
    let (steps, identities): (_, Vec<_>) = begun.unzip();
    let (pending, results) = pending_after(4, steps, &identities);
    let places = pending.into_iter().map(|each| recovered(each, results[3].committee()));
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
    let committee = Committee::decode_after(&second, Some(&first)).unwrap();
    assert_eq!(Membership::restore(committee, &secret).unwrap().party(), party(2));
}
