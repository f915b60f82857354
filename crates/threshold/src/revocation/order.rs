use quorate_bbs::PublicKey;
use quorate_credential::revocation::{SIGNATURE_BYTES, Statement, VERSION, check_version};
use quorate_wire::{Malformed, Wire, encode, typescript};

use crate::committee::Roster;
use crate::issuance::Error;

/// No order is signed while a list holds this many.
#[typescript]
pub const MAX_LISTED_HANDLES: u32 = 250_000;
/// What 1,024 UTF-16 units can take.
const MAX_ACCOUNT_BYTES: usize = 3 * 1024;
const DAY: u64 = 86_400;
/// For a card from signers that learn of the order late.
const MARGIN: u64 = 30 * DAY;

/// Ends a generation of an account's cards, and lists its handle with all earlier ones.
#[derive(Clone, Wire)]
pub struct RevocationOrder {
    version: u8,
    account: String,
    generation: u32,
    /// Whether the account gets no more cards. Otherwise it is a reset.
    bar: bool,
    /// When its handles leave the list, in Unix seconds.
    end: u64,
}

/// An order as issuers keep it.
#[derive(Wire)]
pub struct SignedOrder {
    order: RevocationOrder,
    /// By the committee's BBS key.
    signature: [u8; SIGNATURE_BYTES],
}

impl RevocationOrder {
    /// The order that this committee would sign at `now`.
    pub fn new(roster: &Roster, account: String, generation: u32, bar: bool, now: u64) -> Self {
        Self { version: VERSION, account, generation, bar, end: order_end(roster, now) }
    }

    /// What a signer demands, besides its operator's approval.
    pub(crate) fn check_new(&self, roster: &Roster, now: u64) -> Result<(), Error> {
        self.check_form()?;
        if self.end == order_end(roster, now) { Ok(()) } else { Err(Error::Expired) }
    }

    fn check_form(&self) -> Result<(), Malformed> {
        check_version(self.version)?;
        let fits = self.account.len() <= MAX_ACCOUNT_BYTES && self.generation < MAX_LISTED_HANDLES;
        fits.then_some(()).ok_or(Malformed("an account or a generation past its limit"))
    }
}

impl SignedOrder {
    /// Checks that the committee with this BBS key signed it, in any epoch.
    pub fn check(&self, committee: &PublicKey) -> Result<(), Error> {
        self.order.check_form()?;
        Ok(Statement::Order.verify(committee, &encode(&self.order), &self.signature)?)
    }
}

/// The end of an order that is signed at `now`. Retired types count, since their cards are still shown.
pub fn order_end(roster: &Roster, now: u64) -> u64 {
    let longest = roster.revocable().map(|definition| definition.valid_for()).max();
    now - now % DAY + longest.unwrap_or(0) + MARGIN
}
