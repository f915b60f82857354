//! Uniform scalars. All come from 48 bytes: reducing only 32 would be visibly biased.

use blstrs::Scalar;
use ff::Field;
use quorate_wire::Transcript;
use rand_core::CryptoRng;
use zeroize::Zeroizing;

/// A big-endian integer of 48 bytes, reduced modulo the group order.
pub fn scalar_from_wide_be(bytes: &[u8; 48]) -> Scalar {
    Scalar::from_be_bytes_mod_order(bytes)
}

/// The hash of a transcript as a scalar: 48 bytes, read as a little-endian integer.
pub fn challenge_scalar(transcript: &Transcript) -> Scalar {
    let mut bytes = Zeroizing::new(transcript.output::<48>());
    bytes.reverse();
    scalar_from_wide_be(&bytes)
}

/// A uniform scalar.
pub fn random_scalar(rng: &mut impl CryptoRng) -> Scalar {
    let mut bytes = Zeroizing::new([0; 48]);
    rng.fill_bytes(&mut *bytes);
    scalar_from_wide_be(&bytes)
}

/// A uniform scalar other than zero.
pub fn random_nonzero_scalar(rng: &mut impl CryptoRng) -> Scalar {
    loop {
        let scalar = random_scalar(rng);
        if !bool::from(scalar.is_zero()) {
            return scalar;
        }
    }
}
