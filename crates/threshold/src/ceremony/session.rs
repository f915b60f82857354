//! The framing that all rounds share.

use quorate_wire::{Digest, Malformed, Reader, Writer};
use zeroize::Zeroizing;

use super::{Difference, Error, Fault};
use crate::sharing::Party;

/// Of the messages, each of which begins with it.
pub const VERSION: u8 = 1;

/// A party's contribution to the context.
pub(crate) type Nonce = [u8; 32];

/// The exchanges of key generation, in order. Resharing commits before it deals, and its deals
/// carry the openings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// Configurations and nonces.
    Greeting,
    /// Private points on each dealer's polynomials.
    Deal,
    /// Commitments to the openings.
    Commitment,
    /// Public shares and their proofs.
    Opening,
    /// Signatures on the certificate.
    Acknowledgement,
}

impl Round {
    /// Reads the round's number, which must be this one's.
    fn expect(self, reader: &mut Reader) -> Result<(), Malformed> {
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

/// What all parties must have been given alike.
pub(crate) struct Configuration {
    pub(crate) threshold: usize,
    pub(crate) digest: Digest,
    /// What it means if a peer has the same threshold but another digest.
    pub(crate) difference: Difference,
}

/// This node's place among the parties.
pub(crate) struct Seat {
    pub(crate) size: usize,
    pub(crate) party: Party,
}

impl Seat {
    /// The first message to each peer.
    pub(crate) fn greet(&self, configuration: &Configuration, body: &[u8]) -> Vec<Message> {
        let Configuration { threshold, digest, .. } = configuration;
        let greeting = Writer::new().count(*threshold).array(digest).array(body).finish();
        self.send(Round::Greeting, &[], |_| &greeting)
    }

    /// Reads the body of each peer's greeting, in order of number.
    pub(crate) fn greetings<'m, T>(
        &self,
        configuration: &Configuration,
        inbox: &'m [Message],
        mut read: impl FnMut(Party, &mut Reader<'m>) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Error> {
        let values = self.sort(inbox)?.into_iter().map(|Message { peer, bytes }| {
            let differs = |difference| Err(Error::Configuration(*peer, difference));
            let cheated = |fault: Malformed| Error::Cheated(*peer, fault.into());
            if let Some(&version) = bytes.first().filter(|&&version| version != VERSION) {
                return differs(Difference::Version(version));
            }
            let (threshold, digest, body) = Reader::whole(bytes, |reader| {
                reader.version(VERSION)?;
                Round::Greeting.expect(reader)?;
                Ok((reader.count()?, reader.array()?, reader.rest()))
            })
            .map_err(cheated)?;
            // Before the body, which an honest peer in another kind of ceremony lays out otherwise.
            if threshold != configuration.threshold {
                return differs(Difference::Threshold(threshold));
            }
            if *digest != configuration.digest {
                return differs(configuration.difference);
            }
            Reader::whole(body, |reader| read(*peer, reader)).map_err(cheated)
        });
        values.collect()
    }

    /// One message for each peer, with the body that `body` gives for it.
    pub(crate) fn send<B: AsRef<[u8]>>(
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

    /// Exactly one message from each peer, in order of number.
    fn sort<'m>(&self, inbox: &'m [Message]) -> Result<Vec<&'m Message>, Error> {
        let mut slots = vec![None; self.size];
        for message in inbox {
            let slot = slots.get_mut(message.peer.index()).filter(|_| message.peer != self.party);
            if slot.ok_or(Error::Stranger(message.peer))?.replace(message).is_some() {
                return Err(Error::Cheated(message.peer, Fault::Duplicate));
            }
        }
        self.peers().map(|peer| slots[peer.index()].ok_or(Error::Missing(peer))).collect()
    }

    /// Completes a list of the peers' values with this node's own, in order of number.
    pub(crate) fn with_own<T>(&self, mut of_peers: Vec<T>, own: T) -> Vec<T> {
        of_peers.insert(self.party.index(), own);
        of_peers
    }

    fn peers(&self) -> impl Iterator<Item = Party> {
        Party::up_to(self.size).filter(|&party| party != self.party)
    }
}

/// A seat in one run, which the context names.
pub(crate) struct Session {
    pub(crate) seat: Seat,
    pub(crate) context: Digest,
}

impl Session {
    /// The same message for each peer.
    pub(crate) fn broadcast(&self, round: Round, body: &[u8]) -> Vec<Message> {
        self.seat.send(round, &self.context, |_| body)
    }

    /// Reads the body of each peer's message, in order of number.
    pub(crate) fn receive<'m, T>(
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
