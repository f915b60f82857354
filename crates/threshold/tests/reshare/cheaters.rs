//! A cheater is participant 3 of the usual plan, whose messages the test rewrites on their way.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use quorate_curve::{CurveAffine, G2_BYTES, G2Affine, SCALAR_BYTES};
use quorate_testing::seeded;
use quorate_threshold::ceremony::{Difference, Error, Fault, Handover, Plan, Round};
use quorate_threshold::committee::{self, Purpose};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};

use crate::support::{FIRST, Inboxes, Results, TOLERANCE, card, errors, party, roster, run};

const ROUNDS: [Round; 4] =
    [Round::Greeting, Round::Commitment, Round::Deal, Round::Acknowledgement];
/// A member that deals, a newcomer, and a dealer that leaves.
const HONEST: [usize; 3] = [1, 2, 4];
/// The version, the round's number and the context.
const HEADER: usize = 34;
const ECHO: usize = 32;
/// Where a greeting has its nonce and its link key.
const NONCE: usize = 38;
const LINK_KEY: usize = 74;

/// For each purpose, the coefficients.
type Lists = [Vec<[u8; G2_BYTES]>; 3];

fn message(inboxes: &mut Inboxes, from: usize, to: usize) -> &mut Vec<u8> {
    let sent = inboxes[to - 1].iter_mut().find(|message| message.peer == party(from));
    &mut sent.expect("the message was sent").bytes
}

fn run_changing(target: Round, mut tamper: impl FnMut(&mut Inboxes)) -> Results {
    let tamper = |round, inboxes: &mut Inboxes| {
        if round == target {
            tamper(inboxes);
        }
    };
    run(|_| (), tamper)
}

/// Changes the cheater's message to everyone alike.
fn run_sending(round: Round, change: impl Fn(&mut Vec<u8>)) -> Results {
    run_changing(round, |all| HONEST.into_iter().for_each(|to| change(message(all, 3, to))))
}

/// The context, and the cheater's honest opening with its lists changed.
fn opening(change: impl FnOnce(&mut Lists)) -> (Digest, Vec<u8>) {
    let mut sent = Vec::new();
    run_changing(Round::Deal, |inboxes| sent.clone_from(message(inboxes, 3, 4)));
    let (salt, lists) = sent[HEADER + ECHO + 4..].split_at(32);
    let mut lists = Reader::whole(lists, |reader| {
        let mut list = || reader.list(3, |reader| reader.array().copied());
        Ok::<_, Malformed>([list()?, list()?, list()?])
    })
    .expect("the format is as described");
    change(&mut lists);
    let mut writer = Writer::new();
    writer.array(salt);
    for list in lists {
        writer.list(list, Writer::array);
    }
    (*sent[2..].first_chunk().expect("it has a context"), writer.finish())
}

/// The cheater commits to an opening for each honest participant, and echoes what that one saw.
fn run_opening(context: &Digest, openings: [&[u8]; 3]) -> Results {
    let tamper = |round, inboxes: &mut Inboxes| {
        for (to, opening) in HONEST.into_iter().zip(openings) {
            if round == Round::Commitment {
                let mut commitment = Transcript::new("reshare-commitment");
                commitment.field(context).number(3).field(opening);
                message(inboxes, 3, to).splice(HEADER.., commitment.digest());
            } else if round == Round::Deal {
                let echo = message(inboxes, to, 3)[HEADER..][..ECHO].to_vec();
                let deal = message(inboxes, 3, to);
                let end = deal.len() - if to == 4 { 0 } else { 3 * SCALAR_BYTES };
                deal.splice(HEADER..end, Writer::new().array(echo).bytes(opening).finish());
            }
        }
    };
    run(|_| (), tamper)
}

fn run_with_lists(change: impl FnOnce(&mut Lists)) -> Results {
    let (context, opening) = opening(change);
    run_opening(&context, [&opening; 3])
}

fn of_honest(results: &Results) -> [Option<Error>; 3] {
    HONEST.map(|number| errors(results).remove(number - 1))
}

#[track_caller]
fn assert_all_fail(results: &Results, error: &Error) {
    assert_eq!(of_honest(results), HONEST.map(|_| Some(error.clone())));
}

#[track_caller]
fn assert_blamed(results: &Results, fault: Fault) {
    assert_all_fail(results, &Error::Cheated(party(3), fault));
}

#[track_caller]
fn assert_split(results: &Results) {
    for error in of_honest(results) {
        assert!(matches!(error, Some(Error::SplitBroadcast(_))), "{error:?}");
    }
}

#[test]
fn an_opening_rebuilt_without_change_is_accepted() {
    assert_eq!(of_honest(&run_with_lists(|_| ())), [None, None, None]);
}

#[test]
fn a_longer_or_shorter_list_of_coefficients_is_blamed() {
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        let longer = run_with_lists(|lists| lists[index].extend_from_within(..1));
        assert_blamed(&longer, Fault::Degree(purpose));
        assert_blamed(&run_with_lists(|lists| lists[index].truncate(2)), Fault::Degree(purpose));
    }
}

#[test]
fn a_wrong_constant_term_is_blamed() {
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        let results = run_with_lists(|lists| lists[index].swap(0, 1));
        assert_blamed(&results, Fault::ConstantTerm(purpose));
    }
}

#[test]
fn a_coefficient_that_is_zero_or_no_point_is_blamed() {
    for point in [G2Affine::identity().to_compressed(), [0xaa; G2_BYTES]] {
        let fault = Malformed("a point that is not in G2, or is its identity").into();
        assert_blamed(&run_with_lists(|lists| lists[1][2] = point), fault);
    }
}

#[test]
fn a_bad_private_point_is_blamed_by_its_recipient_and_nobody_gets_a_certificate() {
    for (index, purpose) in Purpose::ALL.into_iter().enumerate() {
        let results = run_changing(Round::Deal, |inboxes| {
            let deal = message(inboxes, 3, 2);
            let last_byte = deal.len() - 1 - (2 - index) * SCALAR_BYTES;
            deal[last_byte] ^= 1;
        });
        let (blamed, missing) =
            (Error::Cheated(party(3), Fault::Point(purpose)), Error::Missing(party(2)));
        assert_eq!(of_honest(&results), [missing.clone(), blamed, missing].map(Some));
    }
}

#[test]
fn an_opening_other_than_the_one_committed_to_is_blamed() {
    assert_blamed(&run_sending(Round::Deal, |deal| deal[HEADER + ECHO + 4] ^= 1), Fault::Opening);
}

#[test]
fn different_openings_for_different_participants_stop_all_without_blame() {
    let ((context, honest), (_, other)) = (opening(|_| ()), opening(|lists| lists[0].swap(1, 2)));
    assert_split(&run_opening(&context, [&honest, &honest, &other]));
}

#[test]
fn different_greetings_stop_all_before_anything_is_dealt() {
    let link = *card(9).identity.link_key();
    for (offset, bytes) in [(NONCE, &[7; 32][..]), (NONCE + 32, &[2]), (LINK_KEY, &link)] {
        let tamper = |round, inboxes: &mut Inboxes| match round {
            Round::Greeting => {
                message(inboxes, 3, 2)[offset..][..bytes.len()].copy_from_slice(bytes)
            }
            Round::Deal => assert!(inboxes.iter().all(Vec::is_empty)),
            _ => (),
        };
        assert_split(&run(|_| (), tamper));
    }
}

#[test]
fn an_inflated_epoch_is_refused() {
    let claiming = |highest| run(|nodes| nodes[2].epochs.highest = highest, |_, _| ());
    assert_eq!(claiming(1 + TOLERANCE)[0].as_ref().unwrap().0.epoch(), 2 + TOLERANCE);
    for highest in [2 + TOLERANCE, u32::MAX] {
        assert_all_fail(&claiming(highest), &Error::Epoch(party(3), highest));
    }
    let overflowing = run(
        |nodes| (nodes[0].epochs.tolerance, nodes[2].epochs.highest) = (u32::MAX, u32::MAX),
        |_, _| (),
    );
    assert_all_fail(&overflowing, &Error::Epoch(party(3), u32::MAX));
}

#[test]
fn a_link_key_must_be_fresh_strong_and_nobody_elses() {
    let offering = |key: [u8; 32]| {
        run_sending(Round::Greeting, |greeting| greeting[LINK_KEY..].copy_from_slice(&key))
    };
    for operator in [1, 3, 4] {
        assert_blamed(&offering(*card(operator).identity.link_key()), Fault::StaleLinkKey);
    }
    let weak = Malformed("an identity whose link key is invalid or weak");
    assert_blamed(&offering([0; 32]), weak.into());

    let mut copied = [0; 32];
    run_changing(Round::Greeting, |all| copied.copy_from_slice(&message(all, 1, 3)[LINK_KEY..]));
    let same = committee::Error::SameIdentity(party(1), party(3));
    assert_all_fail(&offering(copied), &Error::Keys(same));
}

#[test]
fn a_peer_with_another_plan_is_named_without_blame() {
    for (dealers, roster, difference) in [
        (&[1, 2, 3][..], roster(2, &[2, 4, 3]), Difference::Threshold(2)),
        (&[1, 2, 3], roster(3, &[2, 5, 3]), Difference::Plan),
        (&[1, 3], roster(3, &[2, 4, 3]), Difference::Plan),
    ] {
        let plan = Handover::new(FIRST[0].committee().clone(), dealers, roster, vec![]).unwrap();
        let results = run(|nodes| nodes[2].plan = Plan::Reshare(plan.into()), |_, _| ());
        assert_all_fail(&results, &Error::Configuration(party(3), difference));
    }
}

#[test]
fn a_wrong_signature_or_approval_is_blamed() {
    for (offset, fault) in
        [(0, Fault::Acknowledgement), (127, Fault::Acknowledgement), (128, Fault::Approval)]
    {
        assert_blamed(
            &run_sending(Round::Acknowledgement, |sent| sent[HEADER + offset] ^= 1),
            fault,
        );
    }
    let withheld = run_sending(Round::Acknowledgement, |sent| sent.truncate(HEADER + 128));
    assert_blamed(&withheld, Malformed("too few bytes").into());
}

#[test]
fn a_participant_needs_its_listed_identity_and_a_dealer_its_own_share() {
    for secret in [None, Some(FIRST[0].secret())] {
        let results = run(|nodes| nodes[2].secret = secret, |_, _| ());
        assert_eq!(errors(&results)[2], Some(Error::NoShare));
    }
    let results = run(|nodes| nodes.swap(0, 1), |_, _| ());
    assert_eq!(errors(&results)[0], Some(Error::NotListed(party(1))));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_flipped_bit_stops_its_recipient_and_gets_no_honest_party_blamed(
        round in select(&ROUNDS[..]),
        to in select(&HONEST[..]),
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
