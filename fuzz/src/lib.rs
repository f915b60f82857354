//! What the fuzz targets share. A target is a list of cases, and an input's first byte picks one.

mod case;
pub mod committee;
pub mod credential;
mod seeds;

pub use case::{Case, Tap, feed};
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
pub use seeds::sow;

/// The same stream every time, so that a finding can be replayed.
pub fn rng(seed: u64) -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(seed)
}

/// Keeps a fixture for all the cases that borrow it.
pub fn keep<T>(fixture: T) -> &'static T {
    Box::leak(Box::new(fixture))
}

/// Makes a fuzz target of a function that lists cases.
#[macro_export]
macro_rules! target {
    ($cases:ident) => {
        thread_local!(static CASES: Vec<$crate::Case> = $cases());
        libfuzzer_sys::fuzz_target!(init: CASES.with(|cases| $crate::sow(cases)), |input: &[u8]| {
            CASES.with(|cases| $crate::feed(cases, input));
        });
    };
}
