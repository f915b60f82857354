//! Derived encodings are those that the writer's methods give, and nothing else decodes.

use proptest::prelude::*;
use quorate_wire::{Malformed, Rest, Wire, Writer, decode, encode};

#[derive(Clone, Copy, Debug, PartialEq, Wire)]
enum Colour {
    Red = 3,
    Green,
}

#[derive(Debug, PartialEq, Wire)]
struct Record<'a> {
    colour: Colour,
    time: u64,
    name: &'a str,
    key: [u8; 2],
    #[wire(max = 2)]
    parts: Option<Vec<Vec<u8>>>,
}

fn by_hand(colour: u8, time: u64, name: &str, parts: Option<&Vec<Vec<u8>>>) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.u8(colour).u64(time).bytes(name).array([7, 8]);
    writer.optional(parts, |writer, parts| writer.list(parts, Writer::bytes)).finish()
}

proptest! {
    #![proptest_config(quorate_testing::seeded(32))]

    #[test]
    fn a_struct_is_its_fields_in_order(
        time: u64,
        name: String,
        parts in prop::option::of(prop::collection::vec(any::<Vec<u8>>(), 0..=2)),
    ) {
        let bytes = by_hand(4, time, &name, parts.as_ref());
        let record = Record { colour: Colour::Green, time, name: &name, key: [7, 8], parts };
        prop_assert_eq!(&encode(&record), &bytes);
        prop_assert_eq!(decode(&bytes), Ok(record));
        prop_assert_eq!(decode::<Record>(&bytes[..bytes.len() - 1]), Err(Malformed("too few bytes")));
        prop_assert_eq!(decode::<Record>(&[&bytes[..], &[0]].concat()).err(), Some(Malformed("trailing bytes")));
    }
}

#[test]
fn an_unknown_tag_and_a_list_past_its_limit_are_refused() {
    assert_eq!(decode(&[3]), Ok(Colour::Red));
    assert_eq!(decode::<Record>(&by_hand(5, 0, "", None)), Err(Malformed("an unknown Colour")));
    let long = by_hand(3, 0, "", Some(&vec![vec![]; 3]));
    assert_eq!(decode::<Record>(&long), Err(Malformed("a list longer than its limit")));
}

#[derive(Wire)]
enum Payload<'a> {
    Nothing,
    Number(i64),
    Text(Rest<&'a str>),
}

#[test]
fn a_variant_is_its_tag_and_then_its_field() {
    assert_eq!(encode(&Payload::Nothing), [0]);
    assert_eq!(encode(&Payload::Number(-2)), [1, 254, 255, 255, 255, 255, 255, 255, 255]);
    assert_eq!(encode(&Payload::Text(Rest("ab"))), b"\x02ab");
    assert!(matches!(decode(&encode(&Payload::Number(-2))), Ok(Payload::Number(-2))));
    assert!(matches!(decode(b"\x02ab"), Ok(Payload::Text(Rest("ab")))));
    for malformed in [&[0, 0][..], &[1, 0], &[2, 255], &[3]] {
        assert!(decode::<Payload>(malformed).is_err());
    }
}
