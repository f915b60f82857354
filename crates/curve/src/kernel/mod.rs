//! Constant-time field arithmetic for wasm32.
//!
//! `weak.h` marks blst's portable routines as weak and `exports` defines the same symbols, so all
//! of blst runs on this code without a fork. The formulas of this crate use `coordinate` directly.
//! Other targets keep blst's assembly, and compile the part without vectors only to test it.

#[cfg(target_arch = "wasm32")]
mod coordinate;
#[cfg(target_arch = "wasm32")]
mod exports;
mod inverse;
mod limbs;
mod prime;
#[cfg(test)]
mod tests;
mod words;

#[cfg(target_arch = "wasm32")]
pub use coordinate::Fp;
