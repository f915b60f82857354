//! What a type of credential holds, and which issuer sees what.

use quorate_bbs::Scheme;
use quorate_wire::{Malformed, Wire, decode, typescript};

use crate::{AttributeType, Error, Value};

/// The most attributes of one type.
#[typescript]
pub const MAX_ATTRIBUTES: usize = 128;
/// Each of them costs a range proof to every signer that does not see it.
#[typescript]
const MAX_UNSEEN_NUMBERS: usize = 16;
#[typescript]
const MAX_NAME_BYTES: usize = 128;
#[typescript]
const NAME_PUNCTUATION: &str = "_-.:/";
#[typescript]
const MAX_TYPE_VERSION: u16 = 1000;
/// 100 years, which keeps the time that a credential has left within 32 bits.
#[typescript]
const MAX_VALIDITY: u32 = 3_155_760_000;

/// Set in the key's byte of a type whose credentials sign a handle, by which they can be revoked.
#[typescript]
const REVOCABLE_BIT: u8 = 1 << 7;

/// One attribute of a type.
#[derive(Clone, Debug, PartialEq, Eq, Wire)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Its type.
    #[wire(name = "type")]
    pub kind: AttributeType,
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
}

/// A [`Definition`] before its checks, in the order of its encoding.
#[derive(Clone, Debug, PartialEq, Eq, Wire)]
pub struct DefinitionFields {
    /// The name of the type, and from its second version on `@` and that number.
    pub name: String,
    /// The code of the signature scheme, plus 128 if the type is revocable.
    pub key: u8,
    /// The most seconds for which a credential is issued.
    pub valid_for: u32,
    /// In order of name.
    #[wire(max = MAX_ATTRIBUTES)]
    pub attributes: Vec<Attribute>,
}

/// A type of credential. It has one encoding, which every signature's header covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition(DefinitionFields, Scheme);

impl Definition {
    /// Checks a definition.
    pub fn new(fields: DefinitionFields) -> Result<Self, Error> {
        if !split_name(&fields.name).is_some_and(|(name, _)| is_name(name)) {
            return Err(Malformed("a credential type with an unusable name").into());
        }
        let scheme = decode(&[fields.key & !REVOCABLE_BIT])?;
        let definition = Self(fields, scheme);
        match definition.broken_rule() {
            Some(rule) => Err(Error::Definition(definition.0.name, rule)),
            None => Ok(definition),
        }
    }

    fn broken_rule(&self) -> Option<&'static str> {
        let DefinitionFields { attributes, valid_for, .. } = &self.0;
        let unseen = |a: &&Attribute| a.kind.numbers().is_some() && (a.hidden || a.owner.is_some());
        if !(1..=MAX_VALIDITY).contains(valid_for) {
            Some("validFor must be from 1 second to 100 years")
        } else if attributes.len() > MAX_ATTRIBUTES {
            Some("it has too many attributes")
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

    /// What it was made from, which has the encoding.
    pub fn fields(&self) -> &DefinitionFields {
        &self.0
    }

    /// The name of this version of the type.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name that all versions of the type share, and the version.
    pub fn type_and_version(&self) -> (&str, u16) {
        split_name(self.name()).unwrap_or_default()
    }

    /// Whether it differs from `earlier` only by more attributes or in its validity.
    pub fn extends(&self, earlier: &Self) -> bool {
        self.0.key == earlier.0.key
            && earlier.attributes().iter().all(|attribute| self.attributes().contains(attribute))
    }

    /// The signature scheme.
    pub fn scheme(&self) -> Scheme {
        self.1
    }

    /// Whether its credentials sign their account's handle, after the attributes.
    pub fn is_revocable(&self) -> bool {
        self.0.key & REVOCABLE_BIT != 0
    }

    /// The most seconds for which a credential is issued.
    pub fn valid_for(&self) -> u64 {
        self.0.valid_for.into()
    }

    /// The attributes, in order of name.
    pub fn attributes(&self) -> &[Attribute] {
        &self.0.attributes
    }

    /// The issuers that must be among the signers, once for each attribute that they own.
    pub fn owners(&self) -> impl Iterator<Item = usize> {
        self.0.attributes.iter().filter_map(|attribute| attribute.owner)
    }

    /// The attribute with this index.
    pub(crate) fn attribute(&self, index: usize) -> Result<&Attribute, Malformed> {
        self.0.attributes.get(index).ok_or(Malformed("an unknown attribute"))
    }
}

/// Each version has one spelling.
fn split_name(name: &str) -> Option<(&str, u16)> {
    let Some((name, digits)) = name.split_once('@') else { return Some((name, 1)) };
    let version = digits.parse().ok().filter(|version| (2..=MAX_TYPE_VERSION).contains(version))?;
    digits.starts_with(|first| ('1'..='9').contains(&first)).then_some((name, version))
}

/// Printable ASCII without spaces or quotes, so that a name looks like no other and stays text.
fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || NAME_PUNCTUATION.as_bytes().contains(&byte))
}
