//! The framing that all rounds share.

use std::fmt;

use quorate_wire::{Digest, Malformed, Reader};
use zeroize::Zeroizing;

use super::{Error, Fault};
use crate::committee::Roster;
use crate::sharing::Party;

pub(super) const VERSION: u8 = 1;

/// The five exchanges of a ceremony, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// Configurations and nonces.
    Greeting,
    /// Private points on each party's polynomials.
    Deal,
    /// Commitments to the public shares.
    Commitment,
    /// Public shares and their proofs.
    Opening,
    /// Signatures on the certificate.
    Acknowledgement,
}

impl Round {
    /// Reads the round's number, which must be this one's.
    pub(super) fn expect(self, reader: &mut Reader) -> Result<(), Malformed> {
        if reader.u8()? == self as u8 { Ok(()) } else { Err(Malformed("the wrong round number")) }
    }
}

/// A message between this node and one peer.
#[derive(Clone)]
pub struct Message {
    /// The recipient of an outgoing message, or the authenticated sender of an incoming one.
    pub peer: Party,
    /// The contents, which are secret in [`Round::Deal`].
    pub bytes: Zeroizing<Vec<u8>>,
}

impl fmt::Debug for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Message").field("peer", &self.peer).finish_non_exhaustive()
    }
}

/// This node's place in a roster.
pub(super) struct Seat {
    pub(super) roster: Roster,
    pub(super) party: Party,
}

impl Seat {
    /// One message for each peer, with the body that `body` gives for it.
    pub(super) fn send<B: AsRef<[u8]>>(
        &self,
        round: Round,
        context: &[u8],
        mut body: impl FnMut(Party) -> B,
    ) -> Vec<Message> {
        let messages = self.peers().map(|peer| {
            let bytes = [&[VERSION, round as u8], context, body(peer).as_ref()].concat();
            Message { peer, bytes: Zeroizing::new(bytes) }
        });
        messages.collect()
    }

    /// Exactly one message from each peer, in roster order.
    pub(super) fn sort<'m>(&self, inbox: &'m [Message]) -> Result<Vec<&'m Message>, Error> {
        let mut slots = vec![None; self.roster.size()];
        for message in inbox {
            let slot = slots.get_mut(message.peer.index()).filter(|_| message.peer != self.party);
            if slot.ok_or(Error::Stranger(message.peer))?.replace(message).is_some() {
                return Err(Error::Cheated(message.peer, Fault::Duplicate));
            }
        }
        self.peers().map(|peer| slots[peer.index()].ok_or(Error::Missing(peer))).collect()
    }

    /// Completes a list of the peers' values with this node's own, in roster order.
    pub(super) fn with_own<T>(&self, mut of_peers: Vec<T>, own: T) -> Vec<T> {
        of_peers.insert(self.party.index(), own);
        of_peers
    }

    fn peers(&self) -> impl Iterator<Item = Party> {
        self.roster.parties().filter(|&party| party != self.party)
    }
}

/// A seat in one run, which the context names.
pub(super) struct Session {
    pub(super) seat: Seat,
    pub(super) context: Digest,
}

impl Session {
    /// The same message for each peer.
    pub(super) fn broadcast(&self, round: Round, body: &[u8]) -> Vec<Message> {
        self.seat.send(round, &self.context, |_| body)
    }

    /// Reads the body of each peer's message, in roster order.
    pub(super) fn receive<'m, T>(
        &self,
        round: Round,
        inbox: &'m [Message],
        mut read: impl FnMut(Party, &mut Reader<'m>) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Error> {
        let values = self.seat.sort(inbox)?.into_iter().map(|Message { peer, bytes }| {
            let (context, value) = Reader::whole(bytes, |reader| {
                reader.version(VERSION)?;
                round.expect(reader)?;
                Ok((reader.array()?, read(*peer, reader)?))
            })
            .map_err(|fault| Error::Cheated(*peer, Fault::Malformed(fault)))?;
            // The contexts of two honest parties differ if a third gave them different nonces.
            if *context == self.context { Ok(value) } else { Err(Error::SplitBroadcast(*peer)) }
        });
        values.collect()
    }
}
