//! A cheater is an honest party whose messages the test rewrites on their way.

use quorate_curve::{G2_BYTES, G2Affine};
use quorate_threshold::ceremony::{Error, Message, Round};
use quorate_threshold::committee::{Member, Membership};
use quorate_threshold::local::{local_roster, run_roster};
use quorate_threshold::sharing::Party;

/// The version, the round's number and the context, which precede the body after the greeting.
pub const HEADER: usize = 34;

pub type Inboxes = [Vec<Message>];
pub type Results = Vec<Result<Membership, Error>>;

/// Every run makes the same random choices, so a cheater can look ahead by running twice.
pub fn run(threshold: usize, size: usize, tamper: impl FnMut(Round, &mut Inboxes)) -> Results {
    run_roster(&local_roster(threshold, size), &mut quorate_testing::rng(1), tamper)
}

/// A 2-of-3 run with one round tampered with.
pub fn run_changing(target: Round, mut tamper: impl FnMut(&mut Inboxes)) -> Results {
    run(2, 3, |round, inboxes| {
        if round == target {
            tamper(inboxes);
        }
    })
}

pub fn message(inboxes: &mut Inboxes, from: usize, to: usize) -> &mut Vec<u8> {
    let sent = inboxes[to - 1].iter_mut().find(|message| message.peer == party(from));
    &mut sent.expect("the message was sent").bytes
}

pub fn errors(results: &Results) -> Vec<Option<Error>> {
    results.iter().map(|result| result.as_ref().err().cloned()).collect()
}

pub fn party(number: usize) -> Party {
    Party::new(number).expect("the number is valid")
}

/// A point of the curve that is not in the subgroup G2.
pub fn point_outside_g2() -> [u8; G2_BYTES] {
    let candidates = (1..=u8::MAX).map(|x| {
        let mut bytes = [0; G2_BYTES];
        (bytes[0], bytes[G2_BYTES - 1]) = (0x80, x);
        bytes
    });
    let outside = |bytes: &[u8; G2_BYTES]| {
        let point = G2Affine::from_compressed_unchecked(bytes).into_option();
        point.is_some_and(|point| (point.is_on_curve() & !point.is_torsion_free()).into())
    };
    candidates.into_iter().find(outside).expect("about half of all x lie on the curve")
}

pub fn members(size: usize) -> Vec<Member> {
    let roster = local_roster(2, size);
    roster.parties().filter_map(|party| roster.member(party).cloned()).collect()
}
