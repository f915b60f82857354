//! Constant-time field arithmetic that replaces blst's portable C on wasm32.
//!
//! `weak.h` marks blst's routines as weak and `exports` defines the same symbols, so all of blst
//! runs on this code without a fork. Other targets keep blst's assembly, and compile the kernel
//! only to test it against that.

#[cfg(target_arch = "wasm32")]
mod exports;
mod inverse;
mod limbs;
mod prime;
mod quadratic;
#[cfg(test)]
mod tests;
mod words;
