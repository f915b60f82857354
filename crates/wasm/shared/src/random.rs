use chacha20::ChaCha20Rng;
use rand_core::{CryptoRng, SeedableRng};
use zeroize::Zeroizing;

/// A generator for one call of a binding, freshly seeded by the system and wiped on drop.
///
/// No state outlives the call, so a snapshot or fork of the instance cannot repeat a nonce.
pub fn system_rng() -> impl CryptoRng {
    let mut seed = Zeroizing::new([0; 32]);
    getrandom::fill(&mut *seed).expect("the loader has checked for a source of randomness");
    ChaCha20Rng::from_seed(*seed)
}
