//! Resharing: members of one epoch, the dealers, give a new roster fresh shares of the same keys.
//! It refreshes shares, repairs a lost one, and changes the members or the threshold.
//!
//! Dealer i shares its part of each key, lagrange(dealers, i) * p(i), on a polynomial with as many
//! coefficients as the new threshold, by Feldman's scheme. A new share is the sum of the points
//! received. Each state is named after the [message](crate::ceremony) that it has sent:
//!
//! | State | From everyone | From a dealer | From a new member |
//! |---|---|---|---|
//! | [`Greeted`] | the new threshold, the plan's digest, a nonce, its highest epoch | | a fresh link key |
//! | [`Committed`] | the context | a hash of its opening | |
//! | [`Dealt`] | the context, the echo | its opening; to a new member, that member's three points | |
//! | [`Acknowledged`](crate::ceremony::Acknowledged) | the context | its approval | its signature, ahead of any approval |
//!
//! The context is a hash of the plan's digest and all greetings. The echo is a hash of all
//! commitments. An opening is a salt and, for each purpose, the list of the coefficients in G2.
//! The new epoch is one above the parent's and every participant's highest, so that no member
//! acknowledges two digests under one number.
//!
//! Like key generation, this gives agreement or abort. Old shares stay valid among themselves
//! until they are erased.

mod dealing;
mod greeting;
mod rounds;

pub use greeting::Epochs;
pub use rounds::{Committed, Dealt, Greeted};
