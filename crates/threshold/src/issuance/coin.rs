//! The coin toss for e and s (steps 9 to 11).

use quorate_curve::{Field, Scalar, decode_scalar, random_scalar};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::committee::Purpose;
use crate::sharing::Party;

/// One signer's shares of e and s, with the salt that hides them until they are opened.
#[derive(Zeroize, ZeroizeOnDrop)]
pub(super) struct Coin {
    pub e: Scalar,
    pub s: Scalar,
    salt: [u8; 32],
}

impl Coin {
    pub fn toss(purpose: Purpose, rng: &mut impl CryptoRng) -> Self {
        let s = if purpose == Purpose::BbsPlus { random_scalar(rng) } else { Scalar::ZERO };
        let e = if purpose == Purpose::Vrf { Scalar::ZERO } else { random_scalar(rng) };
        let mut coin = Self { e, s, salt: [0; 32] };
        rng.fill_bytes(&mut coin.salt);
        coin
    }

    pub fn commitment(&self, sid: &Digest, party: Party) -> Digest {
        let mut transcript = Transcript::new("coin");
        transcript.field(sid).number(party.number());
        transcript.field(self.e.to_bytes_be()).field(self.s.to_bytes_be()).field(self.salt).digest()
    }

    pub fn write<'a>(&self, writer: &'a mut Writer) -> &'a mut Writer {
        writer.array(self.e.to_bytes_be()).array(self.s.to_bytes_be()).array(self.salt)
    }

    pub fn read(reader: &mut Reader, purpose: Purpose) -> Result<Self, Malformed> {
        let (e, s) = (decode_scalar(reader.array()?)?, decode_scalar(reader.array()?)?);
        if purpose != Purpose::BbsPlus && s != Scalar::ZERO {
            return Err(Malformed("a share of s in a scheme that has none"));
        }
        if purpose == Purpose::Vrf && e != Scalar::ZERO {
            return Err(Malformed("a share of e in an evaluation"));
        }
        Ok(Self { e, s, salt: *reader.array()? })
    }
}
