//! Schnorr proofs of linear relations in G1.
//!
//! A relation says that `sum(w * G) + sum(k * P)` is the identity, where each `w` is a secret
//! [`Witness`] and each `k` is public. The caller hashes the relation and its first message into a
//! challenge, since standards prescribe that hash. Relations that share a witness and a challenge
//! prove that it has one value in all of them.

use quorate_curve::{Base, G1Projective, Scalar, random_scalar, sum_public, sum_secret};
use rand_core::CryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop};

/// A secret and the nonce that masks it in one proof.
#[derive(Zeroize, ZeroizeOnDrop)]
pub struct Witness {
    value: Scalar,
    nonce: Scalar,
}

impl Witness {
    /// Draws a fresh nonce for `value`.
    pub fn new(value: Scalar, rng: &mut impl CryptoRng) -> Self {
        Self { value, nonce: random_scalar(rng) }
    }

    /// The nonce, which is as secret as the value.
    pub fn nonce(&self) -> &Scalar {
        &self.nonce
    }

    /// `nonce + challenge * value`. Answers to two challenges would reveal the value.
    pub fn respond(self, challenge: &Scalar) -> Scalar {
        self.nonce + self.value * challenge
    }
}

/// Witnesses that answer one challenge together.
///
/// They are wiped where they lie, whereas moving each out of a `Vec` would leave a copy behind.
pub struct Witnesses(Box<[Witness]>);

impl Witnesses {
    /// Draws a fresh nonce for each value, in order.
    pub fn new(values: impl ExactSizeIterator<Item = Scalar>, rng: &mut impl CryptoRng) -> Self {
        Self(values.map(|value| Witness::new(value, rng)).collect())
    }

    /// The witnesses, in order.
    pub fn as_slice(&self) -> &[Witness] {
        &self.0
    }

    /// The response of each witness, in order.
    pub fn respond(self, challenge: &Scalar) -> Vec<Scalar> {
        self.0.iter().map(|witness| Witness { ..*witness }.respond(challenge)).collect()
    }
}

/// The prover's first message, `sum(nonce * G)`, in constant time.
pub fn first_message<'a, 'w>(
    secret: impl IntoIterator<Item = (Base<'a>, &'w Witness)>,
) -> G1Projective {
    sum_secret(secret.into_iter().map(|(base, witness)| (base, witness.nonce)))
}

/// The first message that fits the responses: `sum(response * G) + challenge * sum(k * P)`.
///
/// The proof holds if hashing this point gives `challenge` again.
pub fn implied_first_message<'a>(
    responses: impl IntoIterator<Item = (Base<'a>, Scalar)>,
    public: impl IntoIterator<Item = (Base<'a>, Scalar)>,
    challenge: &Scalar,
) -> G1Projective {
    let public = public.into_iter().map(|(base, factor)| (base, factor * challenge));
    sum_public(responses.into_iter().chain(public))
}
