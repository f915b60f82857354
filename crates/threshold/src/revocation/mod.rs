//! The issuers' side of revocation: the handle of each account, and the orders that list handles.
//!
//! [`issuance::revocation`](crate::issuance::revocation) has them signed.

mod order;
mod salt;

pub use order::{MAX_LISTED_HANDLES, RevocationOrder, SignedOrder, order_end};
pub use salt::{Salt, SaltShares};
