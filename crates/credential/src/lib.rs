//! Typed attributes, predicates, pseudonyms and tickets on BBS signatures.
//!
//! A credential is a signature whose header names its [`Definition`], on these messages:
//!
//! | Position | Message | Scalar |
//! |---|---|---|
//! | 0 | the holder's secret, which nobody else sees | uniform |
//! | 1 | the expiry, which verifiers do not see | Unix seconds |
//! | 2 on | the attributes, by name | integers and dates as numbers; others hashed as in CFRG BBS |
//! | last, if the type is revocable | the account's handle, which verifiers do not see | uniform |
//!
//! A number has no hashed twin, since no cheap proof could tie the two together when it is hidden.
//! Its position always stays undisclosed in the CFRG proof, and a linked proof shows its value.

pub mod application;
mod definition;
mod error;
mod holder;
mod linked;
pub mod presentation;
mod question;
pub mod revocation;
mod schema;
#[cfg(test)]
mod tests;
mod ticket;
mod value;

pub use definition::{Attribute, Definition, DefinitionFields, MAX_ATTRIBUTES};
pub use error::Error;
pub use holder::{HolderSecret, SEED_BYTES};
pub use question::{PredicateFields, Question, QuestionFields};
pub use schema::{Contents, ContentsFields, HEADER_PREFIX, Schema};
pub use value::{AttributeType, Value, encodings};
