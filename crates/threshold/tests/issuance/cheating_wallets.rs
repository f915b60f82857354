use proptest::prelude::*;
use quorate_bbs::Scheme;
use quorate_threshold::issuance::raw::RawOrder;
use quorate_threshold::issuance::{Error, MAX_LIFETIME, MAX_REQUEST_BYTES};

use crate::network::{NOW, Network, order, party, replace, route, slices};

const BAD_PROOF: Error = Error::Subject(quorate_bbs::Error::InvalidProof);
/// Where the second signer's number is in a request.
const SECOND_SIGNER: usize = 1 + 4 + 32 + 2 + 4 + 5;

#[test]
fn a_false_disclosed_value_is_refused() {
    let mut network = Network::unlinked(2, 2, 1);
    for scheme in Scheme::ALL {
        let (_, requests) = network.request(&order(scheme, &[0]), &[1, 2]);
        assert!(network.check(1, &requests[0]).is_ok());
        assert_eq!(network.check(1, &replace(&requests[0], b"Ada", b"Eve")).err(), Some(BAD_PROOF));
    }
}

#[test]
fn a_message_cannot_be_hidden_without_a_commitment() {
    let mut network = Network::unlinked(2, 2, 1);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[]), &[1, 2]);
    // Two open messages give way to a hidden and an open one of the same total length.
    let open = b"\x01\x06\0\0\0secret\x01\x03\0\0\0Ada";
    let request = replace(&requests[0], open, b"\0\x01\x0d\0\0\0Ada Lovelace!");
    let fault = quorate_wire::Malformed("hidden messages or a proof without a commitment");
    assert_eq!(network.check(1, &request).err(), Some(fault.into()));
}

#[test]
fn a_proof_serves_one_signer_and_one_token() {
    let mut network = Network::unlinked(2, 2, 1);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[0]), &[1, 2]);
    assert_eq!(network.check(2, &requests[0]).err(), Some(BAD_PROOF));
    assert_eq!(network.check(1, &replace(&requests[0], b"token", b"stole")).err(), Some(BAD_PROOF));
}

#[test]
fn a_replayed_request_is_refused_for_any_account() {
    let mut network = Network::new(2, 2);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[0]), &[1, 2]);
    let admitted_meanwhile = network.check(1, &requests[0]).unwrap();
    network.replies(&[1, 2], &requests, |_, _| ()).unwrap();
    assert_eq!(network.replies(&[1, 2], &requests, |_, _| ()), Err((1, Error::Replayed)));
    let again = network.signers[0].start(admitted_meanwhile, "eve", None, NOW, &mut network.rng);
    assert_eq!(again.err(), Some(Error::Replayed));
}

#[test]
fn a_forgotten_request_stays_dead_when_the_clock_is_set_back() {
    let mut network = Network::new(2, 2);
    let (_, old) = network.request(&order(Scheme::Bbs, &[]), &[1, 2]);
    network.start(1, &old[0], "ada").unwrap();
    let (_, new) = order(Scheme::Bbs, &[])
        .request(&network.committee, &route(&[1, 2], NOW + 500), &mut network.rng)
        .unwrap();
    let checked = network.check(1, &new[0]).unwrap();
    network.signers[0].start(checked, "ada", None, NOW + 100, &mut network.rng).unwrap();
    assert_eq!(network.check(1, &old[0]).err(), Some(Error::Expired));
}

#[test]
fn the_envelope_is_checked() {
    let mut network = Network::unlinked(2, 3, 1);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[]), &[1, 2]);
    let admit = |request: &[u8], now| network.signers[0].admit(request, now).err();
    assert_eq!(admit(&requests[0], NOW + 59), None);
    assert_eq!(admit(&requests[0], NOW + 60), Some(Error::Expired));
    assert_eq!(admit(&requests[0], NOW + 59 - MAX_LIFETIME), Some(Error::Expired));
    assert!(matches!(admit(&vec![0; MAX_REQUEST_BYTES + 1], NOW), Some(Error::TooLarge(..))));
    for repeated_or_unknown in [1, 4] {
        let mut request = requests[0].clone();
        request[SECOND_SIGNER] = repeated_or_unknown;
        assert_eq!(admit(&request, NOW), Some(Error::BadSignerSet));
    }
    assert_eq!(network.check(3, &requests[0]).err(), Some(Error::BadSignerSet));
    let stranger = Network::unlinked(2, 3, 2);
    assert_eq!(stranger.check(1, &requests[0]).err(), Some(Error::OtherCommittee));
    let too_few =
        order(Scheme::Bbs, &[]).request(&network.committee, &route(&[1], NOW), &mut network.rng);
    assert_eq!(too_few.err(), Some(Error::BadSignerSet));
}

#[test]
fn a_credential_header_is_never_signed_raw() {
    let mut network = Network::unlinked(2, 2, 1);
    let (_, requests) =
        network.request(&RawOrder { header: b"quorate-id", ..order(Scheme::Bbs, &[]) }, &[1, 2]);
    assert!(network.check(1, &requests[0]).is_ok());
    let reserved = replace(&requests[0], b"quorate-id", b"quorate/id");
    assert_eq!(network.check(1, &reserved).err(), Some(Error::ReservedHeader));
}

#[test]
fn a_wallet_cannot_make_honest_signers_ban_each_other() {
    let mut network = Network::new(2, 2);
    let order = order(Scheme::Bbs, &[]);
    let (_, one) = network.request(&order, &[1, 2]);
    let (_, other) = network.request(&order, &[1, 2]);
    let mixed = network.replies(&[1, 2], &[one[0].clone(), other[1].clone()], |_, _| ());
    assert_eq!(mixed, Err((1, Error::OtherSession(party(2)))));

    let (_, requests) = network.request(&order, &[1, 2]);
    let (as_ada, _) = network.start(1, &requests[0], "ada").unwrap();
    let (_, as_eve) = network.start(2, &requests[1], "eve").unwrap();
    let opened = as_ada.open(&mut network.signers[0], &slices(&as_eve), &mut network.rng);
    assert_eq!(opened.err(), Some(Error::OtherSession(party(2))));
    assert!(network.sign(&order, &[1, 2]).is_ok());
}

#[test]
fn no_changed_blind_request_is_accepted() {
    let mut network = Network::unlinked(2, 2, 1);
    let (_, requests) = network.request(&order(Scheme::Bbs, &[0]), &[1, 2]);
    proptest!(quorate_testing::seeded(200), |(at in 0..requests[0].len(), flip in 1..=255u8)| {
        let mut request = requests[0].clone();
        request[at] ^= flip;
        prop_assert!(network.check(1, &request).is_err());
        prop_assert!(network.check(1, &requests[0][..at]).is_err());
    });
}
