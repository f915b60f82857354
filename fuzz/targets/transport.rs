//! Identities, the frames of the Noise channel, and the messages and state of oblivious transfer.

#![no_main]

use quorate_channel::{Endpoint, Identity, PublicIdentity};
use quorate_curve::Scalar;
use quorate_fuzz::{Case, keep, rng, target};
use quorate_ot::{Alice, AliceSetup, Bob, Extension, Response};
use quorate_wire::{Reader, Writer};

target!(cases);

const PAIR: [u8; 32] = [1; 32];
const SESSION: [u8; 32] = [2; 32];

fn cases() -> Vec<Case> {
    channel().into_iter().chain(oblivious_transfer()).collect()
}

fn channel() -> Vec<Case> {
    let identities = [1, 2].map(|seed| Identity::from_seed(&[seed; 32]));
    let roster = identities.each_ref().map(Identity::public);
    let [caller, called] = [1, 2].map(|k| Endpoint::new(&identities[k - 1], &roster, k).unwrap());
    let mut cases = Case::protocol("channel frame", move |tap| {
        let rng = &mut rng(1);
        let (dialling, first) = caller.dial(2, rng).ok()?;
        let (answering, second) = called.answer(&tap.pass(&first), rng).ok()?;
        let (mut near, third) = dialling.finish(&tap.pass(&second)).ok()?;
        let mut far = called.accept(answering, &tap.pass(&third)).ok()?;
        let frame = tap.pass(&near.seal(7, b"message").ok()?);
        far.open(&frame, |topic, message| assert_eq!((topic, message), (7, &b"message"[..]))).ok()
    });
    cases.push(Case::canonical("identity", roster[0].to_bytes(), |bytes| {
        Some(PublicIdentity::from_bytes(bytes.try_into().ok()?).ok()?.to_bytes())
    }));
    cases
}

fn oblivious_transfer() -> Vec<Case> {
    let begin = || AliceSetup::begin(&PAIR, &mut rng(2));
    let (setup, points) = begin();
    let (bob, trees) = keep(Bob::set_up(&PAIR, &points, &mut rng(3)).unwrap());
    let alice = keep(setup.finish(trees).unwrap());
    let [a, b] = [5_u64, 7].map(Scalar::from);
    let start = move || bob.start(&SESSION, &b, &mut rng(4));
    let respond = move |extension: &[u8]| {
        alice.respond(&SESSION, &Extension::parse(extension).ok()?, &a, &mut rng(5)).ok()
    };
    let (_, extension) = start();
    let (share, response) = respond(&extension).unwrap();
    vec![
        Case::new("base OT", points, |bytes| Bob::set_up(&PAIR, bytes, &mut rng(3)).ok()),
        Case::new("trees", trees, move |bytes| begin().0.finish(bytes).ok()),
        Case::new("extension", extension, respond),
        Case::new("response", response, move |bytes| {
            let response = Response::parse(bytes).ok()?;
            assert_eq!(*start().0.finish(&response).ok()? + *share, a * b);
            Some(())
        }),
        Case::canonical("state of Alice", alice.write(&mut Writer::new()).finish(), |bytes| {
            Some(Reader::whole(bytes, Alice::read).ok()?.write(&mut Writer::new()).finish())
        }),
        Case::canonical("state of Bob", bob.write(&mut Writer::new()).finish(), |bytes| {
            Some(Reader::whole(bytes, Bob::read).ok()?.write(&mut Writer::new()).finish())
        }),
    ]
}
