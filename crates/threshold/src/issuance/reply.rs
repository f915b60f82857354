//! A signer's reply.

use quorate_curve::{G1Affine, Scalar, decode_g1, decode_scalar};
use quorate_ot::Response;
use quorate_wire::{Malformed, Reader, Writer};

const VERSION: u8 = 1;

/// Unlike the paper's reply it holds no public key: signers could mark a wallet with a special one.
pub(super) struct Reply {
    pub e: Scalar,
    pub s: Scalar,
    pub r_point: G1Affine,
    pub u: Scalar,
}

impl Reply {
    /// `response` is the answer in the wallet's multiplier, or nothing.
    pub fn encode(&self, response: &[u8]) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.u8(VERSION).array(self.e.to_bytes_be()).array(self.s.to_bytes_be());
        writer.array(self.r_point.to_compressed()).array(self.u.to_bytes_be());
        writer.array(response).finish()
    }

    pub fn read(reader: &mut Reader, masked: bool) -> Result<(Self, Option<Response>), Malformed> {
        reader.version(VERSION)?;
        let reply = Self {
            e: decode_scalar(reader.array()?)?,
            s: decode_scalar(reader.array()?)?,
            // The pairing equation does not notice a small-order part, which would mark the wallet.
            r_point: decode_g1(reader.array()?)?,
            u: decode_scalar(reader.array()?)?,
        };
        Ok((reply, masked.then(|| Response::parse(reader.rest())).transpose()?))
    }
}
