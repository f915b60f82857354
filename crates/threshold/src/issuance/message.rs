//! The two messages that each signer sends to each other signer.
//!
//! A failed OT check bans its sender, so a message gets that far only if it belongs to this very
//! link and session and parses completely. Otherwise a wallet that hands two signers different
//! requests could make them ban each other.

use quorate_ot::{Extension, Response};
use quorate_wire::{Digest, Malformed, Reader, Writer};

use super::Error;
use super::coin::Coin;
use crate::committee::Purpose;
use crate::sharing::Party;

/// Names the OT setup that a multiplier message was made with, and its session.
pub(super) struct Header<'a> {
    pub setup: &'a Digest,
    pub sid: &'a Digest,
}

impl Header<'_> {
    fn start(&self) -> Writer {
        std::mem::take(Writer::new().array(self.setup).array(self.sid))
    }

    fn read<T>(
        &self,
        peer: Party,
        message: &[u8],
        body: impl FnOnce(&mut Reader) -> Result<T, Malformed>,
    ) -> Result<T, Error> {
        let (setup, sid, body) = Reader::whole(message, |r| Ok((r.array()?, r.array()?, body(r)?)))
            .map_err(|fault| Error::MalformedMessage(peer, fault))?;
        if setup != self.setup {
            Err(Error::NoLink(peer))
        } else if sid != self.sid {
            Err(Error::OtherSession(peer))
        } else {
            Ok(body)
        }
    }
}

/// Exchange 1: the commitment to the coin, and the sender's key input to the multiplier.
pub(super) struct First {
    pub commitment: Digest,
    pub extension: Extension,
}

impl First {
    pub fn encode(header: &Header, commitment: &Digest, extension: &[u8]) -> Vec<u8> {
        header.start().array(commitment).array(extension).finish()
    }

    pub fn decode(header: &Header, peer: Party, message: &[u8]) -> Result<Self, Error> {
        header.read(peer, message, |reader| {
            Ok(Self { commitment: *reader.array()?, extension: Extension::parse(reader.rest())? })
        })
    }
}

/// Exchange 2: the coin, a hash of all commitments, and the answer in the multiplier.
pub(super) struct Second {
    pub coin: Coin,
    pub echo: Digest,
    pub response: Response,
}

impl Second {
    pub fn encode(header: &Header, coin: &Coin, echo: &Digest, response: &[u8]) -> Vec<u8> {
        coin.write(&mut header.start()).array(echo).array(response).finish()
    }

    pub fn decode(
        header: &Header,
        purpose: Purpose,
        peer: Party,
        message: &[u8],
    ) -> Result<Self, Error> {
        header.read(peer, message, |reader| {
            let (coin, echo) = (Coin::read(reader, purpose)?, *reader.array()?);
            Ok(Self { coin, echo, response: Response::parse(reader.rest())? })
        })
    }
}
