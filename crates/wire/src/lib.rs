//! Canonical byte encodings and the domain-separated hash.
//!
//! Integers are little-endian, and a field of variable length follows its length in 4 bytes.

mod reader;
mod transcript;
mod value;
mod writer;

pub use quorate_wire_derive::{Wire, typescript};
pub use reader::{Malformed, NEWER, Reader};
pub use transcript::{DIGEST_BYTES, Digest, Transcript};
pub use value::{Rest, Wire, decode, encode};
pub use writer::Writer;
