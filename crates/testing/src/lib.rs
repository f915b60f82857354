//! Helpers shared by the tests of all crates.

use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

/// The generator that [`rng`] returns.
pub type TestRng = ChaCha20Rng;

/// A generator that repeats its output for the same seed.
pub fn rng(seed: u64) -> TestRng {
    ChaCha20Rng::seed_from_u64(seed)
}

/// Settings for a property test that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The folder of one set of public test vectors, or `None` after a loud notice if it is missing.
///
/// # Panics
/// If the set is missing and `CI=true`.
pub fn vectors(set: &str) -> Option<PathBuf> {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/vectors");
    let folder = std::env::var_os("QUORATE_VECTORS").map_or_else(beside_checkout, PathBuf::from);
    let folder = folder.join(set);
    if folder.is_dir() {
        return Some(folder);
    }
    let notice = format!("the `{set}` test vectors are missing; set QUORATE_VECTORS");
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{notice}");
    // Written to the stream itself, since the test runner swallows `eprintln!`.
    writeln!(std::io::stderr(), "SKIPPED: {notice}").expect("standard error is open");
    None
}

/// Reads a JSON file.
pub fn json(path: impl AsRef<Path>) -> serde_json::Value {
    let text = std::fs::read_to_string(path).expect("the file is readable");
    serde_json::from_str(&text).expect("the file holds JSON")
}

/// The bytes of a JSON string of hex digits.
pub fn hex_field(value: &serde_json::Value) -> Vec<u8> {
    hex::decode(value.as_str().expect("the field is a string")).expect("the field is hex")
}

/// Fails to compile if one of these types implements `Debug`, by which its secrets could be logged.
#[macro_export]
macro_rules! assert_not_debug {
    ($($type:ty),+) => {
        // For such a type both impls apply, so that `A` cannot be inferred.
        trait Ambiguous<A> {
            fn check() {}
        }
        impl<T> Ambiguous<()> for T {}
        impl<T: std::fmt::Debug> Ambiguous<u8> for T {}
        $(<$type as Ambiguous<_>>::check();)+
    };
}
