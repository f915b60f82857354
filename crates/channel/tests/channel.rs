//! Handshakes and frames, honest and not.

use proptest::prelude::*;
use quorate_channel::{Channel, Endpoint, Error, Identity, MAX_FRAME, MAX_MESSAGE};
use quorate_testing::{rng, seeded};

/// The longest message that fits in one Noise message, and the length of its frame.
const ONE_PIECE: (usize, usize) = (65_514, 65_535);

/// The endpoint with `number` in a roster of the identities that `seeds` give.
fn try_endpoint(own: u8, seeds: &[u8], number: usize) -> Result<Endpoint, Error> {
    let roster: Vec<_> = seeds.iter().map(|&s| Identity::from_seed(&[s; 32]).public()).collect();
    Endpoint::new(&Identity::from_seed(&[own; 32]), &roster, number)
}

fn endpoint(seeds: &[u8], number: usize) -> Endpoint {
    try_endpoint(seeds[number - 1], seeds, number).expect("the roster is valid")
}

/// Runs a handshake with node 3, in which `alter` sees each frame and its position.
fn handshake(
    caller: &Endpoint,
    called: &Endpoint,
    seeds: [u64; 2],
    mut alter: impl FnMut(usize, &mut Vec<u8>),
) -> Result<(Channel, Channel), Error> {
    let (dialling, mut frame) = caller.dial(3, &mut rng(seeds[0]))?;
    alter(0, &mut frame);
    let (answering, mut frame) = called.answer(&frame, &mut rng(seeds[1]))?;
    alter(1, &mut frame);
    let (channel, mut frame) = dialling.finish(&frame)?;
    alter(2, &mut frame);
    Ok((channel, called.accept(answering, &frame)?))
}

fn honest(
    seeds: [u64; 2],
    alter: impl FnMut(usize, &mut Vec<u8>),
) -> Result<(Channel, Channel), Error> {
    handshake(&endpoint(&[1, 2, 3], 2), &endpoint(&[1, 2, 3], 3), seeds, alter)
}

fn connect() -> (Channel, Channel) {
    honest([1, 2], |_, _| ()).expect("both ends are honest")
}

fn open(channel: &mut Channel, frame: &[u8]) -> Result<(u8, Vec<u8>), Error> {
    channel.open(frame, |topic, message| (topic, message.to_vec()))
}

#[test]
fn both_ends_learn_the_peer_and_a_binding_that_either_can_make_fresh() {
    let (caller, called) = connect();
    assert_eq!((caller.peer(), called.peer()), (3, 2));
    assert_eq!(caller.binding(), called.binding());
    for seeds in [[1, 9], [9, 2]] {
        assert_ne!(honest(seeds, |_, _| ()).unwrap().0.binding(), caller.binding());
    }
}

#[test]
fn only_earlier_members_may_call_and_only_the_dialled_key_can_answer() {
    let verdict = |caller, called| handshake(&caller, &called, [1, 2], |_, _| ()).err();
    let third = || endpoint(&[1, 2, 3, 4], 3);
    assert_eq!(verdict(endpoint(&[9, 2, 3], 1), third()), Some(Error::Stranger));
    assert_eq!(verdict(endpoint(&[4, 2, 3], 1), third()), Some(Error::Stranger));
    assert_eq!(verdict(endpoint(&[1, 2, 3], 1), endpoint(&[1, 2, 9], 3)), Some(Error::Handshake));
}

#[test]
fn a_roster_must_fit_the_node() {
    for (seeds, number) in [([1, 2, 3], 0), ([1, 2, 3], 2), ([1, 2, 3], 4), ([1, 2, 2], 1)] {
        assert!(matches!(try_endpoint(1, &seeds, number), Err(Error::Roster(_))));
    }
    for peer in [0, 1, 2, 4] {
        assert!(matches!(endpoint(&[1, 2, 3], 2).dial(peer, &mut rng(1)), Err(Error::Roster(_))));
    }
}

#[test]
fn any_change_to_a_handshake_frame_is_refused() {
    for (target, length) in [(0, 49), (1, 48), (2, 64)] {
        let verdict = |change: &dyn Fn(&mut Vec<u8>)| {
            honest([1, 2], |position, frame| {
                if position == target {
                    change(frame)
                }
            })
            .err()
        };
        for offset in 0..length {
            let fault = if (target, offset) == (0, 0) { Error::Version } else { Error::Handshake };
            assert_eq!(verdict(&|frame| frame[offset] ^= 0x80), Some(fault));
            assert_eq!(verdict(&|frame| frame.truncate(offset)), Some(Error::Handshake));
        }
        for longer in [length + 1, MAX_FRAME] {
            assert_eq!(verdict(&|frame| frame.resize(longer, 0)), Some(Error::Handshake));
        }
    }
}

#[test]
fn a_replayed_handshake_is_refused() {
    let mut frames = Vec::new();
    honest([1, 2], |_, frame| frames.push(frame.clone())).unwrap();
    let called = endpoint(&[1, 2, 3], 3);
    let (answering, _) = called.answer(&frames[0], &mut rng(9)).unwrap();
    assert_eq!(called.accept(answering, &frames[2]).err(), Some(Error::Handshake));
}

#[test]
fn the_limit_is_exact_and_passing_it_does_no_harm() {
    let (mut caller, mut called) = connect();
    assert_eq!(caller.seal(0, &vec![0; MAX_MESSAGE + 1]), Err(Error::TooLong));
    let frame = caller.seal(0, &vec![0; MAX_MESSAGE]).unwrap();
    assert_eq!(frame.len(), MAX_FRAME);
    assert_eq!(open(&mut called, &frame), Ok((0, vec![0; MAX_MESSAGE])));
}

#[test]
fn a_frame_is_accepted_whole_and_in_turn_or_the_channel_ends() {
    let (piece, sealed) = ONE_PIECE;
    let (mut caller, _) = connect();
    let [long, next] = [2 * piece + 5, 1].map(|length| caller.seal(0, &vec![7; length]).unwrap());
    let (head, tail) = long.split_at(sealed);
    assert_eq!(tail.len(), sealed);

    let mut altered = long.clone();
    altered[sealed + 1] ^= 1;
    let (swapped, joined) = ([tail, head].concat(), [&long[..], &next].concat());
    let oversized = vec![0; MAX_FRAME + 1];
    for frame in [&[], &head[..5], head, tail, &swapped, &joined, &altered, &next, &oversized] {
        let (_, mut called) = connect();
        assert_eq!(open(&mut called, frame), Err(Error::Broken));
        assert_eq!(open(&mut called, &long), Err(Error::Broken));
        assert_eq!(called.seal(0, &[]), Err(Error::Broken));
    }
}

#[test]
fn a_repeated_or_reflected_frame_is_refused() {
    let (mut caller, mut called) = connect();
    let frame = caller.seal(0, b"once").unwrap();
    assert!(open(&mut called, &frame).is_ok());
    assert_eq!(open(&mut called, &frame), Err(Error::Broken));
    assert_eq!(open(&mut caller, &frame), Err(Error::Broken));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn messages_arrive_in_both_directions(
        messages in prop::collection::vec(
            (any::<(bool, u8)>(), prop_oneof![0..3usize, ONE_PIECE.0 - 1..ONE_PIECE.0 + 2, 0..MAX_MESSAGE]),
            1..5,
        ),
    ) {
        let (mut caller, mut called) = connect();
        for ((forward, topic), length) in messages {
            let (from, to) = if forward { (&mut caller, &mut called) } else { (&mut called, &mut caller) };
            let message: Vec<u8> = (0..length).map(|n| (n % 251) as u8).collect();
            prop_assert!(open(to, &from.seal(topic, &message)?)? == (topic, message));
        }
    }
}
