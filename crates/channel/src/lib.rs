//! Node identities and the encrypted channel between two issuers.
//!
//! A channel is `Noise_XK_25519_ChaChaPoly_BLAKE2s` (Noise Protocol Framework, revision 34), run by
//! the `snow` crate. It is mutually authenticated and forward secret, with a key for each direction.
//! The transport must keep frames whole and in order; any other delivery ends the channel.
//!
//! `snow` does not wipe its keys. It holds them on the heap, which our WebAssembly builds wipe on
//! release.

mod error;
mod handshake;
mod identity;
mod resolver;
mod transport;

pub use error::Error;
pub use handshake::{Answering, Dialling, Endpoint};
pub use identity::{IDENTITY_BYTES, IDENTITY_SEED_BYTES, Identity, LinkKey, PublicIdentity};
pub use transport::{Channel, MAX_FRAME, MAX_MESSAGE};
