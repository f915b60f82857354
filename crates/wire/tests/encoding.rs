//! Encodings round-trip, and nothing else decodes.

use proptest::prelude::*;
use quorate_wire::{Malformed, Reader, Transcript, Writer};

type Record = (u64, Vec<Vec<u8>>, Option<u32>);

fn encode((number, list, optional): &Record) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.u8(1).u64(*number).list(list, Writer::bytes).optional(*optional, Writer::u32).finish()
}

fn decode(bytes: &[u8]) -> Result<Record, Malformed> {
    Reader::whole(bytes, |reader| {
        reader.version(1)?;
        let item = |reader: &mut Reader| reader.bytes().map(<[u8]>::to_vec);
        Ok((reader.u64()?, reader.list(100, item)?, reader.optional(Reader::u32)?))
    })
}

proptest! {
    #![proptest_config(quorate_testing::seeded(32))]

    #[test]
    fn only_the_exact_encoding_decodes(record: Record) {
        let mut bytes = encode(&record);
        prop_assert_eq!(decode(&bytes), Ok(record));
        prop_assert_eq!(decode(&bytes[..bytes.len() - 1]), Err(Malformed("too few bytes")));
        bytes.push(0);
        prop_assert_eq!(decode(&bytes), Err(Malformed("trailing bytes")));
    }
}

#[test]
fn bad_versions_counts_and_flags_are_named() {
    let start = || std::mem::take(Writer::new().u8(1).u64(0));
    assert_eq!(decode(&[0]), Err(Malformed("an unsupported version")));
    assert_eq!(decode(&[2]), Err(quorate_wire::NEWER));
    let long = start().u32(u32::MAX).finish();
    assert_eq!(decode(&long), Err(Malformed("a list longer than its limit")));
    let flag = start().u32(0).u8(2).finish();
    assert_eq!(decode(&flag), Err(Malformed("a flag that is neither 0 nor 1")));
}

#[test]
fn the_hash_separates_tags_and_fields() {
    let hash = |tag, a: &str, b: &str| Transcript::new(tag).field(a).field(b).digest();
    assert_ne!(hash("t", "ab", "c"), hash("t", "a", "bc"));
    assert_ne!(hash("t", "a", "b"), hash("u", "a", "b"));
    let input = [&12u64.to_le_bytes()[..], b"quorate-v1/t", &1u64.to_le_bytes(), b"a"].concat();
    assert_eq!(Transcript::new("t").field("a").output(), *blake3::hash(&input).as_bytes());
}
