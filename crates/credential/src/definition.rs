//! What a type of credential holds, and which issuer sees what.

use quorate_bbs::Scheme;
use quorate_wire::{Malformed, Reader, Writer};

use crate::{Error, Kind, Value};

/// The most attributes of one type.
pub const MAX_ATTRIBUTES: usize = 128;
/// Each of them costs a range proof to every signer that does not see it.
const MAX_UNSEEN_NUMBERS: usize = 16;
const MAX_NAME_BYTES: usize = 128;
/// 100 years, which keeps the time that a credential has left within 32 bits.
const MAX_VALIDITY: u32 = 3_155_760_000;

/// One attribute of a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// Whether it may be absent.
    pub optional: bool,
    /// Whether no issuer may see it.
    pub hidden: bool,
    /// The issuer that vouches for it. That one must sign, and the others need not see it.
    pub owner: Option<usize>,
}

impl Attribute {
    /// Reads a value of this attribute from its canonical encoding.
    pub fn value(&self, encoding: &[u8]) -> Result<Value, Error> {
        Value::parse(self.kind, self.optional, encoding)
            .map_err(|fault| Error::Value(self.name.clone(), fault))
    }

    /// Whether this issuer signs only if it sees the value.
    pub fn is_shown_to(&self, issuer: usize) -> bool {
        !self.hidden && self.owner.is_none_or(|owner| owner == issuer)
    }

    pub(crate) fn refuse(&self, why: &'static str) -> Error {
        Error::Question(self.name.clone(), why)
    }

    fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self {
            name: reader.text()?.into(),
            kind: Kind::from_tag(reader.u8()?)?,
            optional: reader.flag()?,
            hidden: reader.flag()?,
            owner: reader.optional(Reader::count)?,
        })
    }
}

/// A type of credential. It has one encoding, which every signature's header covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    name: String,
    scheme: Scheme,
    valid_for: u32,
    attributes: Vec<Attribute>,
}

impl Definition {
    /// Reads and checks a definition.
    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let definition = Self {
            name: reader.text()?.into(),
            scheme: Scheme::from_code(reader.u8()?)?,
            valid_for: reader.u32()?,
            attributes: reader.list(MAX_ATTRIBUTES, Attribute::read)?,
        };
        if !is_name(&definition.name) {
            return Err(Malformed("a credential type with an unusable name").into());
        }
        match definition.broken_rule() {
            Some(rule) => Err(Error::Definition(definition.name, rule)),
            None => Ok(definition),
        }
    }

    fn broken_rule(&self) -> Option<&'static str> {
        let Self { attributes, valid_for, .. } = self;
        let unseen = |a: &&Attribute| a.kind.numbers().is_some() && (a.hidden || a.owner.is_some());
        if !(1..=MAX_VALIDITY).contains(valid_for) {
            Some("validFor must be from 1 second to 100 years")
        } else if !attributes.iter().all(|attribute| is_name(&attribute.name)) {
            Some("an attribute has an unusable name")
        } else if !attributes.is_sorted_by(|a, b| a.name < b.name) {
            Some("its attributes must be distinct and in order of name")
        } else if attributes.iter().filter(unseen).count() > MAX_UNSEEN_NUMBERS {
            Some("at most 16 integers and dates may be hidden or owned")
        } else {
            None
        }
    }

    /// Appends what [`Definition::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.bytes(&self.name).u8(self.scheme.code()).u32(self.valid_for);
        writer.list(&self.attributes, |writer, attribute| {
            writer.bytes(&attribute.name).u8(attribute.kind as u8);
            writer.flag(attribute.optional).flag(attribute.hidden);
            writer.optional(attribute.owner, Writer::count)
        })
    }

    /// The name of the type.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The signature scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The most seconds for which a credential is issued.
    pub fn valid_for(&self) -> u64 {
        self.valid_for.into()
    }

    /// The attributes, in order of name.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The issuers that must be among the signers, once for each attribute that they own.
    pub fn owners(&self) -> impl Iterator<Item = usize> {
        self.attributes.iter().filter_map(|attribute| attribute.owner)
    }

    /// Reads an attribute's index.
    pub(crate) fn read_index(&self, reader: &mut Reader) -> Result<usize, Malformed> {
        let index = reader.count()?;
        (index < self.attributes.len()).then_some(index).ok_or(Malformed("an unknown attribute"))
    }
}

/// Printable ASCII without spaces or quotes, so that a name looks like no other and stays text.
fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/".contains(&byte))
}
