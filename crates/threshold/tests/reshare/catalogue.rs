//! Names, marks and owners from epoch to epoch, against issuers who all sign whatever they like.

use proptest::prelude::*;
use quorate_testing::seeded;
use quorate_threshold::ceremony::{Handover, Plan, PlanError, PlanFields};
use quorate_threshold::committee::{
    Committee, Error, Roster, RosterFields, Version, read_ancestors,
};
use quorate_wire::{Malformed, Reader, Writer, decode};

use crate::chain::Draft;
use crate::support::card;

/// A type whose one attribute, `role`, belongs to issuer 3.
#[derive(Clone, Copy)]
struct Type {
    name: &'static str,
    valid_for: u32,
    marked: bool,
}

const CARD: Type = Type { name: "card", valid_for: 60, marked: false };
const CHANGED: Type = Type { valid_for: 61, ..CARD };
const MARKED: Type = Type { marked: true, ..CARD };

fn write_type<'w>(writer: &'w mut Writer, Type { name, valid_for, .. }: &Type) -> &'w mut Writer {
    writer.bytes(name).u8(0).u32(*valid_for).count(1);
    writer.bytes("role").u8(1).flag(false).flag(false).flag(true).count(3)
}

/// Without `retired` it is of version 1.
fn read(operators: &[usize], issued: &[Type], retired: Option<&[Type]>) -> Result<Roster, Error> {
    let mut writer = Writer::new();
    writer.count(2).list(operators.iter().map(|&operator| card(operator)), |writer, member| {
        writer.bytes(&member.url).count(0).array(member.identity.to_bytes())
    });
    writer.list(issued, write_type);
    if let Some(retired) = retired {
        writer.list(retired, write_type);
        for each in issued.iter().chain(retired) {
            writer.flag(each.marked);
        }
        writer.bytes("").flag(false).count(0);
    }
    let (bytes, version) = (writer.finish(), retired.map_or(Version::One, |_| Version::Two));
    let roster =
        Roster::from_fields(Reader::whole(&bytes, |reader| RosterFields::read(reader, version))?)?;
    assert_eq!(roster.fields().write(&mut Writer::new()).finish(), bytes);
    Ok(roster)
}

fn one(issued: &[Type]) -> Roster {
    read(&[1, 2, 3], issued, None).expect("it is valid")
}

fn two(issued: &[Type], retired: &[Type]) -> Roster {
    read(&[1, 2, 3], issued, Some(retired)).expect("it is valid")
}

/// The first fault that someone finds who follows the whole chain.
fn refusal<const N: usize>(rosters: [Roster; N]) -> Option<Error> {
    let chain = Draft::chain(rosters);
    (1..N).find_map(|at| {
        let ancestors = Vec::from_iter(chain[..at - 1].iter().rev().map(Vec::as_slice));
        let ancestors = read_ancestors(&ancestors).expect("they are valid");
        Committee::decode_in_chain(&chain[at], Some(&chain[at - 1]), &ancestors).err()
    })
}

fn committee(roster: Roster) -> Committee {
    Committee::decode(&Draft::chain([roster])[0]).expect("it is valid")
}

/// A roster as it comes across the boundary, where its marks have counts of their own.
fn from_boundary(version: u8, retired: &[Type], marks: &[&[bool]]) -> Option<Error> {
    with_metadata(version, retired, marks, "").err()
}

fn with_metadata(
    version: u8,
    retired: &[Type],
    marks: &[&[bool]],
    metadata: &str,
) -> Result<Roster, Error> {
    let mut writer = Writer::new();
    writer.u8(version).count(2).value(&vec![card(1).fields(), card(2).fields(), card(3).fields()]);
    writer.list(&[CARD], write_type).list(retired, write_type);
    writer.list(marks, |writer, marks| writer.list(*marks, Writer::value));
    Roster::from_fields(
        decode(&writer.bytes(metadata).flag(false).count(0).finish()).expect("it decodes"),
    )
}

#[test]
fn metadata_is_limited_and_signed_and_in_the_fingerprint() {
    let roster = |version, metadata: &str| with_metadata(version, &[], &[&[false]], metadata);
    assert!(roster(1, "{}").is_err());
    assert!(roster(2, &"x".repeat((32 << 10) + 1)).is_err());
    let rosters = ["", "a", &"x".repeat(32 << 10)].map(|text| roster(2, text).unwrap());
    let fingerprints = rosters.clone().map(|each| Plan::Keygen(each).digest());
    let digests = rosters.map(|each| *committee(each).digest());
    assert_eq!(std::collections::BTreeSet::from_iter([fingerprints, digests].concat()).len(), 6);
}

#[test]
fn each_attribute_of_each_type_has_exactly_one_mark() {
    let retired = [Type { name: "other", ..CARD }];
    let refused = Some(Malformed("another number of marks than of attributes").into());
    assert_eq!(from_boundary(2, &retired, &[&[true], &[false]]), None);
    assert_eq!(from_boundary(2, &retired, &[&[true]]), refused);
    assert_eq!(from_boundary(2, &retired, &[&[true, false], &[]]), refused);
    assert_eq!(from_boundary(2, &[], &[&[true], &[false]]), refused);
    for version in [1, 2] {
        assert_eq!(from_boundary(version, &[], &[]), refused);
        assert_eq!(from_boundary(version, &[], &[&[]]), refused);
        assert_eq!(from_boundary(version, &[], &[&[false, false]]), refused);
    }
}

#[test]
fn version_1_has_neither_marks_nor_retired_types() {
    let retired = [Type { name: "other", ..CARD }];
    let refused = Some(Malformed("marks, metadata or retired types in version 1").into());
    assert_eq!(from_boundary(1, &[], &[&[false]]), None);
    assert_eq!(from_boundary(1, &[], &[&[true]]), refused);
    assert_eq!(from_boundary(1, &retired, &[&[false], &[false]]), refused);
}

#[test]
fn a_dropped_type_is_retired_and_comes_back_only_as_it_was() {
    let (redefined, first) = (Some(Error::Redefined("card".into())), || two(&[CARD], &[]));
    assert_eq!(refusal([first(), two(&[], &[CARD]), first()]), None);
    assert_eq!(refusal([first(), two(&[], &[])]), Some(Error::Forgotten("card".into())));
    assert_eq!(refusal([first(), two(&[], &[CHANGED])]), redefined);
    assert_eq!(refusal([two(&[], &[CARD]), two(&[CHANGED], &[])]), redefined);
    assert!(read(&[1, 2, 3], &[CHANGED], Some(&[CARD])).is_err());
    assert!(read(&[1, 2, 3], &[], Some(&[CARD, CHANGED])).is_err());
}

#[test]
fn only_the_newest_version_is_issued_and_each_has_one_spelling() {
    let [second, tenth] = ["card@2", "card@10"].map(|name| Type { name, ..CHANGED });
    let chain = [one(&[CARD]), two(&[second], &[CARD]), two(&[tenth], &[CARD, second])];
    assert_eq!(refusal(chain), None);
    let refused =
        |issued: &[Type], retired: &[Type]| read(&[1, 2, 3], issued, Some(retired)).is_err();
    assert!(refused(&[CARD, second], &[]) && refused(&[second], &[CARD, tenth]));
    for name in ["card@1", "card@0", "card@02", "card@+2", "card@", "card@1001", "card@2@2", "@2"] {
        assert!(refused(&[Type { name, ..CARD }], &[]), "{name}");
    }
}

#[test]
fn a_new_version_does_not_pass_an_attribute_to_another_owner() {
    let plan = |operators: &[usize], transfers| {
        let roster = read(operators, &[Type { name: "card@2", ..CARD }], Some(&[CARD])).unwrap();
        Handover::new(committee(two(&[CARD], &[])), &[1, 2, 3], roster, transfers).err()
    };
    assert_eq!((plan(&[1, 2, 3], vec![]), plan(&[1, 3, 2], vec![3])), (None, None));
    assert!(matches!(plan(&[1, 3, 2], vec![]), Some(PlanError::Transfer { owner: 3, .. })));
}

#[test]
fn a_mark_is_added_but_never_removed() {
    let unmarked = Some(Error::Unmarked("card".into(), "role".into()));
    assert_eq!(refusal([one(&[CARD]), two(&[MARKED], &[]), two(&[], &[MARKED])]), None);
    assert_eq!(refusal([two(&[MARKED], &[]), two(&[CARD], &[])]), unmarked);
    assert_eq!(refusal([two(&[MARKED], &[]), two(&[], &[CARD])]), unmarked);
    assert_eq!(refusal([two(&[], &[MARKED]), two(&[CARD], &[])]), unmarked);
    assert_eq!(refusal([two(&[MARKED], &[]), one(&[CARD])]), Some(Error::Downgrade));
    assert_eq!(refusal([two(&[CARD], &[]), one(&[])]), Some(Error::Downgrade));
}

#[test]
fn a_chain_of_version_1_may_have_redefined_a_name_and_its_last_definition_then_stays() {
    let then = |next| refusal([one(&[CARD]), one(&[]), one(&[CHANGED]), one(&[]), next]);
    assert_eq!(then(two(&[CHANGED], &[])), None);
    assert_eq!(then(two(&[], &[CHANGED])), None);
    assert_eq!(then(two(&[CARD], &[])), Some(Error::Redefined("card".into())));
    assert_eq!(then(two(&[], &[])), Some(Error::Forgotten("card".into())));
    assert_eq!(refusal([one(&[CARD]), one(&[CHANGED])]), Some(Error::Redefined("card".into())));
}

#[test]
fn only_a_refresh_makes_another_certificate_of_version_1() {
    let plan = |roster| Handover::new(committee(one(&[CARD])), &[1, 2, 3], roster, vec![]).err();
    assert_eq!(plan(one(&[CARD])), None);
    assert_eq!(plan(one(&[])), Some(PlanError::OldVersion));
    let keygen = PlanFields {
        roster: one(&[CARD]).fields(),
        parent: None,
        dealers: vec![],
        transfers: vec![],
    };
    assert_eq!(Plan::new(keygen).err(), Some(PlanError::OldVersion));
}

#[test]
fn an_owner_keeps_its_number_unless_the_transfer_is_named() {
    let moved = |issued, retired| read(&[1, 3, 2], issued, Some(retired)).unwrap();
    let plan = |roster, transfers: &[usize]| {
        Handover::new(committee(two(&[CARD], &[])), &[1, 2], roster, transfers.to_vec())
    };
    let refused =
        Some(PlanError::Transfer { owner: 3, credential: "card".into(), attribute: "role".into() });
    assert_eq!(plan(moved(&[CARD], &[]), &[]).err(), refused);
    assert_eq!(plan(moved(&[CARD], &[]), &[2]).err(), refused);
    assert_eq!(plan(moved(&[CARD], &[]), &[3]).err(), None);
    assert_eq!(plan(moved(&[CARD], &[]), &[3, 4]).err(), Some(PlanError::TransferOrder));
    assert_eq!(plan(moved(&[], &[CARD]), &[]).err(), None);

    // The number changed hands while the type was retired.
    let revival =
        Handover::new(committee(two(&[], &[CARD])), &[1, 2], two(&[CARD], &[]), vec![]).unwrap();
    assert_eq!(revival.check_history(&[two(&[CARD], &[])]).err(), None);
    assert_eq!(revival.check_history(&[moved(&[CARD], &[])]).err(), refused);
}

#[test]
fn the_fingerprint_covers_marks_retired_types_and_transfers() {
    let other = Type { name: "other", ..CARD };
    let rosters = [two(&[CARD], &[]), two(&[MARKED], &[]), two(&[CARD], &[other])];
    let mut digests = Vec::from(rosters.clone().map(|roster| Plan::Keygen(roster).digest()));
    for (roster, transfers) in rosters.iter().flat_map(|each| [(each, vec![]), (each, vec![3])]) {
        let parent = committee(two(&[CARD], &[]));
        let plan = Handover::new(parent, &[1, 2], roster.clone(), transfers).unwrap();
        digests.push(Plan::Reshare(plan.into()).digest());
    }
    assert_eq!(std::collections::BTreeSet::from_iter(digests).len(), 9);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_successor_is_accepted_exactly_if_it_keeps_the_definition_and_the_mark(
        states in any::<[(bool, bool, bool); 2]>(),
    ) {
        let [(_, was_changed, was_marked), (_, is_changed, is_marked)] = states;
        let rosters = states.map(|(issued, changed, marked)| {
            let types = [Type { marked, ..if changed { CHANGED } else { CARD } }];
            if issued { two(&types, &[]) } else { two(&[], &types) }
        });
        let is_kept = was_changed == is_changed && (is_marked || !was_marked);
        prop_assert_eq!(refusal(rosters).is_none(), is_kept);
    }
}
