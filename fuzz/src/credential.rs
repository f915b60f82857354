//! A credential with an attribute of every type, and a question with every kind of predicate.

use quorate_bbs::Scheme;
use quorate_credential::{AttributeType, Contents, Definition, Question};
use quorate_wire::{Writer, decode};

/// The time of every fixture, in Unix seconds.
pub const NOW: u64 = 1_800_000_000;
/// How long the credential and its enrolment last, in seconds.
pub const VALID_FOR: u32 = 10_000;

const ATTRIBUTES: [(&str, AttributeType, &[u8]); 5] = [
    ("born", AttributeType::Date, b"1990-02-28"),
    ("country", AttributeType::String, b"NL"),
    ("member", AttributeType::Boolean, &[1]),
    ("photo", AttributeType::Bytes, &[0xff, 0]),
    ("points", AttributeType::Integer, &7_i64.to_le_bytes()),
];

fn value(index: usize) -> Vec<u8> {
    let (_, kind, bytes) = ATTRIBUTES[index];
    [&[kind as u8], bytes].concat()
}

/// `photo` is optional, `points` is hidden from issuers, and issuer 1 owns `member`.
pub fn definition(scheme: Scheme) -> Definition {
    let mut writer = Writer::new();
    writer.bytes("card").value(&scheme).u32(VALID_FOR);
    writer.list(ATTRIBUTES, |writer, (name, kind, _)| {
        writer.bytes(name).u8(kind as u8).flag(name == "photo").flag(name == "points");
        writer.optional((name == "member").then_some(1), Writer::count)
    });
    Definition::new(decode(&writer.finish()).expect("it decodes")).expect("the definition is valid")
}

/// The encoding of [`contents`].
pub fn contents_bytes() -> Vec<u8> {
    let mut writer = Writer::new();
    writer.u64(NOW + 100).list((0..ATTRIBUTES.len()).map(value), Writer::bytes).flag(false).finish()
}

/// What the credential says.
pub fn contents(definition: &Definition) -> Contents {
    Contents::new(&decode(&contents_bytes()).expect("it decodes"), definition)
        .expect("the contents fit")
}

/// Discloses `born` and `member`, lists `country`, and bounds `points`.
pub fn question(definition: &Definition) -> Question {
    let mut writer = Writer::new();
    writer.list([0, 2], Writer::count).count(2);
    writer.count(1).flag(false).flag(false).flag(true);
    writer.list([value(1), b"\x01BE".to_vec()], Writer::bytes);
    writer.count(4).flag(true).bytes(value(4)).flag(false).flag(false);
    Question::new(decode(&writer.finish()).expect("it decodes"), definition)
        .expect("the question is valid")
}
