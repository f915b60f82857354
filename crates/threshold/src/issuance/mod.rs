//! Threshold issuance: Protocol 4.1 of Doerner, Kondi, Lee, shelat and Tyner, for BBS+ and, by
//! their section 5.2, for BBS.
//!
//! The signers hold additive shares of the key x and draw shares of a mask r. They open e and s,
//! and give the wallet shares of R = r·B and u = r·(x + e), from which it gets A = R/u.
//!
//! | Step | Who | Call |
//! |---|---|---|
//! | mask offer, if e is to stay secret | signer | [`MaskOffer::new`] |
//! | request | wallet | `request` in [`raw`], [`credential`], [`evaluation`] or [`revocation`] |
//! | admission | signer | [`Signer::admit`], the subject's check for a [`Checked`], the policy |
//! | exchange 1 | signers | [`Signer::start`] |
//! | exchange 2 | signers | [`Committed::open`] |
//! | reply | signer | [`Opened::finish`] |
//! | reconstruction | wallet | `finish` on what that gave |
//!
//! Two signatures with one e can be mixed into forgeries, so nobody may influence e after seeing
//! it. The types keep that order: a signer opens its share of e only by handing in every peer's
//! first message, which fixes that peer's key input to the multiplier.

mod coin;
pub mod copy;
pub mod credential;
mod dispatch;
mod error;
pub mod evaluation;
mod mask;
mod message;
pub mod raw;
mod replica;
mod reply;
mod request;
pub mod revocation;
mod session;
mod signer;
mod ticket;

pub use dispatch::{Addressee, Route};
pub use error::Error;
pub use mask::MaskOffer;
pub use replica::Replica;
pub use request::{
    Addressed, MAX_LIFETIME, MAX_REQUEST_BYTES, MAX_TOKEN_BYTES, Request, RequestKind,
};
pub use session::{Checked, Committed, Opened};
pub use signer::Signer;
