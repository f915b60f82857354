//! The three frames of Noise XK. Of two nodes, the one with the lower number dials.
//!
//! ```text
//! -> version, e, es     only the holder of the dialled key can answer this
//! <- e, ee              proves that key, freshly
//! -> s, se              names and proves the caller's key, encrypted
//! ```
//!
//! None carries a payload, so a replayed first frame achieves nothing. The caller learns that it
//! was accepted only from the first frame that it receives on the channel.

use quorate_wire::{NEWER, Reader};
use rand_core::CryptoRng;
use snow::{Builder, HandshakeState};
use zeroize::Zeroizing;

use crate::resolver::OneKey;
use crate::{Channel, Error, Identity, PublicIdentity};

const PATTERN: &str = "Noise_XK_25519_ChaChaPoly_BLAKE2s";
/// Covers everything that issuers say to each other, including the parameters of the multiplier.
const VERSION: u8 = 1;
const PROLOGUE: &[u8] = b"quorate-v1/channel";
/// The longest Noise message of the handshake: an encrypted key and two tags.
const LONGEST_FRAME: usize = 64;

/// One node's end of all its channels. Nodes are numbered from 1, in roster order.
pub struct Endpoint {
    secret: Zeroizing<[u8; 32]>,
    keys: Vec<[u8; 32]>,
    number: usize,
}

/// A caller that waits for the second frame.
pub struct Dialling {
    noise: HandshakeState,
    peer: usize,
}

/// A called node that waits for the third frame. It does not yet know who is calling.
pub struct Answering {
    noise: HandshakeState,
}

impl Endpoint {
    /// Checks that `identity` has that `number` in the roster, and that no link key occurs twice.
    pub fn new(
        identity: &Identity,
        roster: &[PublicIdentity],
        number: usize,
    ) -> Result<Self, Error> {
        if number.checked_sub(1).and_then(|index| roster.get(index)) != Some(&identity.public()) {
            return Err(Error::Roster("this issuer's identity is not at its number"));
        }
        let keys: Vec<_> = roster.iter().map(|member| member.link).collect();
        let mut sorted = keys.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair.first() == pair.last()) {
            return Err(Error::Roster("two issuers have the same key"));
        }
        Ok(Self { secret: identity.link.clone(), keys, number })
    }

    /// Calls a node with a higher number, and returns the first frame.
    pub fn dial(
        &self,
        peer: usize,
        rng: &mut impl CryptoRng,
    ) -> Result<(Dialling, Vec<u8>), Error> {
        if peer <= self.number || peer > self.keys.len() {
            return Err(Error::Roster("the issuer to dial is not a later one"));
        }
        let builder = self.builder(rng)?.remote_public_key(&self.keys[peer - 1]);
        let mut noise = builder.and_then(Builder::build_initiator).map_err(failed)?;
        let frame = [&[VERSION], &write(&mut noise)?[..]].concat();
        Ok((Dialling { noise, peer }, frame))
    }

    /// Reads the first frame and returns the second.
    pub fn answer<'a>(
        &self,
        frame: &'a [u8],
        rng: &mut impl CryptoRng,
    ) -> Result<(Answering, Vec<u8>), Error> {
        let read_version =
            |reader: &mut Reader<'a>| reader.version(VERSION).map(|()| reader.rest());
        let frame = Reader::whole(frame, read_version)
            .map_err(|fault| if fault == NEWER { Error::Version } else { Error::Handshake })?;
        let mut noise = self.builder(rng)?.build_responder().map_err(failed)?;
        read(&mut noise, frame)?;
        let frame = write(&mut noise)?;
        Ok((Answering { noise }, frame))
    }

    /// Reads the third frame, and accepts the caller if its key has a lower number in the roster.
    pub fn accept(&self, answering: Answering, frame: &[u8]) -> Result<Channel, Error> {
        let mut noise = answering.noise;
        read(&mut noise, frame)?;
        let mut callers = self.keys[..self.number - 1].iter();
        let index = callers.position(|key| noise.get_remote_static() == Some(key));
        Channel::new(noise, index.ok_or(Error::Stranger)? + 1)
    }

    fn builder(&self, rng: &mut impl CryptoRng) -> Result<Builder<'_>, Error> {
        Builder::with_resolver(PATTERN.parse().map_err(failed)?, Box::new(OneKey::draw(rng)))
            .prologue(PROLOGUE)
            .and_then(|builder| builder.local_private_key(&*self.secret))
            .map_err(failed)
    }
}

impl Dialling {
    /// Reads the second frame and returns the third.
    pub fn finish(mut self, frame: &[u8]) -> Result<(Channel, Vec<u8>), Error> {
        read(&mut self.noise, frame)?;
        let frame = write(&mut self.noise)?;
        Ok((Channel::new(self.noise, self.peer)?, frame))
    }
}

fn write(noise: &mut HandshakeState) -> Result<Vec<u8>, Error> {
    let mut frame = [0; LONGEST_FRAME];
    let length = noise.write_message(&[], &mut frame).map_err(failed)?;
    Ok(frame[..length].to_vec())
}

/// With no room for a payload, a frame of any but the exact length is refused.
fn read(noise: &mut HandshakeState, frame: &[u8]) -> Result<(), Error> {
    noise.read_message(frame, &mut []).map(drop).map_err(failed)
}

fn failed(_: snow::Error) -> Error {
    Error::Handshake
}
