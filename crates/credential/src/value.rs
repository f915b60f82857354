//! Attribute values, and the numbers and digests that stand for them in a signature.

use std::ops::RangeInclusive;

use quorate_curve::Scalar;
use quorate_wire::{Digest, Malformed, Rest, Transcript, Wire, decode, typescript};
use subtle::ConstantTimeEq;
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::{Attribute, Error};

#[typescript]
const MAX_VALUE_BYTES: usize = 1 << 16;
/// JavaScript's safe integers.
const MAX_INTEGER: i64 = (1 << 53) - 1;

/// The type of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Wire)]
pub enum AttributeType {
    /// Text.
    String = 1,
    /// A whole number.
    Integer = 2,
    /// True or false.
    Boolean = 3,
    /// A day of the Gregorian calendar, in no time zone.
    Date = 4,
    /// Bytes.
    Bytes = 5,
}

impl AttributeType {
    /// The numbers that stand for its values, if it is signed as a number.
    pub(crate) fn numbers(self) -> Option<RangeInclusive<i64>> {
        match self {
            Self::Integer => Some(-MAX_INTEGER..=MAX_INTEGER),
            Self::Date => Some(days(1, 1, 1)..=days(9999, 12, 31)),
            _ => None,
        }
    }

    /// The number for an absent value: just below all others, so that it meets no lower bound.
    pub(crate) fn absent_number(self) -> Option<i64> {
        self.numbers().map(|numbers| numbers.start() - 1)
    }
}

/// The canonical encoding of a value. The SDK has put a string in NFC, and a date is `YYYY-MM-DD`.
#[derive(Wire)]
enum EncodedValue<'a> {
    Absent,
    String(Rest<&'a str>),
    Integer(i64),
    Boolean(bool),
    Date(Rest<&'a str>),
    Bytes(Rest<&'a [u8]>),
}

/// A value that fits its attribute.
#[derive(Clone, Zeroize, ZeroizeOnDrop)]
pub struct Value {
    encoding: Vec<u8>,
    number: Option<i64>,
    digest: Digest,
}

/// In constant time, since a verifier picks the values that a hidden one is compared with.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.digest.ct_eq(&other.digest).into()
    }
}

impl Value {
    /// The error completes the sentence "the value ...".
    pub(crate) fn parse(
        kind: AttributeType,
        optional: bool,
        encoding: &[u8],
    ) -> Result<Self, &'static str> {
        use {AttributeType as Type, EncodedValue::*};
        if encoding.len() > 1 + MAX_VALUE_BYTES {
            return Err("is longer than 64 KiB");
        }
        let number = match (kind, decode(encoding).map_err(|_| "is malformed")?) {
            (_, Absent) if optional => kind.absent_number(),
            (_, Absent) => return Err("is missing"),
            (Type::Integer, Integer(n)) if (-MAX_INTEGER..=MAX_INTEGER).contains(&n) => Some(n),
            (Type::Integer, Integer(_)) => return Err("is not a safe integer"),
            (Type::Date, Date(Rest(text))) => Some(parse_date(text.as_bytes())?),
            (Type::String, String(_)) | (Type::Boolean, Boolean(_)) | (Type::Bytes, Bytes(_)) => {
                None
            }
            _ => return Err("is of another type"),
        };
        let digest = Transcript::new("credential/value").field(encoding).digest();
        Ok(Self { encoding: encoding.to_vec(), number, digest })
    }

    /// The canonical encoding, which is also the CFRG message of a value that is not a number.
    pub fn encoding(&self) -> &[u8] {
        &self.encoding
    }

    /// An integer itself, or a date's days since 1970.
    pub(crate) fn number(&self) -> Option<i64> {
        self.number
    }
}

/// One value for each of these attributes.
pub(crate) fn parse_values<'a>(
    attributes: impl ExactSizeIterator<Item = &'a Attribute>,
    encodings: &[impl AsRef<[u8]>],
) -> Result<Vec<Value>, Error> {
    if attributes.len() != encodings.len() {
        return Err(Malformed("another number of values than of attributes").into());
    }
    attributes.zip(encodings).map(|(attribute, value)| attribute.value(value.as_ref())).collect()
}

/// The canonical encoding of each.
pub fn encodings(values: &[Value]) -> Vec<Vec<u8>> {
    values.iter().map(|value| value.encoding.clone()).collect()
}

fn parse_date(text: &[u8]) -> Result<i64, &'static str> {
    const FORM: &str = "must be written as YYYY-MM-DD, with no time of day";
    let digits = |digits: &[u8]| {
        let append = |number, &digit: &u8| {
            digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'))
        };
        digits.iter().try_fold(0, append).ok_or(FORM)
    };
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text else { return Err(FORM) };
    let (year, month, day) = (digits(&text[..4])?, digits(&text[5..7])?, digits(&text[8..])?);
    let next_month = days(year + month / 12, month % 12 + 1, 1);
    let date = days(year, month, day);
    let exists = (year >= 1) & (1..=12).contains(&month) & (day >= 1) & (date < next_month);
    exists.then_some(date).ok_or("is not a day of the calendar")
}

/// Days since 1970-01-01, without a branch or a table, since a birth date may be hidden.
const fn days(year: i64, month: i64, day: i64) -> i64 {
    // In a year that starts in March, the leap day comes last and month lengths repeat by fives.
    let (year, month) = (year - (14 - month) / 12, (month + 9) % 12);
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

/// A signed number as a scalar, without a branch on its sign.
pub(crate) fn number_scalar(number: i64) -> Scalar {
    Scalar::from(number.cast_unsigned() ^ (1 << 63)) - Scalar::from(1 << 63)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_days_of_the_calendar_are_consecutive_and_no_others_parse() {
        let mut next = days(1, 1, 1);
        for year in (1..=9999).take(2500) {
            let mut length = 0;
            for (month, day) in (0..=13).flat_map(|month| (0..=32).map(move |day| (month, day))) {
                if let Ok(date) = parse_date(format!("{year:04}-{month:02}-{day:02}").as_bytes()) {
                    assert_eq!(date, next);
                    (next, length) = (next + 1, length + 1);
                }
            }
            let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            assert_eq!(length, 365 + i64::from(leap));
        }
        assert_eq!(parse_date(b"1970-01-01"), Ok(0));
        assert_eq!(parse_date(b"1969-12-31"), Ok(-1));
        assert_eq!(parse_date(b"2000-03-01"), Ok(11_017));
        assert!(parse_date(b"0000-06-01").is_err());
    }

    #[test]
    fn negative_numbers_are_negative_scalars() {
        assert_eq!(number_scalar(-5) + Scalar::from(12), number_scalar(7));
        assert_eq!(number_scalar(7), Scalar::from(7));
    }
}
