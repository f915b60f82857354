//! The NTRU encryption of section 3.1, on which the signature is built.

use rand_core::CryptoRng;

use crate::encoding::{decode, encode};
use crate::field::centre;
use crate::ring::{Polynomial, Spectrum};
use crate::{Error, Kind, N, P};

/// The bytes of a plaintext: one bit for each coefficient.
pub const PLAINTEXT_LENGTH: usize = N / 8;

/// p(r * H) + M, for a fresh r.
pub(crate) fn mask(h: &Spectrum, m: &Polynomial, rng: &mut impl CryptoRng) -> Polynomial {
    (Polynomial::sample(rng).transform() * h).map(|x| P * x) + m
}

/// F * C, centred modulo q and then reduced modulo p.
pub(crate) fn unmask(f: Polynomial, c: Polynomial) -> Polynomial {
    (f.transform() * &c.transform()).map(|x| centre(x).rem_euclid(P))
}

/// Encrypts under H. For study only: ciphertexts are malleable and **forgeable**, and the key that
/// decrypts them is the one that the signature scheme publishes.
pub fn encrypt(h: &[u8], plaintext: &[u8], rng: &mut impl CryptoRng) -> Result<Vec<u8>, Error> {
    let h = decode(Kind::SecretKey, h)?.transform();
    if plaintext.len() != PLAINTEXT_LENGTH {
        return Err(Error::PlaintextLength);
    }
    Ok(encode(Kind::Ciphertext, mask(&h, &Polynomial::from_bits(plaintext), rng)))
}

/// Decrypts with F. Ciphertexts are **forgeable**: a wrong one gives wrong bits, not an error.
pub fn decrypt(f: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
    let bits = unmask(decode(Kind::PublicKey, f)?, decode(Kind::Ciphertext, ciphertext)?);
    let pack = |bits: &[i32]| bits.iter().rfold(0, |byte, &bit| byte << 1 | bit as u8);
    Ok(bits.0.chunks(8).map(pack).collect())
}

/// A ciphertext of the XOR of two plaintexts, made with no key, so ciphertexts are **forgeable**.
/// Noise adds up too: a sum of more than 32 fresh ciphertexts may decrypt wrongly.
pub fn add(left: &[u8], right: &[u8]) -> Result<Vec<u8>, Error> {
    let sum = decode(Kind::Ciphertext, left)? + &decode(Kind::Ciphertext, right)?;
    Ok(encode(Kind::Ciphertext, sum))
}
