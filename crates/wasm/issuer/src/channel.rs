//! Identities and channels. A step of the handshake that yields both a handle and a frame returns
//! the handle in 4 bytes, and then the frame.

use quorate_channel::{Answering, Channel, Dialling, Endpoint, Error, Identity, PublicIdentity};
use quorate_threshold::committee;
use quorate_threshold::sharing::MAX_PARTIES;
use quorate_wasm_shared::{Failure, Outcome, Secret, binding, handles, system_rng};
use quorate_wire::{Reader, Writer};

use crate::certificate::unusable_secret;

/// Derives a node's keys from a seed of 32 bytes, and returns the handle of its `Identity`. With
/// the stored secret of an epoch, the link key is that epoch's.
#[binding(identityOpen)]
pub fn identity_open(seed: Secret, secret: Option<Secret>) -> Outcome<u32> {
    let seed = <&[u8; 32]>::try_from(&*seed)
        .map_err(|_| Failure::new("invalid-key", "An identity's seed must have 32 bytes."))?;
    let mut identity = Identity::from_seed(seed);
    if let Some(secret) = secret {
        let secret = committee::Secret::decode(&secret).map_err(unusable_secret)?;
        identity = identity.with_link_key(secret.link_key());
    }
    Ok(handles::insert(identity))
}

/// The 64 bytes by which other nodes know an identity.
#[binding(identityPublic)]
pub fn identity_public(identity: u32) -> Outcome<Vec<u8>> {
    handles::with(identity, |identity: &mut Identity| identity.public().to_bytes().to_vec())
}

/// Checks a list of public identities, each after its length, and returns an `Endpoint`.
#[binding(endpointOpen)]
pub fn endpoint_open(identity: u32, roster: &[u8], number: usize) -> Outcome<u32> {
    let members = Reader::whole(roster, |reader| reader.list(MAX_PARTIES, Reader::bytes))?;
    let roster = members.into_iter().zip(1..).map(read_member).collect::<Outcome<Vec<_>>>()?;
    let endpoint = handles::with(identity, |identity| Endpoint::new(identity, &roster, number))?;
    Ok(handles::insert(endpoint.map_err(failure)?))
}

/// Returns a `Dialling` and the first frame.
#[binding(channelDial)]
pub fn channel_dial(endpoint: u32, peer: usize) -> Outcome<Vec<u8>> {
    step(handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.dial(peer, &mut system_rng()))?)
}

/// Reads the first frame. Returns an `Answering` and the second frame.
#[binding(channelAnswer)]
pub fn channel_answer(endpoint: u32, frame: &[u8]) -> Outcome<Vec<u8>> {
    let rng = &mut system_rng();
    step(handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.answer(frame, rng))?)
}

/// Spends a `Dialling` on the second frame. Returns a `Channel` and the third frame.
#[binding(channelFinish)]
pub fn channel_finish(dialling: u32, frame: &[u8]) -> Outcome<Vec<u8>> {
    step(handles::take::<Dialling>(dialling)?.finish(frame))
}

/// Spends an `Answering` on the third frame, and returns a `Channel`.
#[binding(channelAccept)]
pub fn channel_accept(endpoint: u32, answering: u32, frame: &[u8]) -> Outcome<u32> {
    let answering = handles::take::<Answering>(answering)?;
    let channel =
        handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.accept(answering, frame))?;
    Ok(handles::insert(channel.map_err(failure)?))
}

/// The number of the issuer at the other end.
#[binding(channelPeer)]
pub fn channel_peer(channel: u32) -> Outcome<usize> {
    handles::with(channel, |channel: &mut Channel| channel.peer())
}

/// The handshake hash.
#[binding(channelBinding)]
pub fn channel_binding(channel: u32) -> Outcome<Vec<u8>> {
    handles::with(channel, |channel: &mut Channel| channel.binding().to_vec())
}

/// The frame that carries a message.
#[binding(channelSeal)]
pub fn channel_seal(channel: u32, topic: u8, message: &[u8]) -> Outcome<Vec<u8>> {
    handles::with(channel, |channel: &mut Channel| channel.seal(topic, message))?.map_err(failure)
}

/// The topic of the peer's next frame, and then its message.
#[binding(channelOpen)]
pub fn channel_open(channel: u32, frame: &[u8]) -> Outcome<Vec<u8>> {
    let join = |topic, message: &[u8]| [&[topic], message].concat();
    handles::with(channel, |channel: &mut Channel| channel.open(frame, join))?.map_err(failure)
}

fn read_member((bytes, number): (&[u8], usize)) -> Outcome<PublicIdentity> {
    Reader::whole(bytes, |reader| PublicIdentity::from_bytes(reader.array()?)).map_err(|fault| {
        let message = format!("Issuer {number} has no valid identity: {fault}. Copy it again.");
        Failure::new("invalid-key", message).by(number)
    })
}

fn step<State: 'static>(result: Result<(State, Vec<u8>), Error>) -> Outcome<Vec<u8>> {
    let (state, frame) = result.map_err(failure)?;
    Ok(Writer::new().u32(handles::insert(state)).array(frame).finish())
}

fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Roster(_) => "invalid-argument",
        Error::Version => "unsupported-version",
        Error::Handshake | Error::Stranger => "refused",
        Error::TooLong => "limit-exceeded",
        Error::Broken => "malformed",
    };
    Failure::new(code, error)
}
