//! A definition under one committee's key, and the contents of a credential of it.

use quorate_bbs::{Context, PublicKey, Suite};
use quorate_curve::{G2_BYTES, SCALAR_BYTES, Scalar, decode_scalar};
use quorate_wire::{Transcript, Wire, encode};
use zeroize::Zeroizing;

use crate::value::{number_scalar, parse_values};
use crate::{Definition, Error, HolderSecret, Value};

/// Every credential's header starts with this. Issuers sign no raw messages under such a header.
pub const HEADER_PREFIX: &[u8] = b"quorate/";

pub(crate) const SECRET: usize = 0;
pub(crate) const EXPIRY: usize = 1;

/// The position among the messages of the attribute with this index.
pub(crate) fn position(index: usize) -> usize {
    2 + index
}

/// A type of credential as one committee issues it.
pub struct Schema {
    pub(crate) definition: Definition,
    pub(crate) committee: [u8; G2_BYTES],
    pub(crate) context: Context,
    header: Vec<u8>,
}

impl Schema {
    /// `committee` is the committee's BBS key, which names it for good. `key` is its key for the
    /// definition's scheme.
    pub fn new(
        definition: Definition,
        committee: [u8; G2_BYTES],
        key: PublicKey,
    ) -> Result<Self, Error> {
        let encoding = encode(definition.fields());
        let digest = Transcript::new("credential/definition").field(encoding).digest();
        let header = [HEADER_PREFIX, b"credential/v1/", &digest].concat();
        let count =
            position(definition.attributes().len()) + usize::from(definition.is_revocable());
        let context = Context::new(definition.scheme(), Suite::Sha256, &key, &header, count)?;
        Ok(Self { definition, committee, context, header })
    }

    /// The definition.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The header of its signatures.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// The position of the handle, if the type is revocable.
    pub(crate) fn handle_position(&self) -> Option<usize> {
        self.definition.is_revocable().then_some(position(self.definition.attributes().len()))
    }

    pub(crate) fn scalar(&self, value: &Value) -> Scalar {
        value.number().map_or_else(|| self.context.message_scalar(value.encoding()), number_scalar)
    }

    /// The messages that a credential signs.
    pub(crate) fn messages(
        &self,
        secret: &HolderSecret,
        contents: &Contents,
    ) -> Zeroizing<Vec<Scalar>> {
        let fixed = [*secret.scalar(), Scalar::from(contents.expires)];
        let values = contents.values.iter().map(|value| self.scalar(value));
        let handle = self.handle_position().map(|_| *contents.handle);
        Zeroizing::new(fixed.into_iter().chain(values).chain(handle).collect())
    }
}

/// [`Contents`] before their checks.
#[derive(Wire)]
pub struct ContentsFields<'a> {
    /// In Unix seconds.
    pub expires: u64,
    /// The canonical encoding of each attribute's value.
    pub values: Vec<&'a [u8]>,
    /// Of an issued credential of a revocable type.
    pub handle: Option<&'a [u8; SCALAR_BYTES]>,
}

/// What a credential says.
pub struct Contents {
    /// When it expires, in Unix seconds.
    pub expires: u64,
    /// One for each attribute.
    pub(crate) values: Vec<Value>,
    /// Only a revocable type signs it. Without one it is 0, which every list holds.
    pub handle: Zeroizing<Scalar>,
}

impl Contents {
    /// Checks that the values fit the definition.
    pub fn new(fields: &ContentsFields, definition: &Definition) -> Result<Self, Error> {
        let values = parse_values(definition.attributes().iter(), &fields.values)?;
        let handle = fields.handle.map(decode_scalar).transpose()?.unwrap_or_default().into();
        Ok(Self { expires: fields.expires, values, handle })
    }
}
