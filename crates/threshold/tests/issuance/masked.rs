//! Strong blindness and the oblivious VRF.

use std::cell::RefCell;

use quorate_bbs::Scheme;
use quorate_curve::{Field, G1Projective, G2Projective, Group, Scalar, random_scalar};
use quorate_ot::{BOB_SETUP_BYTES, EXTENSION_BYTES, RESPONSE_BYTES};
use quorate_threshold::committee::Purpose;
use quorate_threshold::issuance::{Error, MaskOffer, Route, evaluation, raw};
use quorate_threshold::vrf::Evaluation;

use crate::honest::verifies;
use crate::network::{NOW, Network, order, party, route, slices};

const MASK_BYTES: usize = BOB_SETUP_BYTES + EXTENSION_BYTES;
// Offsets in a request and in a reply.
const PURPOSE: usize = 1 + 4 + 32;
const KIND: usize = PURPOSE + 1;
const REPLY_R: usize = 65;
const REPLY_U: usize = 113;

/// Runs `request` on a route with a fresh mask offer from each signer.
fn greeted<T>(
    network: &mut Network,
    set: &[usize],
    request: impl FnOnce(&mut Network, &Route) -> T,
) -> T {
    let mask_offers = Vec::from_iter(set.iter().map(|&number| {
        let (mask_offer, message) = MaskOffer::new(&network.signers[number - 1], &mut network.rng);
        network.mask_offers.insert(number, mask_offer);
        message
    }));
    let mut route = route(set, NOW + 60);
    for (signer, mask_offer) in route.signers.iter_mut().zip(&mask_offers) {
        signer.mask_offer = Some(mask_offer);
    }
    request(network, &route)
}

fn masked(
    network: &mut Network,
    order: &raw::RawOrder,
    set: &[usize],
) -> (raw::Pending, Vec<Vec<u8>>) {
    greeted(network, set, |n, route| order.request(&n.committee, route, &mut n.rng))
        .expect("the order is valid")
}

fn evaluation(
    network: &mut Network,
    input: &[u8],
    set: &[usize],
) -> (evaluation::Pending, Vec<Vec<u8>>) {
    greeted(network, set, |n, route| evaluation::request(&n.committee, input, route, &mut n.rng))
        .expect("the route is valid")
}

fn evaluate(
    network: &mut Network,
    input: &[u8],
    set: &[usize],
    change: impl Fn(&mut Vec<u8>),
) -> Result<Evaluation, Error> {
    let (pending, requests) = evaluation(network, input, set);
    let mut replies = network.replies(set, &requests, |_, _| ()).expect("all are honest so far");
    change(&mut replies[0]);
    pending.finish(&slices(&replies))
}

#[test]
fn no_signers_view_holds_any_part_of_the_signature() {
    for (threshold, set) in [(2, &[1, 3][..]), (3, &[1, 2, 3])] {
        let mut network = Network::new(threshold, 3);
        for (scheme, hidden) in Scheme::ALL.into_iter().flat_map(|s| [(s, &[][..]), (s, &[0])]) {
            let order = order(scheme, hidden);
            let (pending, requests) = masked(&mut network, &order, set);
            let view = RefCell::new(requests.concat());
            let replies = network
                .replies(set, &requests, |_, sent| view.borrow_mut().extend(&*sent))
                .unwrap();
            let view = [view.take(), replies.concat()].concat();
            let signature = pending.finish(&slices(&replies)).unwrap();
            assert!(verifies(&network, &order, &signature));

            let bytes = signature.to_bytes();
            let holds = |part: &[u8]| view.windows(part.len()).any(|window| window == part);
            assert!(!holds(&bytes[..48]));
            for scalar in bytes[48..].chunks(32) {
                assert!(!holds(scalar) && !holds(&Vec::from_iter(scalar.iter().rev().copied())));
            }
        }
    }
}

#[test]
fn a_wallet_cannot_supply_its_share_of_e_late() {
    let mut network = Network::new(2, 2);
    let order = order(Scheme::Bbs, &[0]);
    let (_, requests) = masked(&mut network, &order, &[1, 2]);
    let (envelope, _) = requests[0].split_at(requests[0].len() - MASK_BYTES);
    assert!(matches!(network.check(1, envelope), Err(Error::MalformedRequest(_))));

    // With e open, the same request with another share of e is a replay, even on a new mask offer.
    network.replies(&[1, 2], &requests, |_, _| ()).unwrap();
    let (_, fresh) = masked(&mut network, &order, &[1, 2]);
    let late = [envelope, &fresh[0][fresh[0].len() - MASK_BYTES..]].concat();
    assert_eq!(network.start(1, &late, "ada").err(), Some(Error::Replayed));
}

#[test]
fn a_mask_offer_serves_one_request() {
    let mut network = Network::new(2, 2);
    let order = order(Scheme::Bbs, &[]);
    let [first, second, third] = greeted(&mut network, &[1, 2], |n, route| {
        [(); 3].map(|()| order.request(&n.committee, route, &mut n.rng).unwrap().1)
    });
    network.replies(&[1, 2], &first, |_, _| ()).unwrap();
    assert_eq!(network.start(1, &second[0], "ada").err(), Some(Error::NoMaskOffer));
    greeted(&mut network, &[1], |_, _| ());
    assert_eq!(network.start(1, &third[0], "ada").err(), Some(Error::BadMask));
}

#[test]
fn a_wallet_that_cheats_in_the_multiplier_ends_only_its_own_request() {
    let mut network = Network::new(2, 2);
    let order = order(Scheme::Bbs, &[0]);
    let (in_the_trees, in_the_extension) = (EXTENSION_BYTES + 1, EXTENSION_BYTES - 40);
    for from_end in [in_the_trees, in_the_extension] {
        let (_, mut requests) = masked(&mut network, &order, &[1, 2]);
        let at = requests[1].len() - from_end;
        requests[1][at] ^= 1;
        assert_eq!(network.replies(&[1, 2], &requests, |_, _| ()), Err((2, Error::BadMask)));
        assert!(network.sign(&order, &[1, 2]).is_ok());
    }
}

#[test]
fn a_signer_that_cheats_the_wallet_is_named() {
    let mut network = Network::new(2, 2);
    let bad_row = |reply: &mut Vec<u8>| {
        let at = reply.len() - RESPONSE_BYTES + 32;
        reply[at] ^= 1;
    };
    assert_eq!(
        evaluate(&mut network, b"x", &[1, 2], bad_row).err(),
        Some(Error::BadResponse(party(1)))
    );
    let cut = evaluate(&mut network, b"x", &[1, 2], |reply| reply.truncate(REPLY_U + 32));
    assert_eq!(cut.err().and_then(|error| error.culprit()), Some(party(1)));

    let mut route = route(&[1, 2], NOW + 60);
    let (honest, identities) = (
        MaskOffer::new(&network.signers[0], &mut network.rng).1,
        [&[1][..], &[0; 32 + 8192]].concat(),
    );
    (route.signers[0].mask_offer, route.signers[1].mask_offer) =
        (Some(&honest[..]), Some(&identities[..]));
    let refused = order(Scheme::Bbs, &[]).request(&network.committee, &route, &mut network.rng);
    assert_eq!(refused.err().and_then(|error| error.culprit()), Some(party(2)));
}

#[test]
fn every_signer_set_gives_one_output_per_input() {
    let mut network = Network::new(2, 3);
    let key = *network.committee.public_key(Purpose::Vrf);
    let first = evaluate(&mut network, b"input", &[1, 2], |_| ()).unwrap();
    for set in [[1, 3], [2, 3]] {
        assert_eq!(evaluate(&mut network, b"input", &set, |_| ()).unwrap().output, first.output);
    }
    assert_ne!(evaluate(&mut network, b"", &[1, 2], |_| ()).unwrap().output, first.output);
    assert_eq!(Evaluation::verify(&key, b"input", &first.proof).unwrap().output, first.output);
    assert!(Evaluation::verify(&key, b"other", &first.proof).is_none());
    assert!(
        Evaluation::verify(network.committee.public_key(Purpose::Bbs), b"input", &first.proof)
            .is_none()
    );
}

#[test]
fn each_key_does_its_own_work_whatever_the_request_says() {
    let mut network = Network::new(2, 2);
    let (_, evaluations) = evaluation(&mut network, b"input", &[1, 2]);
    let (_, signings) = masked(&mut network, &order(Scheme::Bbs, &[]), &[1, 2]);
    let check = |request: &[u8], kind: u8, purpose: Purpose| {
        let mut request = request.to_vec();
        (request[KIND], request[PURPOSE]) = (kind, purpose as u8);
        network.check(1, &request).err()
    };
    assert_eq!(check(&evaluations[0], 2, Purpose::Vrf), None);
    for purpose in [Purpose::Bbs, Purpose::BbsPlus] {
        assert_eq!(check(&evaluations[0], 2, purpose), Some(Error::WrongKey));
    }
    assert_eq!(check(&signings[0], 0, Purpose::Vrf), Some(Error::WrongKey));
}

/// Why [`Error::WrongKey`] matters, on the paper's equation A = (G1 + m·H) / (x + e).
#[test]
fn one_evaluation_under_a_credential_key_would_forge_any_message() {
    let rng = &mut quorate_testing::rng(1);
    let [x, e, h] = [(); 3].map(|()| random_scalar(rng));
    let (g1, h) = (G1Projective::generator(), G1Projective::generator() * h);
    let divide = |base: G1Projective| base * (x + e).invert().unwrap();
    let verifies = |a: G1Projective, message: Scalar| {
        let key = (G2Projective::generator() * (x + e)).into();
        let pairs = [
            (&a.into(), &quorate_curve::PreparedG2::new(&key)),
            (&(-g1 - h * message).into(), quorate_curve::PreparedG2::generator()),
        ];
        quorate_curve::pairing_product_is_one(&pairs)
    };
    let (signed, wanted) = (Scalar::from(17), Scalar::from(21));
    let (signature, evaluation) = (divide(g1 + h * signed), divide(g1));
    assert!(verifies(signature, signed) && !verifies(signature, wanted));

    let v = wanted * signed.invert().unwrap();
    assert!(verifies(signature * v + evaluation * (Scalar::ONE - v), wanted));
}

/// Why a failed evaluation is never retried.
#[test]
fn a_signer_can_make_success_depend_on_a_guess() {
    let mut network = Network::new(2, 2);
    let guess = evaluate(&mut network, b"guess", &[1, 2], |_| ()).unwrap().proof;
    let test_guess = |reply: &mut Vec<u8>| {
        let point = |bytes: &[u8]| {
            G1Projective::from(quorate_curve::decode_g1(bytes.try_into().unwrap()).unwrap())
        };
        let r_point = point(&reply[REPLY_R..REPLY_U]) + point(&guess);
        let u = quorate_curve::decode_scalar(reply[REPLY_U..][..32].try_into().unwrap()).unwrap();
        reply[REPLY_R..REPLY_U].copy_from_slice(&r_point.to_compressed());
        reply[REPLY_U..][..32].copy_from_slice(&(u + Scalar::ONE).to_bytes_be());
    };
    assert!(evaluate(&mut network, b"guess", &[1, 2], test_guess).is_ok());
    assert_eq!(
        evaluate(&mut network, b"other", &[1, 2], test_guess).err(),
        Some(Error::WrongResult)
    );
}
