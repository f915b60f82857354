//! Canonical byte encodings and the domain-separated hash.
//!
//! Integers are little-endian, and a field of variable length follows its length in 4 bytes.

mod reader;
mod transcript;
mod writer;

pub use reader::{Malformed, Reader};
pub use transcript::{Digest, Transcript};
pub use writer::Writer;
