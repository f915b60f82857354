//! Whole runs with one message replaced: ceremonies, links, and the signing of a request.

#![no_main]

use quorate_fuzz::committee::{generate, parties, raw_order, refresh, route};
use quorate_fuzz::credential::NOW;
use quorate_fuzz::{Case, Tap, keep, rng, target};
use quorate_threshold::committee::Membership;
use quorate_threshold::issuance::{MaskOffer, Replica, RequestKind, Signer, evaluation, raw};
use quorate_threshold::link;

target!(cases);

type Pair = [Vec<u8>; 2];

fn cases() -> Vec<Case> {
    let members = keep(generate(<[u8]>::to_vec).unwrap());
    let links = keep(link_up(members, <[u8]>::to_vec).unwrap());
    let linked = || {
        let mut signers = signers(members);
        signers.iter_mut().zip(&*links).for_each(|(signer, link)| signer.attach(link).unwrap());
        signers
    };
    let cases = [
        Case::protocol("key generation", |tap| generate(|message| tap.pass(message))),
        Case::protocol("resharing", |tap| refresh(members, |message| tap.pass(message))),
        Case::protocol("link", |tap| link_up(members, |flight| tap.pass(flight))),
        Case::protocol("finished link", |tap| {
            signers(members)[0].attach(&tap.pass(&links[0])).ok()
        }),
        Case::protocol("signing", move |tap| sign(linked(), false, tap)),
        Case::protocol("masked signing", move |tap| sign(linked(), true, tap)),
        Case::protocol("evaluation", move |tap| evaluate(linked(), tap)),
    ];
    cases.into_iter().flatten().collect()
}

/// New ones for each input, since a bad message may get a peer banned.
fn signers(members: &[Membership]) -> [Signer; 2] {
    [0, 1].map(|k| {
        let member = Membership::restore(members[k].committee().clone(), &members[k].secret());
        Signer::new(member.unwrap(), 1).unwrap()
    })
}

fn link_up(members: &[Membership], mut deliver: impl FnMut(&[u8]) -> Vec<u8>) -> Option<Pair> {
    let ([mut one, mut two], rng) = (signers(members), &mut rng(3));
    let [first, second] = parties().map(|party| Replica { party, number: 1 });
    let (a, from_a) = link::open(&one, second, b"channel", rng).ok()?;
    let (b, from_b) = link::open(&two, first, b"channel", rng).ok()?;
    let ((a, from_a), (b, from_b)) =
        (a.receive(&deliver(&from_b), rng).ok()?, b.receive(&from_a, rng).ok()?);
    let ((a, from_a), (b, from_b)) =
        (a.receive(&deliver(&from_b), rng).ok()?, b.receive(&from_a, rng).ok()?);
    let links = [a.finish(&mut one, &deliver(&from_b)).ok()?, b.finish(&mut two, &from_a).ok()?];
    Some(links.map(|link| link.to_vec()))
}

fn sign(signers: [Signer; 2], masked: bool, tap: &mut Tap) -> Option<()> {
    let rng = &mut rng(4);
    let [(a, offer_a), (b, offer_b)] =
        signers.each_ref().map(|signer| masked.then(|| MaskOffer::new(signer, rng)).unzip());
    let offer_a = offer_a.map(|offer| tap.pass(&offer));
    let route = route([offer_a.as_deref(), offer_b.as_deref()]);
    let (pending, requests) = raw_order().request(signers[0].committee(), &route, rng).ok()?;
    let [first, second] = serve(signers, &requests, [a, b], tap)?;
    pending.finish(&[&first, &second]).ok().map(drop)
}

fn evaluate(signers: [Signer; 2], tap: &mut Tap) -> Option<()> {
    let rng = &mut rng(5);
    let [(a, offer_a), (b, offer_b)] = signers.each_ref().map(|signer| MaskOffer::new(signer, rng));
    let route = route([Some(&offer_a), Some(&offer_b)]);
    let (pending, requests) =
        evaluation::request(signers[0].committee(), b"input", &route, rng).ok()?;
    let [first, second] = serve(signers, &requests, [Some(a), Some(b)], tap)?;
    pending.finish(&[&first, &second]).ok().map(drop)
}

/// The tap has the first signer's request, all that its peer sends it, and its reply.
fn serve(
    [mut one, mut two]: [Signer; 2],
    requests: &[Vec<u8>],
    [mask_offer_a, mask_offer_b]: [Option<MaskOffer>; 2],
    tap: &mut Tap,
) -> Option<Pair> {
    let rng = &mut rng(6);
    let mut start = |signer: &mut Signer, request: &[u8], mask_offer| {
        let addressed = signer.admit(request, NOW).ok()?;
        let checked = match addressed.request.kind() {
            RequestKind::Evaluation => evaluation::check(&addressed).ok()?,
            _ => raw::Subject::check(signer.committee(), &addressed).ok()?.1,
        };
        signer.start(checked, "ada", mask_offer, NOW, rng).ok()
    };
    let (a, from_a) = start(&mut one, &tap.pass(&requests[0]), mask_offer_a)?;
    let (b, from_b) = start(&mut two, &requests[1], mask_offer_b)?;
    let ((a, from_a), (b, from_b)) = (
        a.open(&mut one, &[&tap.pass(&from_b[0])], rng).ok()?,
        b.open(&mut two, &[&from_a[0]], rng).ok()?,
    );
    let reply = a.finish(&mut one, &[&tap.pass(&from_b[0])]).ok()?;
    Some([tap.pass(&reply), b.finish(&mut two, &[&from_a[0]]).ok()?])
}
