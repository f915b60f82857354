//! Distributed key generation: Protocol 9.1 of Doerner, Kondi, Lee, shelat and Tyner, "Threshold
//! BBS+ Signatures for Distributed Anonymous Credential Issuance", once for each
//! [`Purpose`](crate::committee::Purpose). No party ever holds a whole key.
//!
//! In each round every party sends one message to every other. The state is named after it:
//!
//! | State | Message, after the version and the round's number |
//! |---|---|
//! | [`Greeted`] | the threshold, a hash of the roster, a nonce |
//! | [`Dealt`] | the context; for each purpose, the recipient's point on a fresh polynomial |
//! | [`Committed`] | the context; a hash of the opening |
//! | [`Opened`] | the context; the echo; the opening: a salt and, for each purpose, P(i) and a proof |
//! | [`Acknowledged`](crate::ceremony::Acknowledged) | the context; a signature on the certificate's digest |
//!
//! The context is a hash of the version, purposes, threshold, roster and all nonces. The echo is a
//! hash of all commitments. Between the last two rounds the keys are checked.
//!
//! Messages must travel over channels that are private and authenticated. The ceremony gives
//! agreement or abort, not delivery: any party can stop it, and the last to open can do so after
//! seeing the public keys, so operators should treat repeated failures with suspicion.

mod opening;
mod rounds;

pub use rounds::{Committed, Dealt, Greeted, Opened};
