//! Links the bindings into one binary.
//!
//! They are a crate apart so that they can be compiled for size. This crate's level governs the
//! link-time optimiser, which vectorises the arithmetic only when it optimises for speed.

use quorate_adaptor_bindings as _;
