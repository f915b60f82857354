use quorate_bbs::Scheme;
use quorate_curve::{CurveAffine, G1Affine, G1Projective};
use quorate_ot::Check;
use quorate_threshold::issuance::Error;
use quorate_wire::Malformed;

use crate::network::{Hop, Network, order, party, slices};

// Offsets in the peers' messages, which both start with the setup id and the session id.
const SID: usize = 32;
const COMMITMENT: usize = 64;
const EXTENSION_BLOCKS: usize = 96 + 32;
const COIN_E: usize = 64;
const COIN_S: usize = 96;
const MULTIPLIER_ROWS: usize = 192 + 32;
// Offsets in a reply.
const REPLY_E: usize = 1;
const REPLY_R: usize = 65;
const REPLY_U: usize = 113;

/// The first error when one message between the signers of `set` is changed.
fn cheat(
    network: &mut Network,
    set: &[usize],
    hop: Hop,
    change: impl Fn(&mut Vec<u8>),
) -> (usize, Error) {
    let (_, requests) = network.request(&order(Scheme::Bbs, &[0]), set);
    let tamper = |at, message: &mut Vec<u8>| {
        if at == hop {
            change(message);
        }
    };
    network.replies(set, &requests, tamper).expect_err("the cheat is noticed")
}

fn assert_banned(network: &mut Network) {
    let order = order(Scheme::Bbs, &[]);
    assert_eq!(network.sign(&order, &[1, 2]).err(), Some(Error::Banned(party(2))));
    assert_eq!(network.link(1, 2, |_, _| ()), Err(Error::Banned(party(2))));
    assert!(network.sign(&order, &[1, 3]).is_ok());
}

fn assert_not_banned(network: &mut Network) {
    assert!(network.sign(&order(Scheme::Bbs, &[]), &[1, 2]).is_ok());
}

#[test]
fn a_bad_seed_tree_bans() {
    let mut network = Network::new(2, 3);
    let error = network.link(1, 2, |flight, bytes| {
        if flight == 3 {
            *bytes.last_mut().unwrap() ^= 1;
        }
    });
    assert_eq!(error, Err(Error::FailedCheck(party(2), Check::SeedTree)));
    assert_banned(&mut network);
}

#[test]
fn a_link_needs_the_same_committee_and_the_committed_seed() {
    let mut network = Network::unlinked(2, 2, 1);
    let mut link = |at, offset: usize| {
        network.link(1, 2, |flight, bytes| bytes[offset] ^= u8::from(flight == at))
    };
    assert_eq!(
        link(1, 0),
        Err(Error::MalformedMessage(party(2), Malformed("an unsupported version")))
    );
    assert_eq!(link(1, 1), Err(Error::PeerInOtherCommittee(party(2))));
    assert_eq!(link(2, 0), Err(Error::BadOpening(party(2))));
}

#[test]
fn a_bad_extension_bans() {
    let mut network = Network::new(2, 3);
    let outcome = cheat(&mut network, &[1, 2], (1, 2, 1), |message| message[EXTENSION_BLOCKS] ^= 1);
    assert_eq!(outcome, (1, Error::FailedCheck(party(2), Check::Extension)));
    assert_eq!(outcome.1.culprit(), Some(party(2)));
    assert_banned(&mut network);
}

#[test]
fn a_bad_multiplier_row_bans() {
    let mut network = Network::new(2, 3);
    let outcome = cheat(&mut network, &[1, 2], (2, 2, 1), |message| message[MULTIPLIER_ROWS] ^= 1);
    assert_eq!(outcome, (1, Error::FailedCheck(party(2), Check::Multiplication)));
    assert_banned(&mut network);
}

#[test]
fn a_ban_withholds_the_verdicts_of_sessions_in_progress() {
    let mut network = Network::new(2, 3);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[]), &[1, 2]);
    let (waiting, _) = network.start(1, &requests[0], "ada").unwrap();
    let (_, honest) = network.start(2, &requests[1], "ada").unwrap();
    cheat(&mut network, &[1, 2], (1, 2, 1), |message| message[EXTENSION_BLOCKS] ^= 1);
    let opened = waiting.open(&mut network.signers[0], &slices(&honest), &mut network.rng);
    assert_eq!(opened.err(), Some(Error::Banned(party(2))));
}

#[test]
fn a_session_does_not_outlive_its_link() {
    let mut network = Network::new(2, 2);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[]), &[1, 2]);
    let (waiting, _) = network.start(1, &requests[0], "ada").unwrap();
    network.link_all(&[1, 2]);
    let (_, on_new_link) = network.start(2, &requests[1], "ada").unwrap();
    let opened = waiting.open(&mut network.signers[0], &slices(&on_new_link), &mut network.rng);
    assert_eq!(opened.err(), Some(Error::NoLink(party(2))));
    assert_not_banned(&mut network);
}

#[test]
fn no_coin_opens_while_a_first_message_is_missing() {
    let mut network = Network::new(3, 3);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[]), &[1, 2, 3]);
    let (waiting, _) = network.start(1, &requests[0], "ada").unwrap();
    let (_, from_second) = network.start(2, &requests[1], "ada").unwrap();
    let opened = waiting.open(&mut network.signers[0], &[&from_second[0]], &mut network.rng);
    assert_eq!(opened.err(), Some(Error::WrongMessageCount));
}

#[test]
fn a_bad_opening_names_its_sender() {
    let mut network = Network::new(3, 3);
    let outcome = cheat(&mut network, &[1, 2, 3], (2, 3, 2), |message| message[COIN_E + 31] ^= 1);
    assert_eq!(outcome, (2, Error::BadOpening(party(3))));
    assert_eq!(outcome.1.culprit(), Some(party(3)));
}

#[test]
fn a_split_broadcast_is_seen_and_blames_nobody() {
    let mut network = Network::new(3, 3);
    // Signer 3 shows signer 2 another commitment. Signer 1 learns of it from the echo of signer 2.
    let outcome = cheat(&mut network, &[1, 2, 3], (1, 3, 2), |message| message[COMMITMENT] ^= 1);
    assert_eq!(outcome, (1, Error::SplitBroadcast(party(2))));
    assert_eq!(outcome.1.culprit(), None);
}

#[test]
fn misdirected_and_malformed_messages_run_no_check() {
    let mut network = Network::new(2, 2);
    for round in [1, 2] {
        let mut error =
            |change: fn(&mut Vec<u8>)| cheat(&mut network, &[1, 2], (round, 2, 1), change).1;
        assert_eq!(error(|message| message[0] ^= 1), Error::NoLink(party(2)));
        assert_eq!(error(|message| message[SID] ^= 1), Error::OtherSession(party(2)));
        assert!(matches!(error(|message| message.push(0)), Error::MalformedMessage(..)));
        assert!(matches!(error(|message| message.truncate(200)), Error::MalformedMessage(..)));
    }
    let with_s = cheat(&mut network, &[1, 2], (2, 2, 1), |message| message[COIN_S + 31] = 1);
    assert!(matches!(with_s.1, Error::MalformedMessage(..)));
    assert_not_banned(&mut network);
}

fn wrong_reply(scheme: Scheme, change: impl Fn(&mut [Vec<u8>])) -> Error {
    let mut network = Network::new(2, 3);
    let (pending, requests) = network.request(&order(scheme, &[0]), &[1, 3]);
    let mut replies =
        network.replies(&[1, 3], &requests, |_, _| ()).expect("all are honest so far");
    change(&mut replies);
    pending.finish(&slices(&replies)).err().expect("the wallet notices")
}

fn r_point(reply: &[u8]) -> G1Projective {
    let bytes = reply[REPLY_R..REPLY_U].try_into().expect("a point has 48 bytes");
    quorate_curve::decode_g1(bytes).expect("the reply is honest").into()
}

fn set_r_point(reply: &mut [u8], point: G1Projective) {
    reply[REPLY_R..REPLY_U].copy_from_slice(&point.to_compressed());
}

#[test]
fn a_wrong_r_or_u_gives_no_signature() {
    for scheme in Scheme::ALL {
        let wrong_r = |replies: &mut [Vec<u8>]| {
            let shifted = r_point(&replies[1]) + G1Affine::generator();
            set_r_point(&mut replies[1], shifted);
        };
        assert_eq!(wrong_reply(scheme, wrong_r), Error::WrongResult);
        assert_eq!(
            wrong_reply(scheme, |replies| replies[1][REPLY_U + 31] ^= 1),
            Error::WrongResult
        );
        assert_eq!(
            wrong_reply(scheme, |replies| replies[1][REPLY_E + 31] ^= 1),
            Error::RepliesDisagree
        );
    }
}

#[test]
fn replies_that_cancel_give_no_signature() {
    let cancel_r = |replies: &mut [Vec<u8>]| {
        let opposite = -r_point(&replies[0]);
        set_r_point(&mut replies[1], opposite);
    };
    let cancel_u = |replies: &mut [Vec<u8>]| {
        let u = quorate_curve::decode_scalar(replies[0][REPLY_U..].try_into().unwrap()).unwrap();
        replies[1][REPLY_U..].copy_from_slice(&(-u).to_bytes_be());
    };
    assert_eq!(wrong_reply(Scheme::Bbs, cancel_r), Error::WrongResult);
    assert_eq!(wrong_reply(Scheme::Bbs, cancel_u), Error::WrongResult);
}

#[test]
fn an_r_outside_the_subgroup_names_its_sender() {
    let on_curve = |x: u8| {
        let mut bytes = [0; 48];
        (bytes[0], bytes[47]) = (0x80, x);
        G1Affine::from_compressed_unchecked(&bytes).into_option()
    };
    let stray = (1..50).find_map(on_curve).unwrap();
    assert!(!bool::from(stray.is_torsion_free()));
    let error = wrong_reply(Scheme::Bbs, |replies| {
        let marked = r_point(&replies[1]) + stray;
        set_r_point(&mut replies[1], marked);
    });
    assert!(matches!(error, Error::MalformedMessage(..)));
    assert_eq!(error.culprit(), Some(party(3)));
}
