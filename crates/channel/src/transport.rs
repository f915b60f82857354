//! Frames on an established channel.
//!
//! The plaintext of a frame is `topic || length || message`. It is cut into the longest pieces that
//! Noise allows, and the frame is their ciphertexts in a row. Noise's counter fixes the order of
//! the pieces and the encrypted length fixes their number, so a frame is accepted whole or not at
//! all.

use quorate_wire::{Digest, Malformed, Reader, Writer, typescript};
use snow::{HandshakeState, TransportState};
use zeroize::Zeroizing;

use crate::Error;

/// The most bytes in one message.
pub const MAX_MESSAGE: usize = 256 * 1024;
/// The length of the frame that holds the longest message.
#[typescript(MAX_PEER_FRAME)]
pub const MAX_FRAME: usize = HEADER + MAX_MESSAGE + TAG * (HEADER + MAX_MESSAGE).div_ceil(PIECE);

const HEADER: usize = 1 + 4;
const TAG: usize = 16;
const SEALED_PIECE: usize = 65_535;
const PIECE: usize = SEALED_PIECE - TAG;

const fn frame_length(plaintext: usize) -> usize {
    plaintext + TAG * plaintext.div_ceil(PIECE)
}

/// An authenticated, encrypted channel to one peer.
pub struct Channel {
    /// Gone after the first bad frame.
    noise: Option<TransportState>,
    binding: Digest,
    peer: usize,
}

impl Channel {
    pub(crate) fn new(handshake: HandshakeState, peer: usize) -> Result<Self, Error> {
        let binding = handshake.get_handshake_hash().try_into().map_err(|_| Error::Handshake)?;
        let noise = handshake.into_transport_mode().map_err(|_| Error::Handshake)?;
        Ok(Self { noise: Some(noise), binding, peer })
    }

    /// The peer's number in the roster.
    pub fn peer(&self) -> usize {
        self.peer
    }

    /// The handshake hash, which is the same at both ends and not secret. It covers the version,
    /// both link keys and a fresh key from each end, so neither end alone can make it repeat.
    pub fn binding(&self) -> &Digest {
        &self.binding
    }

    /// Encrypts a message. Frames must be sent in the order in which they were made.
    pub fn seal(&mut self, topic: u8, message: &[u8]) -> Result<Vec<u8>, Error> {
        if message.len() > MAX_MESSAGE {
            return Err(Error::TooLong);
        }
        let noise = self.noise.as_mut().ok_or(Error::Broken)?;
        let mut writer = Writer::with_capacity(HEADER + message.len());
        let plaintext = Zeroizing::new(writer.u8(topic).bytes(message).finish().into_boxed_slice());
        let mut frame = vec![0; frame_length(plaintext.len())];
        for (piece, sealed) in plaintext.chunks(PIECE).zip(frame.chunks_mut(SEALED_PIECE)) {
            noise.write_message(piece, sealed).map_err(|_| Error::Broken)?;
        }
        Ok(frame)
    }

    /// Decrypts the peer's next frame, and passes its topic and message to `read`. The plaintext is
    /// wiped afterwards. After an error the channel refuses everything.
    pub fn open<T>(&mut self, frame: &[u8], read: impl FnOnce(u8, &[u8]) -> T) -> Result<T, Error> {
        let mut noise =
            self.noise.take().filter(|_| frame.len() <= MAX_FRAME).ok_or(Error::Broken)?;
        let mut plaintext = Zeroizing::new(vec![0; frame.len()].into_boxed_slice());
        let mut length = 0;
        for sealed in frame.chunks(SEALED_PIECE) {
            length +=
                noise.read_message(sealed, &mut plaintext[length..]).map_err(|_| Error::Broken)?;
        }
        let (topic, message) = Reader::whole(&plaintext[..length], |reader| {
            Ok::<_, Malformed>((reader.u8()?, reader.bytes()?))
        })
        .map_err(|_| Error::Broken)?;
        self.noise = Some(noise);
        Ok(read(topic, message))
    }
}
