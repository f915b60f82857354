//! Identities and channels.

use quorate_channel::{Answering, Channel, Dialling, Endpoint, Error, Identity};
use quorate_channel::{IDENTITY_SEED_BYTES, PublicIdentity};
use quorate_threshold::committee;
use quorate_wasm_shared::{ErrorCode, Failure, Handle, Outcome, binding, handles, system_rng};
use quorate_wire::{Reader, Wire};

/// The next state of a handshake, and the frame to send.
#[derive(Wire)]
pub struct HandshakeStep {
    handle: Handle,
    frame: Vec<u8>,
}

/// What a frame held.
#[derive(Wire)]
pub struct ChannelMessage {
    topic: u8,
    message: Vec<u8>,
}

/// Derives a node's keys from its seed, and returns the handle of its `Identity`. With
/// the stored secret of an epoch, the link key is that epoch's.
#[binding(identityOpen)]
pub fn identity_open(seed: &[u8; IDENTITY_SEED_BYTES], secret: Option<&[u8]>) -> Outcome<Handle> {
    let mut identity = Identity::from_seed(seed);
    if let Some(secret) = secret {
        let secret = committee::Secret::decode(secret).map_err(unusable_secret)?;
        identity = identity.with_link_key(secret.link_key());
    }
    Ok(handles::insert(identity))
}

/// The 64 bytes by which other nodes know an identity.
#[binding(identityPublic)]
pub fn identity_public(identity: Handle) -> Outcome<Vec<u8>> {
    handles::with(identity, |identity: &mut Identity| identity.public().to_bytes().to_vec())
}

/// Checks the members' public identities, and returns an `Endpoint`.
#[binding(endpointOpen)]
pub fn endpoint_open(identity: Handle, members: Vec<&[u8]>, number: usize) -> Outcome<Handle> {
    let roster = members.into_iter().zip(1..).map(read_member).collect::<Outcome<Vec<_>>>()?;
    let endpoint = handles::with(identity, |identity| Endpoint::new(identity, &roster, number))?;
    Ok(handles::insert(endpoint.map_err(failure)?))
}

/// Returns a `Dialling` and the first frame.
#[binding(channelDial)]
pub fn channel_dial(endpoint: Handle, peer: usize) -> Outcome<HandshakeStep> {
    step(handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.dial(peer, &mut system_rng()))?)
}

/// Reads the first frame. Returns an `Answering` and the second frame.
#[binding(channelAnswer)]
pub fn channel_answer(endpoint: Handle, frame: &[u8]) -> Outcome<HandshakeStep> {
    let rng = &mut system_rng();
    step(handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.answer(frame, rng))?)
}

/// Spends a `Dialling` on the second frame. Returns a `Channel` and the third frame.
#[binding(channelFinish)]
pub fn channel_finish(dialling: Handle, frame: &[u8]) -> Outcome<HandshakeStep> {
    step(handles::take::<Dialling>(dialling)?.finish(frame))
}

/// Spends an `Answering` on the third frame, and returns a `Channel`.
#[binding(channelAccept)]
pub fn channel_accept(endpoint: Handle, answering: Handle, frame: &[u8]) -> Outcome<Handle> {
    let answering = handles::take::<Answering>(answering)?;
    let channel =
        handles::with(endpoint, |endpoint: &mut Endpoint| endpoint.accept(answering, frame))?;
    Ok(handles::insert(channel.map_err(failure)?))
}

/// The number of the issuer at the other end.
#[binding(channelPeer)]
pub fn channel_peer(channel: Handle) -> Outcome<usize> {
    handles::with(channel, |channel: &mut Channel| channel.peer())
}

/// The handshake hash.
#[binding(channelBinding)]
pub fn channel_binding(channel: Handle) -> Outcome<Vec<u8>> {
    handles::with(channel, |channel: &mut Channel| channel.binding().to_vec())
}

/// The frame that carries a message.
#[binding(channelSeal)]
pub fn channel_seal(channel: Handle, topic: u8, message: &[u8]) -> Outcome<Vec<u8>> {
    handles::with(channel, |channel: &mut Channel| channel.seal(topic, message))?.map_err(failure)
}

/// Decrypts the peer's next frame.
#[binding(channelOpen)]
pub fn channel_open(channel: Handle, frame: &[u8]) -> Outcome<ChannelMessage> {
    let copy = |topic, message: &[u8]| ChannelMessage { topic, message: message.into() };
    handles::with(channel, |channel: &mut Channel| channel.open(frame, copy))?.map_err(failure)
}

fn read_member((bytes, number): (&[u8], usize)) -> Outcome<PublicIdentity> {
    Reader::whole(bytes, |reader| PublicIdentity::from_bytes(reader.array()?)).map_err(|fault| {
        let message = format!("Issuer {number} has no valid identity: {fault}. Copy it again.");
        Failure::new(ErrorCode::InvalidKey, message).by(Some(number))
    })
}

fn step<State: 'static>(result: Result<(State, Vec<u8>), Error>) -> Outcome<HandshakeStep> {
    let (state, frame) = result.map_err(failure)?;
    Ok(HandshakeStep { handle: handles::insert(state), frame })
}

fn unusable_secret(error: committee::Error) -> Failure {
    let (code, remedy) = match error {
        committee::Error::Version(_) => (ErrorCode::UnsupportedVersion, "Update @quorate/issuer."),
        _ => {
            (ErrorCode::InvalidKey, "Restore a backup, or ask the other operators for a resharing.")
        }
    };
    Failure::new(code, format_args!("This node's shares cannot be used: {error}. {remedy}"))
}

fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Roster(_) => ErrorCode::InvalidArgument,
        Error::Version => ErrorCode::UnsupportedVersion,
        Error::Handshake | Error::Stranger => ErrorCode::Refused,
        Error::TooLong => ErrorCode::LimitExceeded,
        Error::Broken => ErrorCode::Malformed,
    };
    Failure::new(code, error)
}
