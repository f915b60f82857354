use std::rc::Rc;

use quorate_bbs::Prover;
use quorate_wire::encode;

use super::*;
use crate::linked::{self, Fact, Linker, Secrets, Slot, Statement};
use crate::revocation::{self, Head, List, SignedHead, read_list};

const HANDLE: u64 = 77;

fn revocable() -> World {
    let mut world = World::new();
    world.encoding[4 + "card".len()] = 128;
    world
}

fn card(world: &mut World) -> Held {
    let mut contents = world.contents(30, None, "Ada", NOW + 1);
    *contents.handle = HANDLE.into();
    world.issue(&holder(1), contents)
}

fn listing(handles: &[u64]) -> List {
    List::from_roots(handles.iter().map(|&handle| handle.into()).collect()).unwrap()
}

fn sign(world: &mut World, kind: revocation::Statement, time: u64, list: &List) -> SignedHead {
    let head = Head { version: 1, time, list: *list.digest() };
    let context = kind.context(&world.key.public_key()).unwrap();
    let message = context.message_scalar(&encode(&head));
    let signature = context.sign(&world.key, &[message], &mut world.rng).unwrap();
    SignedHead { head, signature: signature.to_bytes().try_into().unwrap() }
}

/// For as many credentials as there are heads.
fn query(world: &World, heads: &[Option<SignedHead>], lists: &[&List]) -> Result<Query, Error> {
    let mut writer = Writer::new();
    writer.bytes("shop").array([0; 32]).u64(NOW).flag(false);
    writer
        .list(heads, |writer, _| writer.array(&world.encoding).array(question(&[], &[])).count(0));
    let files = Vec::from_iter(lists.iter().map(|list| list.to_bytes()));
    Query::new(decode(&writer.flag(false).value(&heads.to_vec()).finish()).unwrap())?
        .with_lists(&Vec::from_iter(files.iter().map(Vec::as_slice)))
}

fn head(world: &mut World, list: &List) -> Option<SignedHead> {
    Some(sign(world, revocation::Statement::Head, NOW, list))
}

#[test]
fn a_card_is_shown_exactly_when_its_handle_is_not_listed() {
    let mut world = revocable();
    let held = [card(&mut world)];
    for (handles, passes) in [(&[][..], true), (&[1, 2, 3], true), (&[1, HANDLE, 3], false)] {
        let list = listing(handles);
        let heads = [head(&mut world, &list)];
        let query = query(&world, &heads, &[&list]).unwrap();
        assert_eq!(world.show(&query, &holder(1), &held).is_ok(), passes);
    }
}

#[test]
fn a_proof_cannot_be_dropped_or_moved_to_another_list_or_head() {
    let mut world = revocable();
    let (held, before, after) =
        ([card(&mut world), card(&mut world)], listing(&[1]), listing(&[HANDLE]));
    let (old, new) = (head(&mut world, &before), head(&mut world, &after));
    let later = Some(sign(&mut world, revocation::Statement::Head, NOW + 1, &before));
    let queries = [[old, old], [old, None], [None, None], [old, new], [new, old], [old, later]]
        .map(|heads| query(&world, &heads, &[&before, &after]).unwrap());
    let revealed = queries[0].reveal(&holder(1), &held).unwrap();
    for (made_for, query) in queries[..3].iter().enumerate() {
        let proof = query.present(&holder(1), &held, &mut world.rng).unwrap();
        for (checked_by, other) in queries.iter().enumerate() {
            assert_eq!(other.verify(&revealed, &proof).is_ok(), made_for == checked_by);
        }
    }
}

/// All under one context, so that only the checks of the facts can fail.
#[test]
fn a_revoked_holder_can_neither_prove_another_handle_nor_leave_the_proof_out() {
    let mut world = revocable();
    let (schema, held) = (world.schema(), card(&mut world));
    let messages = schema.messages(&holder(1), &held.contents);
    let slot = Slot { part: 0, position: schema.handle_position().unwrap() };
    let absent = |listed| Fact::NotRoot(slot, Rc::new(listing(&[listed])));
    let same = || Fact::Same(slot, slot);
    for (committed, proved, asked, valid) in [
        (HANDLE, vec![absent(1)], vec![absent(1)], true),
        (HANDLE + 1, vec![absent(HANDLE)], vec![absent(HANDLE)], false),
        (HANDLE, vec![absent(1)], vec![absent(HANDLE)], false),
        (HANDLE, vec![same()], vec![same(), absent(HANDLE)], false),
    ] {
        let [proved, asked] = [proved, asked]
            .map(|facts| Statement::new(ProofVersion::Two, BINDING, facts, None).unwrap());
        let rng = &mut world.rng;
        let prover = Prover::commit(&schema.context, &held.signature, &messages, &[], rng).unwrap();
        let value = Scalar::from(committed);
        let hidden = |slot: Slot| Some((&value, prover.nonce(slot.position)?));
        let linker =
            Linker::commit(&proved, &Secrets { slot: &hidden, enrolment: None }, rng).unwrap();
        let proof = prover.respond(&linker.header);
        let bytes = linker.respond(&[*proof.challenge()]);
        let responses = |slot: Slot| Some((proof.response(slot.position)?, proof.challenge()));
        let verdict = linked::verify(&asked, &bytes, &responses, |header| proof.verify(header));
        assert_eq!(verdict.is_ok(), valid);
    }
}

#[test]
fn a_query_needs_its_list_and_a_revocable_type_and_cannot_name_the_handle() {
    let (mut world, list) = (revocable(), listing(&[1]));
    let (held, heads) = ([card(&mut world)], [head(&mut world, &list)]);
    let without = query(&world, &heads, &[&listing(&[2])]).unwrap();
    assert!(matches!(world.show(&without, &holder(1), &held), Err(Error::InvalidList(_))));
    assert!(matches!(query(&World::new(), &heads, &[&list]), Err(Error::InvalidList(_))));
    let disclosing = decode(&question(&[NAME + 1], &[])).unwrap();
    assert!(Question::new(disclosing, &world.schema().definition).is_err());
    assert!(read_list(&list.to_bytes(), list.digest()).is_ok());
    assert!(read_list(&listing(&[2]).to_bytes(), list.digest()).is_err());
}

#[test]
fn a_signer_takes_no_other_handle_than_the_one_it_knows() {
    let (world, secret) = (revocable(), holder(1));
    let mut contents = world.contents(30, None, "Ada", NOW);
    *contents.handle = HANDLE.into();
    let mut applicant = Applicant::new(world.schema(), &secret, contents, false, &[2; 32]).unwrap();
    let evidence =
        applicant.evidence(&secret, 1, Question::default(), &BINDING, &mut rng(2)).unwrap();
    for (known, valid) in [(HANDLE, true), (HANDLE + 1, false)] {
        applicant.application.handle = known.into();
        assert_eq!(
            applicant.application.check(&world.schema(), 1, &evidence, &BINDING).is_ok(),
            valid
        );
    }
}

#[test]
fn a_head_holds_for_its_own_committee_list_and_time() {
    let (mut world, list) = (revocable(), listing(&[1]));
    let (key, honest) = (world.key.public_key(), head(&mut world, &list).unwrap());
    for (time, valid) in
        [(NOW + 86_400, true), (NOW + 86_401, false), (NOW - 600, true), (NOW - 601, false)]
    {
        assert_eq!(honest.check(&key, time).is_ok(), valid);
    }
    let other = SecretKey::generate(Suite::Sha256, &mut world.rng).unwrap().public_key();
    assert!(honest.check(&other, NOW).is_err());
    let changed = |head: Head| SignedHead { head, signature: honest.signature };
    for forged in [
        changed(Head { time: NOW + 1, ..honest.head }),
        changed(Head { list: *listing(&[]).digest(), ..honest.head }),
        changed(Head { version: 2, ..honest.head }),
        sign(&mut world, revocation::Statement::Order, NOW, &list),
    ] {
        assert!(forged.check(&key, NOW).is_err());
    }
}
