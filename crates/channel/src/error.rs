use crate::MAX_MESSAGE;

/// Why a channel could not be made or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The roster, or a number in it, does not fit this node.
    #[error("The roster cannot be used: {0}. Give every issuer the same list of issuers.")]
    Roster(&'static str),
    /// The caller speaks another version of the protocol.
    #[error("The peer uses another protocol version. Run the same release on every issuer.")]
    Version,
    /// A handshake frame was damaged, or was not made with the expected key.
    #[error("The handshake failed. Check that the roster has the right identity for each address.")]
    Handshake,
    /// The caller proved a key that may not dial this node.
    #[error("The caller is not an earlier issuer of the roster. Give every issuer the same list.")]
    Stranger,
    /// A message to be sent is longer than [`MAX_MESSAGE`].
    #[error("A message between issuers can have at most {MAX_MESSAGE} bytes. Send less at once.")]
    TooLong,
    /// This frame or an earlier one was not the next that the peer sent.
    #[error("A frame was altered, cut short, repeated or out of order. Open a new channel.")]
    Broken,
}
