//! The record of reserved headers, and the types with a W3C copy, against issuers who sign anything.

use quorate_threshold::ceremony::Plan;
use quorate_threshold::committee::{Committee, Error, Roster};
use quorate_wire::{Writer, decode};

use crate::chain::Draft;
use crate::support::card;

/// With the types `a` and `b`, which have this key byte.
fn roster(version: u8, key: u8, reserves: bool, copied: &[&str]) -> Result<Roster, Error> {
    let mut writer = Writer::new();
    writer.u8(version).count(2).value(&vec![card(1).fields(), card(2).fields()]);
    writer.list(["a", "b"], |writer, name| writer.bytes(name).u8(key).u32(60).count(0));
    writer.count(0).count(2).count(0).count(0).bytes("").flag(reserves).list(copied, Writer::bytes);
    Roster::from_fields(decode(&writer.finish()).expect("it decodes"))
}

#[test]
fn a_copy_needs_the_record_and_a_known_type_that_is_not_revocable() {
    assert!(roster(2, 0, true, &["a", "b"]).is_ok() && roster(2, 128, true, &[]).is_ok());
    assert!(roster(2, 0, false, &["a"]).is_err());
    assert!(roster(2, 128, true, &["a"]).is_err());
    assert!(roster(1, 0, true, &[]).is_err());
    for copied in [["b", "a"], ["a", "a"], ["a", "c"]] {
        assert!(roster(2, 0, true, &copied).is_err());
    }
}

#[test]
fn the_record_is_never_lost_and_comes_only_with_a_type_that_operators_approve() {
    let [old, without, with, copied] =
        [(1, false, &[][..]), (2, false, &[]), (2, true, &[]), (2, true, &["a"])]
            .map(|(version, reserves, copied)| roster(version, 0, reserves, copied).unwrap());
    let follows = |parent: &Roster, next: &Roster| {
        let chain = Draft::chain([parent.clone(), next.clone()]);
        Committee::decode_in_chain(&chain[1], Some(&chain[0]), &[]).is_ok()
    };
    for parent in [&old, &without] {
        assert!(follows(parent, &without) && follows(parent, &copied) && !follows(parent, &with));
    }
    assert!(follows(&copied, &with) && !follows(&with, &without));
    assert_ne!(Plan::Keygen(with).digest(), Plan::Keygen(copied).digest());
}
