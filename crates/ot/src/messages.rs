//! The two messages of a multiplication. Parsing refuses all that can be refused without a secret,
//! so that damaged input never reaches a check.

use quorate_curve::Scalar;
use quorate_wire::{Digest, Malformed, Reader, Writer};

use crate::field::{Encoded, is_canonical};
use crate::{OTS, extension};

/// The length of Bob's message.
pub const EXTENSION_BYTES: usize = extension::MESSAGE_BYTES + size_of::<Encoded>();
/// The length of Alice's message.
pub const RESPONSE_BYTES: usize = 32 + TAU_BYTES + size_of::<Encoded>() + 32;

const TAU_BYTES: usize = OTS * 2 * size_of::<Encoded>();
const OUT_OF_RANGE: Malformed = Malformed("a scalar out of range");

/// Bob's message: the OT extension, then the scalar `delta`.
pub struct Extension {
    pub(crate) transfers: extension::Message,
    pub(crate) delta: Scalar,
}

impl Extension {
    /// Checks the length and the range of `delta`.
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        Reader::whole(bytes, |reader| {
            Ok(Self { transfers: extension::Message::read(reader)?, delta: read_scalar(reader)? })
        })
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::with_capacity(EXTENSION_BYTES);
        self.transfers.write(&mut writer).array(self.delta.to_bytes_le()).finish()
    }
}

/// Alice's message: `salt || tau_0 || tau'_0 || ... || tau'_639 || eta || mu`.
pub struct Response {
    pub(crate) salt: [u8; 32],
    pub(crate) tau: Vec<[Encoded; 2]>,
    pub(crate) eta: Scalar,
    pub(crate) mu: Digest,
}

impl Response {
    /// Checks the length and the range of every scalar.
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        Reader::whole(bytes, |reader| {
            let salt = *reader.array()?;
            let (tau, _) = reader.take(TAU_BYTES)?.as_chunks();
            if !tau.iter().all(is_canonical) {
                return Err(OUT_OF_RANGE);
            }
            let tau = tau.as_chunks().0.to_vec();
            Ok(Self { salt, tau, eta: read_scalar(reader)?, mu: *reader.array()? })
        })
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::with_capacity(RESPONSE_BYTES);
        writer.array(self.salt).array(self.tau.as_flattened().as_flattened());
        writer.array(self.eta.to_bytes_le()).array(self.mu).finish()
    }
}

fn read_scalar(reader: &mut Reader) -> Result<Scalar, Malformed> {
    Scalar::from_bytes_le(reader.array()?).into_option().ok_or(OUT_OF_RANGE)
}
