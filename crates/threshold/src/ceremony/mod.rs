//! What [key generation](crate::keygen) and [resharing](crate::reshare) have in common.
//!
//! Operators agree on a [`Plan`]. In each round every party then sends one message to every other,
//! over channels that must be private and authenticated. A message starts with a version byte and
//! the number of its [`Round`]. A greeting goes on with the threshold and a digest of the
//! configuration; any other message with the context, a hash that names this run.

mod acknowledgement;
mod error;
mod plan;
mod session;

pub use acknowledgement::{Acknowledged, Checked, PendingEpoch};
pub use error::{Difference, Error, Fault};
pub use plan::{Handover, Plan, PlanError, PlanFields};
pub use session::VERSION;
pub(crate) use session::{Configuration, Nonce, Seat, Session};
pub use session::{Message, Round};
