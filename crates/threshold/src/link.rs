//! What two signers set up once per connection: OT state in both directions and a shared seed.
//!
//! Both ends run the same three flights over an authenticated, encrypted channel. The result
//! stays in memory, so that neither a restart nor a restored backup can repeat a stream.

use quorate_curve::{Scalar, challenge_scalar};
use quorate_ot::{ALICE_STATE_BYTES, Alice, AliceSetup, BOB_STATE_BYTES, Bob};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::issuance::{Error, Replica, Signer};

/// Covers the peer messages of issuance and the multiplier's parameters.
const VERSION: u8 = 1;

type Seed = Zeroizing<[u8; 32]>;

#[derive(Clone, Copy)]
struct Ends {
    committee: Digest,
    own: Replica,
    peer: Replica,
}

impl Ends {
    const BYTES: usize = 32 + 2 * 5;

    /// Two values in the order of their parties' numbers, on which both ends agree.
    fn ordered<T>(self, own: T, peer: T) -> [T; 2] {
        if self.own < self.peer { [own, peer] } else { [peer, own] }
    }

    fn malformed(self) -> impl Fn(Malformed) -> Error {
        move |fault| Error::MalformedMessage(self.peer.party, fault)
    }

    fn write(self, writer: &mut Writer) -> &mut Writer {
        self.peer.write(self.own.write(writer.array(self.committee)))
    }

    fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self {
            committee: *reader.array()?,
            own: Replica::read(reader)?,
            peer: Replica::read(reader)?,
        })
    }
}

/// Has sent its nonce and its commitment to half of the seed.
pub struct AwaitingHello {
    ends: Ends,
    channel: Digest,
    hello: Vec<u8>,
    seed: Seed,
}

/// Has opened its half of the seed and started the base OT in which it is Alice.
pub struct AwaitingBaseOt {
    ends: Ends,
    id: Digest,
    channel: Digest,
    peer_commitment: Digest,
    seed: Seed,
    alice: AliceSetup,
}

/// Has answered the peer's base OT with its seed trees.
pub struct AwaitingTrees {
    ends: Ends,
    id: Digest,
    zero_seed: Seed,
    alice: AliceSetup,
    bob: Bob,
}

/// A finished link. Only a [`Signer`] holds one, so that a failed check can erase it.
pub(crate) struct Link {
    ends: Ends,
    pub id: Digest,
    pub alice: Alice,
    pub bob: Bob,
    zero_seed: Seed,
}

/// Starts a link to `peer`. `channel` is a value that both ends of this connection share and no
/// other connection has, such as its handshake hash.
pub fn open(
    signer: &Signer,
    peer: Replica,
    channel: &[u8],
    rng: &mut impl CryptoRng,
) -> Result<(AwaitingHello, Vec<u8>), Error> {
    signer.may_link(peer)?;
    let committee = *signer.committee().digest();
    let ends = Ends { committee, own: signer.replica(), peer };
    // Ends that differ on who they are get no link: the opening of the seed fails before any check.
    let [low, high] = ends.ordered(ends.own, peer).map(encode_replica);
    let channel = Transcript::new("link-channel").field(channel).field(low).field(high).digest();
    let (mut nonce, mut seed) = ([0; 32], Seed::default());
    rng.fill_bytes(&mut nonce);
    rng.fill_bytes(&mut *seed);
    let commitment = commit_to_seed(&channel, ends.own, &seed);
    let hello = Writer::new().u8(VERSION).array(committee).array(nonce).array(commitment).finish();
    Ok((AwaitingHello { ends, channel, hello: hello.clone(), seed }, hello))
}

impl AwaitingHello {
    /// Takes the peer's first flight and gives the second.
    pub fn receive(
        self,
        hello: &[u8],
        rng: &mut impl CryptoRng,
    ) -> Result<(AwaitingBaseOt, Vec<u8>), Error> {
        let Self { ends, channel, seed, .. } = self;
        let (committee, _nonce, peer_commitment) = Reader::whole(hello, |reader| {
            reader.version(VERSION)?;
            Ok((*reader.array()?, reader.array::<32>()?, *reader.array()?))
        })
        .map_err(ends.malformed())?;
        if ends.committee != committee {
            return Err(Error::PeerInOtherCommittee(ends.peer.party));
        }
        // The hellos hold the version, both nonces and the digest that fixes identities and epoch.
        let [low, high] = ends.ordered(&self.hello[..], hello);
        let id = Transcript::new("link").field(channel).field(low).field(high).digest();
        let (alice, base_ot) = AliceSetup::begin(&pair(&id, ends.peer, ends.own), rng);
        let flight = Writer::new().array(*seed).array(base_ot).finish();
        Ok((AwaitingBaseOt { ends, id, channel, peer_commitment, seed, alice }, flight))
    }
}

impl AwaitingBaseOt {
    /// Takes the peer's second flight and gives the third.
    pub fn receive(
        self,
        flight: &[u8],
        rng: &mut impl CryptoRng,
    ) -> Result<(AwaitingTrees, Vec<u8>), Error> {
        let Self { ends, id, alice, .. } = self;
        let (peer_seed, base_ot) =
            Reader::whole(flight, |r| Ok((r.array()?, r.rest()))).map_err(ends.malformed())?;
        if commit_to_seed(&self.channel, ends.peer, peer_seed) != self.peer_commitment {
            return Err(Error::BadOpening(ends.peer.party));
        }
        let [low, high] = ends.ordered(&*self.seed, peer_seed);
        let zero_seed = Transcript::new("zero-seed").field(id).field(low).field(high).digest();
        let (bob, trees) = Bob::set_up(&pair(&id, ends.own, ends.peer), base_ot, rng)
            .map_err(|error| Error::from_ot(ends.peer.party, error))?;
        Ok((AwaitingTrees { ends, id, zero_seed: zero_seed.into(), alice, bob }, trees))
    }
}

impl AwaitingTrees {
    /// Takes the peer's third flight and gives the link for [`Signer::attach`], encoded so that it
    /// can reach the signers of other threads. It is secret and must never be stored.
    ///
    /// A bad tree is a guess at our OT secret, so it bans the peer.
    pub fn finish(self, signer: &mut Signer, trees: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Self { ends, id, zero_seed, alice, bob } = self;
        signer.may_link(ends.peer)?;
        match alice.finish(trees) {
            Ok(alice) => Ok(Link { ends, id, alice, bob, zero_seed }.encode()),
            Err(quorate_ot::Error::Check(check)) => Err(signer.convict(ends.peer.party, check)),
            Err(error) => Err(Error::from_ot(ends.peer.party, error)),
        }
    }
}

impl Link {
    const BYTES: usize = 1 + Ends::BYTES + 2 * 32 + ALICE_STATE_BYTES + BOB_STATE_BYTES;

    fn encode(&self) -> Zeroizing<Vec<u8>> {
        let mut writer = Writer::with_capacity(Self::BYTES);
        self.ends.write(writer.u8(VERSION)).array(self.id).array(&self.zero_seed[..]);
        self.bob.write(self.alice.write(&mut writer)).finish().into()
    }

    pub fn decode(signer: &Signer, bytes: &[u8]) -> Result<Self, Error> {
        let link = Reader::whole(bytes, |reader| {
            reader.version(VERSION)?;
            let (ends, id) = (Ends::read(reader)?, *reader.array()?);
            let zero_seed = Seed::new(*reader.array()?);
            Ok::<_, Malformed>(Self {
                ends,
                id,
                zero_seed,
                alice: Alice::read(reader)?,
                bob: Bob::read(reader)?,
            })
        });
        let own = (*signer.committee().digest(), signer.replica());
        link.ok()
            .filter(|link| (link.ends.committee, link.ends.own) == own)
            .ok_or(Error::ForeignLink)
    }

    pub fn peer(&self) -> Replica {
        self.ends.peer
    }

    /// This link's term of the `index`-th sharing of zero in a session. The two ends' terms cancel.
    pub fn zero_term(&self, sid: &Digest, index: usize) -> Scalar {
        let mut transcript = Transcript::new("zero");
        let term = challenge_scalar(transcript.field(*self.zero_seed).field(sid).number(index));
        if self.ends.own > self.ends.peer { term } else { -term }
    }
}

fn encode_replica(replica: Replica) -> Vec<u8> {
    replica.write(&mut Writer::new()).finish()
}

fn commit_to_seed(channel: &Digest, end: Replica, seed: &[u8; 32]) -> Digest {
    Transcript::new("zero-seed-half").field(channel).field(encode_replica(end)).field(seed).digest()
}

fn pair(link: &Digest, bob: Replica, alice: Replica) -> Digest {
    Transcript::new("pair")
        .field(link)
        .field(encode_replica(bob))
        .field(encode_replica(alice))
        .digest()
}
