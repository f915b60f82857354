//! At most k unlinkable presentations for each holder, verifier, scope and window.
//!
//! With s the holder's secret and P a hash of those terms, the tag for a counter i is
//! `T = P / (s + i)`. The holder proves `(s + i) * T = P` and `0 <= i < k` without showing i, and
//! the verifier refuses a tag that it has seen.

use quorate_curve::{Field, G1Affine, G1Projective, G2_BYTES, Scalar, map_to_g1, sum_secret};
use quorate_wire::{Malformed, Transcript, Wire, encode, typescript};
use quorate_zk::range::Width;
use zeroize::Zeroizing;

use crate::linked::{Fact, Side, Slot};
use crate::{Error, HolderSecret};

/// The most uses in one window.
#[typescript]
pub const MAX_TICKETS: u32 = 1024;
/// In seconds. Wallets and verifiers remember each use for so long.
#[typescript]
const MAX_TICKET_WINDOW: u64 = 34_560_000;

/// Where the counter stands among the hidden messages, though no issuer has signed it.
pub(crate) const COUNTER: Slot = Slot { part: 0, position: usize::MAX };

/// How often a holder may present.
#[derive(Wire)]
pub(crate) struct TicketFields {
    scope: String,
    limit: u32,
    /// The window, in Unix seconds, without its end.
    from: u64,
    until: u64,
}

pub(crate) struct Ticket {
    limit: u32,
    pub base: G1Projective,
}

impl Ticket {
    /// The base covers the limit, or a verifier could vary that to learn a counter. It covers no
    /// definition and no epoch, so a renewal gives no new tags.
    pub fn new(
        fields: &TicketFields,
        committee: &[u8; G2_BYTES],
        origin: &str,
        time: u64,
    ) -> Result<Self, Malformed> {
        let &TicketFields { limit, from, until, .. } = fields;
        if !(1..=MAX_TICKETS).contains(&limit) {
            return Err(Malformed("a limit of tickets out of range"));
        }
        if !(from..until).contains(&time) || until - from > MAX_TICKET_WINDOW {
            return Err(Malformed("a ticket's window that is too long, or is not the present one"));
        }
        let mut transcript = Transcript::new("credential/ticket-base");
        let hash = transcript.field(committee).field(origin).field(encode(fields)).output();
        Ok(Self { limit, base: map_to_g1(&hash) })
    }

    pub fn facts(&self) -> [Fact; 2] {
        [(Side::AtLeast, 0), (Side::AtMost, i64::from(self.limit) - 1)]
            .map(|(side, bound)| Fact::Bound(COUNTER, side, bound, Width::Bits32))
    }

    pub fn tag(&self, secret: &HolderSecret, counter: &Scalar) -> Result<G1Affine, Error> {
        let sum = Zeroizing::new(*secret.scalar() + counter);
        let inverse = Zeroizing::new(sum.invert().into_option().ok_or(Error::InvalidProof)?);
        Ok(sum_secret([(self.base.into(), *inverse)]).into())
    }
}
