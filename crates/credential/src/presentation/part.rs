//! What a query asks of one credential.

use quorate_bbs::PublicKey;
use quorate_curve::{G2_BYTES, Scalar};
use quorate_wire::{Digest, Malformed, Wire};

use crate::revocation::Head;
use crate::{
    Attribute, Definition, DefinitionFields, Error, MAX_ATTRIBUTES, Question, QuestionFields,
    Schema, Value,
};

/// What is asked of one credential.
#[derive(Wire)]
pub(super) struct PartFields {
    definition: DefinitionFields,
    /// The committee's BBS key, which names it.
    committee: [u8; G2_BYTES],
    /// Its key for the definition's scheme.
    public_key: [u8; G2_BYTES],
    question: QuestionFields,
    #[wire(max = MAX_ATTRIBUTES)]
    equal: Vec<Equality>,
}

/// The indexes of two attributes that must be equal: a credential's own, and the first's.
#[derive(Clone, Copy, Wire)]
pub(super) struct Equality {
    pub own: usize,
    pub first: usize,
}

/// What is asked of one credential.
pub struct Part {
    /// Its type and committee.
    pub schema: Schema,
    /// What to disclose and prove.
    pub question: Question,
    pub(super) equal: Vec<Equality>,
    /// The digest of the list that must not hold the credential's handle.
    pub(super) list: Option<Digest>,
}

impl Part {
    pub(super) fn new(
        fields: PartFields,
        head: Option<&Head>,
        first: Option<&Self>,
    ) -> Result<Self, Error> {
        let definition = Definition::new(fields.definition)?;
        let schema =
            Schema::new(definition, fields.committee, PublicKey::from_bytes(&fields.public_key)?)?;
        let question = Question::new(fields.question, &schema.definition)?;
        if head.is_some() && !schema.definition.is_revocable() {
            return Err(Error::InvalidList("is for a type that is not revocable"));
        }
        let part = Self { schema, question, equal: fields.equal, list: head.map(|head| head.list) };
        for pair in &part.equal {
            let first = first.ok_or(Malformed("an equality on the first credential"))?;
            let (own, other) = (part.comparable(pair.own)?, first.comparable(pair.first)?);
            let scheme = |part: &Self| part.schema.definition.scheme();
            if own.kind != other.kind || scheme(&part) != scheme(first) {
                return Err(own.refuse("can only equal an attribute of its own type and scheme"));
            }
        }
        Ok(part)
    }

    fn comparable(&self, index: usize) -> Result<&Attribute, Error> {
        let attribute = self.schema.definition.attribute(index)?;
        if attribute.optional {
            Err(attribute.refuse("is optional, and two absent values would count as equal"))
        } else if self.question.disclose.contains(&index) {
            Err(attribute.refuse("cannot be both disclosed and compared; disclose both instead"))
        } else {
            Ok(attribute)
        }
    }

    /// The position, scalar and message of each value that the CFRG proof itself discloses.
    pub(super) fn standard_disclosure<'a>(
        &self,
        answer: &'a [Value],
    ) -> impl Iterator<Item = (usize, Scalar, &'a Value)> {
        self.question.disclosed(&self.schema, answer).filter(|(.., value)| value.number().is_none())
    }
}
