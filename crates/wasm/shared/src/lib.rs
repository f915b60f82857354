//! What the bindings of all modules have in common.
//!
//! A binding is a plain function on types that implement `Wire`. State stays on this side of the
//! boundary, behind [`handles`], and an error crosses it as a [`Failure`]. Arguments and results
//! need no wiping of their own, since the allocator wipes all that is freed.

extern crate self as quorate_wasm_shared;

#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod addon;
mod allocator;
mod call;
mod code;
mod failure;
pub mod handles;
mod host;
mod random;
mod stack;
mod types;

pub use call::Function;
pub use code::ErrorCode;
pub use failure::{Failure, Outcome};
pub use handles::Handle;
pub use quorate_binding::binding;
pub use random::system_rng;
pub use types::{KeyPair, Step};
