//! The protocol of Figure 1. Comments give its step numbers.

use rand_core::CryptoRng;
use sha3::{Digest, Sha3_512};

use crate::encoding::{all, decode, encode};
use crate::encryption::{mask, unmask};
use crate::ring::Polynomial;
use crate::{Error, Kind, P};

/// Steps 1 and 2. The 512 bits fill the lower half of the coefficients.
pub(crate) fn hash(message: &[u8]) -> Polynomial {
    Polynomial::from_bits(&Sha3_512::digest(message))
}

/// The verifier's B (step 3). A fresh one does not make the scheme any less **forgeable**.
pub fn challenge(rng: &mut impl CryptoRng) -> Vec<u8> {
    encode(Kind::Challenge, Polynomial::sample(rng))
}

/// The signer's S (steps 4 to 7). It is **forgeable**, and the signer sees the message.
pub fn sign(
    secret_key: &[u8],
    message: &[u8],
    challenge: &[u8],
    rng: &mut impl CryptoRng,
) -> Result<Vec<u8>, Error> {
    let h = decode(Kind::SecretKey, secret_key)?.transform();
    let b = decode(Kind::Challenge, challenge)?;
    let s1 = mask(&h, &hash(message), rng); // 4, 5
    let s2 = mask(&h, &b, rng); // 4, 6
    Ok(encode(Kind::Signature, s1 + &s2)) // 7
}

/// The verifier's check (steps 8 to 10). Signatures are **forgeable**, so `true` proves nothing
/// about who made one. They are malleable too: adding 2 to a coefficient leaves one valid. Bytes
/// that are no signature give `false`, not an error.
pub fn verify(
    public_key: &[u8],
    message: &[u8],
    challenge: &[u8],
    signature: &[u8],
) -> Result<bool, Error> {
    let f = decode(Kind::PublicKey, public_key)?;
    let b = decode(Kind::Challenge, challenge)?;
    let Ok(s) = decode(Kind::Signature, signature) else { return Ok(false) };
    let v = unmask(f, s); // 8, 9
    let difference = v + &(hash(message) + &b).map(|x| -x);
    Ok(all(&*difference.0, |x| x % P == 0)) // 10
}

#[cfg(test)]
mod tests {
    use quorate_testing::rng;

    use super::*;
    use crate::ring::tests::schoolbook;
    use crate::{Q, generate_key_pair};

    #[test]
    fn a_signature_is_the_sum_of_steps_5_and_6() -> Result<(), Error> {
        let (keys, challenge) = (generate_key_pair(&mut rng(1)), challenge(&mut rng(2)));
        let signature = sign(&keys.secret_key, b"message", &challenge, &mut rng(3))?;

        let twin = &mut rng(3);
        let (r1, r2) = (Polynomial::sample(twin), Polynomial::sample(twin));
        let product = schoolbook(&(r1 + &r2), &decode(Kind::SecretKey, &keys.secret_key)?);
        let (digest, b) = (Sha3_512::digest(b"message"), decode(Kind::Challenge, &challenge)?);
        let expected = std::array::from_fn(|i| {
            let bit = digest.get(i / 8).map_or(0, |byte| byte >> (i % 8) & 1);
            (2 * product[i] + i32::from(bit) + b.0[i]).rem_euclid(Q)
        });
        assert_eq!(*decode(Kind::Signature, &signature)?.map(|x| x.rem_euclid(Q)).0, expected);
        Ok(())
    }
}
