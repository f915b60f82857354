//! The two messages that precede all multiplications on a link: the base OT, then the seed trees.

use quorate_wire::{Digest, Reader, Transcript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::base::{self, POINTS_BYTES, Point};
use crate::bits::random_bytes;
use crate::tree::{self, Seeds, TREES_BYTES};
use crate::{Error, Malformed};

/// The length of Alice's setup message: 128 pairs of points.
pub const ALICE_SETUP_BYTES: usize = POINTS_BYTES;
/// The length of Bob's setup message: one point, then the seed trees.
pub const BOB_SETUP_BYTES: usize = size_of::<Point>() + TREES_BYTES;

/// Alice while she waits for Bob's setup message.
pub struct AliceSetup {
    delta: Zeroizing<u128>,
    receiver: base::Receiver,
}

/// The party that answers multiplications. She owns `Delta`, and receives in the base OT.
pub struct Alice {
    pub(crate) setup_id: Digest,
    pub(crate) delta: Zeroizing<u128>,
    pub(crate) seeds: Seeds,
}

/// The party that starts multiplications. He sends in the base OT and receives in the extension.
pub struct Bob {
    pub(crate) setup_id: Digest,
    pub(crate) seeds: Seeds,
}

impl AliceSetup {
    /// Draws `Delta` and returns the message for [`Bob::set_up`]. `pair` must name this link, and
    /// who has which role on it.
    pub fn begin(pair: &Digest, rng: &mut impl CryptoRng) -> (Self, Vec<u8>) {
        let delta = Zeroizing::new(u128::from_le_bytes(*random_bytes(rng)));
        let receiver = base::Receiver::new(pair, !*delta, rng);
        let message = receiver.points().to_vec();
        (Self { delta, receiver }, message)
    }

    /// Parses Bob's answer, and then checks his seed trees.
    pub fn finish(self, bob_message: &[u8]) -> Result<Alice, Error> {
        let (point, trees) = Reader::whole(bob_message, |reader| {
            Ok::<_, Malformed>((reader.array()?, reader.array()?))
        })?;
        let received = self.receiver.finish(point)?;
        let seeds = tree::recover(&received.transcript, *self.delta, &received.keys, trees)?;
        Ok(Alice { setup_id: setup_id(&received.transcript, trees), delta: self.delta, seeds })
    }
}

impl Alice {
    /// A hash of the pair and both setup messages, equal to Bob's.
    pub fn setup_id(&self) -> &Digest {
        &self.setup_id
    }
}

impl Bob {
    /// Answers [`AliceSetup::begin`]. Bob runs no check here, so any error is [`Error::Malformed`].
    pub fn set_up(
        pair: &Digest,
        alice_message: &[u8],
        rng: &mut impl CryptoRng,
    ) -> Result<(Self, Vec<u8>), Error> {
        let points = Reader::whole(alice_message, Reader::array)?;
        let (point, sent) = base::send(pair, points, rng)?;
        let (seeds, trees) = tree::grow(&sent.transcript, &sent.keys);
        let bob = Self { setup_id: setup_id(&sent.transcript, &trees), seeds };
        Ok((bob, [&point[..], &trees].concat()))
    }

    /// A hash of the pair and both setup messages, equal to Alice's.
    pub fn setup_id(&self) -> &Digest {
        &self.setup_id
    }
}

fn setup_id(transcript: &Digest, trees: &[u8]) -> Digest {
    Transcript::new("setup").field(transcript).field(trees).digest()
}
