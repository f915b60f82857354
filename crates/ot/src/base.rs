//! The base OT: Masny and Rindal, "Endemic Oblivious Transfer", in the batched form of McQuoid,
//! Rosulek and Roy (ePrint 2021/682), on ristretto255 with generator `G`.
//!
//! Bob ends with keys `K[m][0]` and `K[m][1]` for each `m < 128`, and Alice with `K[m][c_m]` alone.
//! Let `HG(m, b, P)` be `H("ot-point", pair, m, b, P)` mapped to the group, and `c = c_m`.
//!
//! 1. Alice draws a scalar `y_m` and a uniform point `S[m][1-c]`, and sets
//!    `S[m][c] = y_m*G - HG(m, c, S[m][1-c])`. Both points are uniform, so they hide `c`.
//! 2. Bob draws `z` and sends `Z = z*G`. Let `tr = H("ot-transcript", pair, Z, all S)`.
//! 3. Bob sets `K[m][b] = H("ot-key", tr, m, b, z*(S[m][b] + HG(m, b, S[m][1-b])))`.
//! 4. For `b = c` that point is `y_m*Z`. Alice cannot know the logarithm of the other sum too,
//!    because fixing either point of a pair randomises the sum of the other.
//!
//! One `z` can serve the whole batch only because `m` and `b` enter the hashes: otherwise Alice
//! could repeat points to make keys equal. "Endemic" means that a cheater can bias his own keys,
//! which is enough to seed an extension and not enough for other uses.

use std::ops::Mul;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::traits::IsIdentity;
use curve25519_dalek::{RistrettoPoint, Scalar};
use quorate_wire::{Digest, Malformed, Transcript};
use rand_core::CryptoRng;
use subtle::ConditionallySelectable;
use zeroize::Zeroizing;

use crate::bits::{bit, random_bytes};
use crate::{BASE_OTS, Key};

/// A compressed point.
pub type Point = [u8; 32];
/// The length of Alice's message, `S[0][0] || S[0][1] || ... || S[127][1]`.
pub const POINTS_BYTES: usize = BASE_OTS * 2 * size_of::<Point>();

/// Alice, between her message and Bob's.
pub struct Receiver {
    pair: Digest,
    choices: Zeroizing<u128>,
    logarithms: Zeroizing<Vec<Scalar>>,
    points: Vec<u8>,
}

/// What one party holds at the end: a key for each OT if Alice, and two if Bob.
pub struct Outcome<Keys: zeroize::Zeroize> {
    /// `tr`, which binds the pair and both messages.
    pub transcript: Digest,
    pub keys: Zeroizing<Vec<Keys>>,
}

impl Receiver {
    /// Step 1. Bit `m` of `choices` is `c_m`.
    pub fn new(pair: &Digest, choices: u128, rng: &mut impl CryptoRng) -> Self {
        let mut logarithms = Zeroizing::new(Vec::with_capacity(BASE_OTS));
        let mut points = Vec::with_capacity(POINTS_BYTES);
        for m in 0..BASE_OTS {
            let choice = bit(choices, m);
            let y = random_scalar(rng);
            let mut other = RistrettoPoint::from_uniform_bytes(&random_bytes(rng)).compress().0;
            let offset = hash_to_group(pair, m, choice.unwrap_u8().into(), &other);
            let mut chosen = (RistrettoPoint::mul_base(&y) - offset).compress().0;
            for (first, second) in chosen.iter_mut().zip(&mut other) {
                u8::conditional_swap(first, second, choice);
            }
            points.extend(chosen.into_iter().chain(other));
            logarithms.push(*y);
        }
        Self { pair: *pair, choices: Zeroizing::new(choices), logarithms, points }
    }

    /// Alice's message.
    pub fn points(&self) -> &[u8] {
        &self.points
    }

    /// Step 4.
    pub fn finish(self, sender_point: &Point) -> Result<Outcome<Key>, Malformed> {
        let base = decode(sender_point)?;
        #[cfg(feature = "tables")]
        let base = curve25519_dalek::ristretto::RistrettoBasepointTable::create(&base);
        let transcript = transcript(&self.pair, sender_point, &self.points);
        let shared = encode_products(self.logarithms.iter().map(|y| (&base, y)));
        let keys = shared.iter().enumerate().map(|(m, shared)| {
            derive_key(&transcript, m, bit(*self.choices, m).unwrap_u8().into(), shared)
        });
        Ok(Outcome { transcript, keys: Zeroizing::new(keys.collect()) })
    }
}

/// Steps 2 and 3. Returns `Z` with the keys.
pub fn send(
    pair: &Digest,
    points: &[u8; POINTS_BYTES],
    rng: &mut impl CryptoRng,
) -> Result<(Point, Outcome<[Key; 2]>), Malformed> {
    let (pairs, _) = points.as_chunks::<32>().0.as_chunks::<2>();
    let mut bases = vec![RISTRETTO_BASEPOINT_POINT];
    for (m, s) in pairs.iter().enumerate() {
        let sum = |b: usize| not_identity(decode(&s[b])? + hash_to_group(pair, m, b, &s[1 - b]));
        bases.extend([sum(0)?, sum(1)?]);
    }

    let z = random_scalar(rng);
    let products = encode_products(bases.iter().map(|base| (base, &*z)));
    let (sender_point, (shared, _)) = (products[0].0, products[1..].as_chunks::<2>());
    let transcript = transcript(pair, &sender_point, points);
    let keys = shared
        .iter()
        .enumerate()
        .map(|(m, shared)| [0, 1].map(|b| derive_key(&transcript, m, b, &shared[b])));
    Ok((sender_point, Outcome { transcript, keys: Zeroizing::new(keys.collect()) }))
}

/// Encoding a point takes a square root, but the doubles of many take one inversion in all. So this
/// multiplies by half of each scalar.
fn encode_products<'a, Base: for<'s> Mul<&'s Scalar, Output = RistrettoPoint>>(
    terms: impl Iterator<Item = (Base, &'a Scalar)>,
) -> Zeroizing<Vec<CompressedRistretto>> {
    let halves = terms.map(|(base, scalar)| base * &Zeroizing::new(scalar.div_by_2()));
    Zeroizing::new(RistrettoPoint::double_and_compress_batch(&*Zeroizing::new(Vec::from_iter(
        halves,
    ))))
}

fn random_scalar(rng: &mut impl CryptoRng) -> Zeroizing<Scalar> {
    Zeroizing::new(Scalar::from_bytes_mod_order_wide(&random_bytes(rng)))
}

fn decode(point: &Point) -> Result<RistrettoPoint, Malformed> {
    let point = CompressedRistretto(*point).decompress();
    not_identity(point.ok_or(Malformed("a base OT point that is not in ristretto255"))?)
}

fn not_identity(point: RistrettoPoint) -> Result<RistrettoPoint, Malformed> {
    if point.is_identity() {
        return Err(Malformed("a base OT point that is the identity"));
    }
    Ok(point)
}

/// `HG`. Nobody may know the logarithm of its output, so a hashed multiple of `G` would not do.
fn hash_to_group(pair: &Digest, m: usize, b: usize, point: &Point) -> RistrettoPoint {
    let uniform = Transcript::new("ot-point").field(pair).number(m).number(b).field(point).output();
    RistrettoPoint::from_uniform_bytes(&uniform)
}

fn transcript(pair: &Digest, sender_point: &Point, points: &[u8]) -> Digest {
    Transcript::new("ot-transcript").field(pair).field(sender_point).field(points).digest()
}

fn derive_key(transcript: &Digest, m: usize, b: usize, shared: &CompressedRistretto) -> Key {
    Transcript::new("ot-key")
        .field(transcript)
        .number(m)
        .number(b)
        .field(shared.as_bytes())
        .digest()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use quorate_testing::rng;

    use super::*;

    const PAIR: Digest = [1; 32];

    #[test]
    fn alice_gets_the_chosen_keys_and_not_the_others() {
        let choices = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3210;
        let receiver = Receiver::new(&PAIR, choices, &mut rng(1));
        let (z, sent) = send(&PAIR, receiver.points().try_into().unwrap(), &mut rng(2)).unwrap();
        let received = receiver.finish(&z).unwrap();
        for m in 0..BASE_OTS {
            let choice = (choices >> m) as usize & 1;
            assert_eq!(received.keys[m], sent.keys[m][choice]);
            assert_ne!(received.keys[m], sent.keys[m][1 - choice]);
        }
    }

    #[test]
    fn equal_points_still_give_distinct_keys() {
        let point = RistrettoPoint::mul_base(&Scalar::from(5u8)).compress().0;
        let points = point.repeat(2 * BASE_OTS).try_into().unwrap();
        let (_, sent) = send(&PAIR, &points, &mut rng(1)).unwrap();
        assert_eq!(sent.keys.iter().flatten().collect::<HashSet<_>>().len(), 2 * BASE_OTS);
    }
}
