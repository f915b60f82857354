//! The values in a presentation, beside its proof.

use quorate_curve::G1_BYTES;
use quorate_wire::{Malformed, Wire, Writer};

use super::Query;
use crate::question::write_value;
use crate::{Error, Value, encodings};

/// What is [`Revealed`], with each value in its canonical encoding.
#[derive(Wire)]
pub struct RevealedFields {
    answers: Vec<Vec<Vec<u8>>>,
    pseudonym: Option<[u8; G1_BYTES]>,
    tag: Option<[u8; G1_BYTES]>,
}

/// What a presentation reveals.
pub struct Revealed {
    /// For each credential, the values that were asked for.
    pub answers: Vec<Vec<Value>>,
    /// The pseudonym, if one was asked for.
    pub pseudonym: Option<[u8; G1_BYTES]>,
    /// The tag of the ticket that is spent, if one is.
    pub tag: Option<[u8; G1_BYTES]>,
}

impl Revealed {
    /// Checks that these are values of the attributes that `query` asks for.
    pub fn new(fields: &RevealedFields, query: &Query) -> Result<Self, Error> {
        if fields.answers.len() != query.parts.len() {
            return Err(Malformed("another number of answers than of credentials").into());
        }
        let answers = (query.parts.iter().zip(&fields.answers))
            .map(|(part, values)| part.question.parse_answer(&part.schema.definition, values));
        let RevealedFields { pseudonym, tag, .. } = *fields;
        Ok(Self { answers: answers.collect::<Result<_, _>>()?, pseudonym, tag })
    }

    /// What [`Revealed::new`] takes.
    pub fn fields(&self) -> RevealedFields {
        let answers = self.answers.iter().map(|answer| encodings(answer)).collect();
        RevealedFields { answers, pseudonym: self.pseudonym, tag: self.tag }
    }

    /// What the proof covers. It has no counts and no flag for the tag, since the query fixes those.
    pub(super) fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        let answers = self.answers.iter().flatten().fold(writer, write_value);
        self.tag.iter().fold(answers.optional(self.pseudonym, Writer::array), Writer::array)
    }
}
