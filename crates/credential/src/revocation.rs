//! What a committee publishes of its revocations: a list of handles, and a signed head that says
//! which list held at which time.

use quorate_bbs::{Context, PublicKey, Scheme, Signature, Suite};
use quorate_wire::{Digest, Malformed, Wire, encode, typescript};
pub use quorate_zk::not_root::Polynomial as List;

use crate::{Error, HEADER_PREFIX};

/// Of heads and of orders.
pub const VERSION: u8 = 1;
/// The length of a BBS signature, which follows the bytes that it signs.
pub const SIGNATURE_BYTES: usize = 80;
/// The most seconds by which a head may be older than a request.
#[typescript]
const MAX_HEAD_AGE: u64 = 86_400;
/// The most seconds by which it may be newer.
#[typescript]
const MAX_HEAD_LEAD: u64 = 600;

/// Says that the list with this digest held at this time.
#[derive(Clone, Copy, Wire)]
pub struct Head {
    /// Of this format.
    pub version: u8,
    /// In Unix seconds.
    pub time: u64,
    /// The list's digest.
    pub list: Digest,
}

/// A head as it is published.
#[derive(Clone, Copy, Wire)]
pub struct SignedHead {
    /// What is signed.
    pub head: Head,
    /// By the committee's BBS key.
    pub signature: [u8; SIGNATURE_BYTES],
}

/// What a committee's BBS key signs for revocation. Each has a header that raw signing refuses.
#[derive(Clone, Copy)]
pub enum Statement {
    /// An order, which only issuers see.
    Order,
    /// A [`Head`].
    Head,
}

impl Statement {
    /// For a signature on one message.
    pub fn context(self, key: &PublicKey) -> Result<Context, quorate_bbs::Error> {
        let name: &[u8] = if matches!(self, Self::Order) { b"order" } else { b"head" };
        let header = [HEADER_PREFIX, b"revocation/v1/", name].concat();
        Context::new(Scheme::Bbs, Suite::Sha256, key, &header, 1)
    }

    /// Checks the committee's signature on its bytes.
    pub fn verify(
        self,
        key: &PublicKey,
        bytes: &[u8],
        signature: &[u8],
    ) -> Result<(), quorate_bbs::Error> {
        let (context, signature) =
            (self.context(key)?, Signature::from_bytes(Scheme::Bbs, signature)?);
        context.verify(&signature, &[context.message_scalar(bytes)])
    }
}

/// Refuses a head or an order of another format.
pub fn check_version(version: u8) -> Result<(), Malformed> {
    quorate_wire::Reader::whole(&[version], |reader| reader.version(VERSION))
}

impl SignedHead {
    /// Checks that the committee signed it, near enough to `time`. A verifier that could name any
    /// list could test handles, and one that could name any time could search for a revocation's.
    pub fn check(&self, committee: &PublicKey, time: u64) -> Result<(), Error> {
        let Self { head, signature } = self;
        check_version(head.version)?;
        if Statement::Head.verify(committee, &encode(head), signature).is_err() {
            Err(Error::InvalidList("is not signed by its committee"))
        } else if head.time.saturating_add(MAX_HEAD_AGE) < time {
            Err(Error::InvalidList("is more than a day old"))
        } else if head.time > time.saturating_add(MAX_HEAD_LEAD) {
            Err(Error::InvalidList("is from the future"))
        } else {
            Ok(())
        }
    }
}

/// Reads the file of the list with this digest.
pub fn read_list(file: &[u8], digest: &Digest) -> Result<List, Error> {
    let list = List::from_bytes(file).ok().filter(|list| list.digest() == digest);
    list.ok_or(Error::InvalidList("is not the one that its committee signed"))
}
