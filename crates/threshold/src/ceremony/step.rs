use quorate_channel::Identity;
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Error, Message};
use crate::committee::{Secret, Statement};

/// A party in whichever round it has reached, for drivers that treat all rounds alike.
pub trait Rounds: Sized {
    /// What the last round gives.
    type Output;

    /// What must be stored before the messages that came with this state leave.
    fn pending(&self) -> Option<Pending>;

    /// Takes one message from each peer and moves on by one round.
    fn advance(
        self,
        inbox: &[Message],
        identity: &Identity,
        rng: &mut impl CryptoRng,
    ) -> Result<Step<Self>, Error>;
}

/// What a round leads to.
pub enum Step<R: Rounds> {
    /// The next state, and the messages to send.
    Next(R, Vec<Message>),
    /// The result.
    Done(R::Output),
}

impl<R: Rounds> Step<R> {
    /// Wraps what one typed round returns.
    pub fn next<S>(wrap: fn(S) -> R, (state, outbox): (S, Vec<Message>)) -> Self {
        Self::Next(wrap(state), outbox)
    }
}

/// A member's secret for an epoch that it is about to acknowledge.
///
/// It must outlive a failed ceremony: a cheater can hold back the last signature and show the
/// certificate later. Only a certificate with a higher number makes it safe to drop.
pub struct Pending {
    /// The new epoch.
    pub epoch: u32,
    /// The digest of its certificate.
    pub digest: Digest,
    /// What [`Membership::restore`](crate::committee::Membership::restore) takes.
    pub secret: Zeroizing<Vec<u8>>,
}

impl Pending {
    pub(crate) fn new(statement: &Statement, secret: &Secret) -> Self {
        Self { epoch: statement.epoch(), digest: *statement.digest(), secret: secret.encode() }
    }

    /// For a dealer that leaves: no secret, under a digest that no certificate has. Its number
    /// keeps the dealer's later attempts above this one, which may yet be certified.
    pub(crate) fn approval(statement: &Statement) -> Self {
        let digest = Transcript::new("approved-epoch").field(statement.digest()).digest();
        Self { epoch: statement.epoch(), digest, secret: Zeroizing::default() }
    }
}
