use std::convert::Infallible;

use chacha20::ChaCha20Rng;
use rand_core::{CryptoRng, SeedableRng, TryCryptoRng, TryRng};
use zeroize::Zeroizing;

/// A generator for one call of a binding, freshly seeded by the system and wiped on drop.
///
/// No state outlives the call, so a snapshot or fork of the instance cannot repeat a nonce.
pub fn system_rng() -> impl CryptoRng {
    SeededOnUse(None)
}

/// Node takes milliseconds to load its source of randomness, which a BBS signature does not need.
struct SeededOnUse(Option<ChaCha20Rng>);

impl SeededOnUse {
    fn seeded(&mut self) -> &mut ChaCha20Rng {
        self.0.get_or_insert_with(|| {
            let mut seed = Zeroizing::new([0; 32]);
            getrandom::fill(&mut *seed).expect("the loader has checked for a source of randomness");
            ChaCha20Rng::from_seed(*seed)
        })
    }
}

impl TryRng for SeededOnUse {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.seeded().try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.seeded().try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.seeded().try_fill_bytes(bytes)
    }
}

impl TryCryptoRng for SeededOnUse {}
