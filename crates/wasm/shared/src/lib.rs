//! What the bindings of all areas have in common.
//!
//! A binding is a plain function on bytes, strings, numbers and booleans. State stays on this side
//! of the boundary, behind [`handles`], and an error crosses it as a [`Failure`].

#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod addon;
mod allocator;
mod failure;
pub mod handles;
mod host;
mod random;
mod secret;
mod stack;
mod step;

pub use failure::{Failure, Outcome};
pub use quorate_binding::binding;
pub use random::system_rng;
pub use secret::Secret;
pub use step::{messages, step};
