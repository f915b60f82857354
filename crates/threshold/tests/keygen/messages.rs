//! Missing, repeated and malformed messages, and differing configurations.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use quorate_testing::{assert_not_debug, rng, seeded};
use quorate_threshold::ceremony::{Difference, Error, Fault, Message, PendingEpoch, Plan, Round};
use quorate_threshold::committee::{Membership, Purpose, Roster, Secret};
use quorate_threshold::driver::{Ceremony, Step};
use quorate_threshold::local::{local_identity, local_roster, run_locally};
use quorate_threshold::reshare::Epochs;
use quorate_wire::Malformed;

use crate::support::{HEADER, Inboxes, errors, members, message, party, run, run_changing};

const ROUNDS: [Round; 5] =
    [Round::Greeting, Round::Deal, Round::Commitment, Round::Opening, Round::Acknowledgement];

fn first_error(round: Round, tamper: impl FnMut(&mut Inboxes)) -> Error {
    errors(&run_changing(round, tamper)).remove(0).expect("party 1 fails")
}

fn begin(roster: Roster, number: usize, operator: usize) -> Result<Step, Error> {
    let (plan, identity) = (Plan::Keygen(roster), local_identity(party(operator)));
    Ceremony::begin(plan, party(number), &identity, None, Epochs::default(), &mut rng(2))
}

fn malformed(fault: &'static str) -> Error {
    Error::Cheated(party(3), Malformed(fault).into())
}

#[test]
fn a_missing_message_names_its_sender_without_blame() {
    for round in ROUNDS {
        let error = first_error(round, |inboxes| inboxes[0].retain(|sent| sent.peer != party(3)));
        assert_eq!((error.clone(), error.culprit()), (Error::Missing(party(3)), None));
    }
}

#[test]
fn a_second_message_is_refused() {
    for round in ROUNDS {
        let error = first_error(round, |inboxes| inboxes[0].extend_from_within(1..));
        assert_eq!(error, Error::Cheated(party(3), Fault::Duplicate));
    }
}

#[test]
fn a_message_from_no_peer_is_refused() {
    for stranger in [1, 4].map(party) {
        let error = first_error(Round::Deal, |inboxes| inboxes[0][0].peer = stranger);
        assert_eq!(error, Error::Stranger(stranger));
    }
}

#[test]
fn a_message_of_the_wrong_length_or_round_is_blamed() {
    for round in ROUNDS {
        let changed =
            |change: fn(&mut Vec<u8>)| first_error(round, |all| change(message(all, 3, 1)));
        assert_eq!(changed(Vec::clear), malformed("too few bytes"));
        assert_eq!(changed(|bytes| bytes[1] ^= 1), malformed("the wrong round number"));
        assert_eq!(changed(|bytes| bytes.push(0)).culprit(), Some(party(3)));
        assert_eq!(changed(|bytes| bytes.truncate(bytes.len() - 1)).culprit(), Some(party(3)));
    }
}

#[test]
fn a_dealt_scalar_out_of_range_is_blamed() {
    let error = first_error(Round::Deal, |inboxes| message(inboxes, 3, 1)[HEADER..].fill(0xff));
    assert_eq!(error, malformed("a scalar out of range"));
}

#[test]
fn the_order_of_arrival_does_not_matter() {
    let reversed = run(3, 4, |_, inboxes| inboxes.iter_mut().for_each(|inbox| inbox.reverse()));
    for (result, honest) in reversed.into_iter().zip(run_locally(3, 4, &mut rng(1))) {
        assert_eq!(result.unwrap().committee(), honest.committee());
    }
}

#[test]
fn two_ceremonies_of_one_roster_give_different_keys() {
    let [first, second] = [1, 2].map(|seed| run_locally(2, 2, &mut rng(seed)).remove(0));
    for purpose in Purpose::ALL {
        assert_ne!(first.committee().public_key(purpose), second.committee().public_key(purpose));
    }
}

#[test]
fn secrets_are_not_printed() {
    assert_not_debug!(Membership, Message, PendingEpoch, Secret);
}

#[test]
fn a_peer_with_another_configuration_is_named_without_blame() {
    let mut moved = members(3);
    moved[1].url.push_str(":8443");
    let mut reordered = members(3);
    reordered.swap(0, 1);
    let mut rekeyed = members(3);
    rekeyed[1].identity = local_identity(party(9)).public();
    let others = [moved, reordered, rekeyed, members(4)]
        .map(|members| (Roster::new(2, members).unwrap(), Difference::Roster));
    for (roster, difference) in
        others.into_iter().chain([(local_roster(3, 3), Difference::Threshold(3))])
    {
        let Ok(Step::Next(_, outbox)) = begin(roster, 3, 3) else { panic!("it is listed") };
        let error = first_error(Round::Greeting, |inboxes| {
            message(inboxes, 3, 1).clone_from(&outbox[0].bytes)
        });
        assert_eq!(
            (error.clone(), error.culprit()),
            (Error::Configuration(party(3), difference), None)
        );
    }
    let error = first_error(Round::Greeting, |inboxes| *message(inboxes, 3, 1) = vec![2]);
    assert_eq!(error, Error::Configuration(party(3), Difference::Version(2)));
}

#[test]
fn a_node_must_be_listed_under_its_own_number() {
    for number in [2, 4] {
        let begun = begin(local_roster(2, 3), number, 1);
        assert_eq!(begun.err(), Some(Error::NotListed(party(number))));
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_flipped_bit_stops_its_recipient_and_gets_no_honest_party_blamed(
        round in select(&ROUNDS[..]),
        to in 1..=2usize,
        position: Index,
        bit in 0..8u8,
    ) {
        let errors = errors(&run_changing(round, |inboxes| {
            *position.get_mut(message(inboxes, 3, to)) ^= 1u8 << bit;
        }));
        prop_assert!(errors[to - 1].is_some());
        for culprit in errors.iter().flatten().filter_map(Error::culprit) {
            prop_assert_eq!(culprit, party(3));
        }
    }
}
