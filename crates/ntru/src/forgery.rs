//! Two ways to pass verification without the signer's key.

use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::encoding::{decode, encode};
use crate::keys::secret_key_for;
use crate::signature::hash;
use crate::{Error, Kind};

/// S = Hash(M) + B, which **every** public key accepts: F = 1 modulo p, and F * S is too small to
/// wrap modulo q.
pub fn forge(message: &[u8], challenge: &[u8]) -> Result<Vec<u8>, Error> {
    Ok(encode(Kind::Signature, hash(message) + &decode(Kind::Challenge, challenge)?))
}

/// H' = g' / F for a g' of our own. It is distributed exactly as the signer's H is, given F, so no
/// further check on signatures could tell the forger from the signer.
pub fn forge_secret_key(
    public_key: &[u8],
    rng: &mut impl CryptoRng,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    secret_key_for(decode(Kind::PublicKey, public_key)?, rng).ok_or(Error::NotInvertible)
}
