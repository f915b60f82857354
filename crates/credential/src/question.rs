//! What is to be disclosed of one credential, and what proved of its other attributes.

use quorate_curve::Scalar;
use quorate_wire::{Malformed, Wire, Writer, typescript};
use quorate_zk::range::Width;

use crate::linked::{Fact, Side, Slot};
use crate::schema::position;
use crate::value::{encodings, parse_values};
use crate::{Attribute, Contents, Definition, Error, MAX_ATTRIBUTES, Schema, Value};

#[typescript(MAX_ONE_OF)]
const MAX_LIST: usize = 256;

/// A [`Question`] before its checks, in the order of its encoding.
#[derive(Default, Wire)]
pub struct QuestionFields {
    /// The indexes of attributes, ascending.
    #[wire(max = MAX_ATTRIBUTES)]
    pub disclose: Vec<usize>,
    /// By ascending index.
    #[wire(max = MAX_ATTRIBUTES)]
    pub predicates: Vec<PredicateFields>,
}

/// What is proved of one attribute. Values are in their canonical encoding.
#[derive(Wire)]
pub struct PredicateFields {
    /// The attribute's index.
    pub index: usize,
    /// The least value allowed.
    pub min: Option<Vec<u8>>,
    /// The greatest value allowed.
    pub max: Option<Vec<u8>>,
    /// The values allowed.
    #[wire(max = MAX_LIST)]
    pub one_of: Option<Vec<Vec<u8>>>,
}

/// Attributes to disclose and predicates to prove, each by the attribute's index, ascending.
#[derive(Default)]
pub struct Question {
    pub(crate) disclose: Vec<usize>,
    predicates: Vec<Predicate>,
}

/// Bounds are inclusive. An absent value meets no predicate.
struct Predicate {
    index: usize,
    min: Option<Value>,
    max: Option<Value>,
    one_of: Option<Vec<Value>>,
}

impl Question {
    /// Checks that a question makes sense for the definition.
    pub fn new(fields: QuestionFields, definition: &Definition) -> Result<Self, Error> {
        let QuestionFields { disclose, predicates } = fields;
        disclose.iter().try_for_each(|&index| definition.attribute(index).map(drop))?;
        let predicates = predicates.iter().map(|fields| Predicate::new(fields, definition));
        let predicates = predicates.collect::<Result<Vec<_>, _>>()?;
        if !disclose.is_sorted_by(|a, b| a < b)
            || !predicates.is_sorted_by(|a, b| a.index < b.index)
        {
            return Err(Malformed("attributes that are repeated or out of order").into());
        }
        Ok(Self { disclose, predicates })
    }

    /// What [`Question::new`] takes.
    pub fn fields(&self) -> QuestionFields {
        let predicates = self.predicates.iter().map(|predicate| PredicateFields {
            index: predicate.index,
            min: predicate.min.as_ref().map(|min| min.encoding().into()),
            max: predicate.max.as_ref().map(|max| max.encoding().into()),
            one_of: predicate.one_of.as_deref().map(encodings),
        });
        QuestionFields { disclose: self.disclose.clone(), predicates: predicates.collect() }
    }

    /// Checks a value for each attribute to disclose.
    pub(crate) fn parse_answer(
        &self,
        definition: &Definition,
        encodings: &[impl AsRef<[u8]>],
    ) -> Result<Vec<Value>, Error> {
        parse_values(self.disclose.iter().map(|&index| &definition.attributes()[index]), encodings)
    }

    /// The values to disclose, if the contents meet every predicate.
    pub(crate) fn answer(
        &self,
        definition: &Definition,
        contents: &Contents,
    ) -> Result<Vec<Value>, Error> {
        match self
            .predicates
            .iter()
            .find(|p| !p.holds(&definition.attributes()[p.index], &contents.values[p.index]))
        {
            Some(unmet) => {
                Err(Error::Unsatisfied(definition.attributes()[unmet.index].name.clone()))
            }
            None => Ok(self.disclose.iter().map(|&index| contents.values[index].clone()).collect()),
        }
    }

    /// Checks in the clear the predicates on disclosed values.
    pub(crate) fn check_answer(
        &self,
        definition: &Definition,
        answer: &[Value],
    ) -> Result<(), Error> {
        let holds = |predicate: &Predicate| match self.disclose.binary_search(&predicate.index) {
            Ok(k) => predicate.holds(&definition.attributes()[predicate.index], &answer[k]),
            Err(_) => true,
        };
        self.predicates.iter().all(holds).then_some(()).ok_or(Error::InvalidProof)
    }

    /// The predicates on hidden values.
    pub(crate) fn facts(&self, schema: &Schema, part: usize) -> Vec<Fact> {
        let mut facts = Vec::new();
        for predicate in self.predicates.iter().filter(|p| !self.disclose.contains(&p.index)) {
            let attribute = &schema.definition.attributes()[predicate.index];
            let slot = Slot { part, position: position(predicate.index) };
            if let Some(list) = &predicate.one_of {
                facts.push(Fact::OneOf(slot, list.iter().map(|v| schema.scalar(v)).collect()));
            }
            if let Some((min, max, width)) = predicate.range(attribute) {
                facts.extend(min.map(|min| Fact::Bound(slot, Side::AtLeast, min, width)));
                facts.extend(max.map(|max| Fact::Bound(slot, Side::AtMost, max, width)));
            }
        }
        facts
    }

    /// The positions and scalars of the disclosed values.
    pub(crate) fn disclosed<'a>(
        &self,
        schema: &Schema,
        answer: &'a [Value],
    ) -> impl Iterator<Item = (usize, Scalar, &'a Value)> {
        self.disclose
            .iter()
            .zip(answer)
            .map(|(&index, value)| (position(index), schema.scalar(value), value))
    }
}

pub(crate) fn write_value<'w>(writer: &'w mut Writer, value: &Value) -> &'w mut Writer {
    writer.bytes(value.encoding())
}

/// The narrowest range proof that covers the distance between two numbers.
pub(crate) fn width(low: i64, high: i64) -> Width {
    if high.abs_diff(low) >> 32 == 0 { Width::Bits32 } else { Width::Bits64 }
}

impl Predicate {
    fn new(fields: &PredicateFields, definition: &Definition) -> Result<Self, Error> {
        let (index, attribute) = (fields.index, definition.attribute(fields.index)?);
        let required = Attribute { optional: false, ..attribute.clone() };
        let value = |encoding: &Vec<u8>| required.value(encoding);
        let min = fields.min.as_ref().map(value).transpose()?;
        let max = fields.max.as_ref().map(value).transpose()?;
        let one_of = fields.one_of.as_ref().map(|list| list.iter().map(value).collect());
        let one_of: Option<Vec<_>> = one_of.transpose()?;
        let bounded = min.is_some() || max.is_some();
        if bounded && attribute.kind.numbers().is_none() {
            Err(attribute.refuse("is no integer or date, so it has no min or max"))
        } else if min
            .as_ref()
            .zip(max.as_ref())
            .is_some_and(|(min, max)| min.number() > max.number())
        {
            Err(attribute.refuse("has a min above its max"))
        } else if one_of.as_ref().map_or(!bounded, Vec::is_empty) {
            Err(attribute.refuse("needs a min, a max or a list of at least one value"))
        } else {
            Ok(Self { index, min, max, one_of })
        }
    }

    /// The bounds to prove, if any.
    fn range(&self, attribute: &Attribute) -> Option<(Option<i64>, Option<i64>, Width)> {
        let numbers =
            attribute.kind.numbers().filter(|_| self.min.is_some() || self.max.is_some())?;
        let number = |bound: &Option<Value>| bound.as_ref().and_then(Value::number);
        // An absent value lies below every max, so an optional attribute always needs a min.
        let min = number(&self.min).or(attribute.optional.then_some(*numbers.start()));
        let max = number(&self.max);
        Some((min, max, width(min.unwrap_or(*numbers.start()), max.unwrap_or(*numbers.end()))))
    }

    fn holds(&self, attribute: &Attribute, value: &Value) -> bool {
        let (min, max) = self.range(attribute).map_or((None, None), |(min, max, _)| (min, max));
        let listed =
            |list: &Vec<Value>| list.iter().fold(false, |found, item| found | (item == value));
        min.is_none_or(|min| value.number() >= Some(min))
            & max.is_none_or(|max| value.number() <= Some(max))
            & self.one_of.as_ref().is_none_or(listed)
    }
}
