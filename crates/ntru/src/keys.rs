//! Key generation, from section 3.1.

use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::encoding::encode;
use crate::ring::Polynomial;
use crate::{Kind, P};

/// Keys of the forgeable scheme. The paper publishes the half that NTRU keeps secret.
pub struct KeyPair {
    /// H = g / F, which signs and encrypts.
    pub secret_key: Zeroizing<Vec<u8>>,
    /// F = pf + 1, which verifies and decrypts.
    pub public_key: Vec<u8>,
}

/// Makes keys. The scheme is **forgeable**, so the secret one protects nothing.
pub fn generate_key_pair(rng: &mut impl CryptoRng) -> KeyPair {
    // About one F in 64 has no inverse. The paper is silent on that; we draw again.
    loop {
        let mut f = Polynomial::sample(rng).map(|x| P * x);
        f.0[0] += 1;
        if let Some(secret_key) = secret_key_for(f.clone(), rng) {
            return KeyPair { secret_key, public_key: encode(Kind::PublicKey, f) };
        }
    }
}

/// H = g / F for a fresh g, if F has an inverse.
pub(crate) fn secret_key_for(
    f: Polynomial,
    rng: &mut impl CryptoRng,
) -> Option<Zeroizing<Vec<u8>>> {
    let inverse = f.transform().invert()?;
    let h = Polynomial::sample(rng).transform() * &inverse;
    Some(Zeroizing::new(encode(Kind::SecretKey, h)))
}
