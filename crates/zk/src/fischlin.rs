//! A proof of knowledge of a discrete logarithm that can be extracted without rewinding.
//!
//! This is Fischlin's transform of Schnorr's protocol, randomised as Kondi and shelat propose
//! (ePrint 2022/393). For P = pG the prover fixes 16 points A = kG. For each it searches for a
//! 16-bit challenge c whose response z = k + cp makes a hash start with 8 zero bits. A prover that
//! can answer only one challenge per point succeeds with probability 2^-128 per attempt.
//!
//! A proof holds only the pairs (c, z). Schnorr's equation leaves one possible A = zG - cP for
//! each, so the verifier recomputes it and accepts exactly the proofs that it would accept in the
//! long form, with no points to decompress or to check for subgroup membership. What remains is
//! mostly one multiplication of the generator per repetition, which tables can speed up.

use std::array;

use ff::{Field, PrimeField};
use group::{Group, GroupEncoding};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

/// How many challenges a proof answers.
pub const REPETITIONS: usize = 16;
const CHALLENGE_BITS: usize = u16::BITS as usize;
const CHALLENGES: usize = 1 << CHALLENGE_BITS;

/// A proof that its maker knows the discrete logarithm of a point of the prime-order group `G`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof<G: Group> {
    answers: Vec<Answer<G::Scalar>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Answer<F> {
    challenge: u16,
    response: F,
}

impl<G: Group<Scalar: Zeroize> + GroupEncoding> Proof<G> {
    /// Proves knowledge of `secret`, and returns the point that it is the logarithm of.
    ///
    /// `context` must name the protocol run and the prover, or others can copy the proof.
    pub fn create(context: &Digest, secret: &G::Scalar, rng: &mut impl CryptoRng) -> (G, Self) {
        Self::create_with(context, secret, G::mul_by_generator, rng)
    }

    /// [`Proof::create`] with a faster way to multiply the generator, which must be constant time.
    pub fn create_with(
        context: &Digest,
        secret: &G::Scalar,
        times_generator: impl Fn(&G::Scalar) -> G,
        rng: &mut impl CryptoRng,
    ) -> (G, Self) {
        let point = times_generator(secret);
        // An attempt runs out of challenges with probability below 2^-360.
        loop {
            let nonces: Zeroizing<[G::Scalar; REPETITIONS]> =
                Zeroizing::new(array::from_fn(|_| G::Scalar::random(rng)));
            let common = common_hash(context, &point, nonces.iter().map(&times_generator));
            let answers = nonces.iter().enumerate().map(|(repetition, nonce)| {
                ChallengeOrder::new(rng).find_map(|challenge| {
                    // Two responses for one nonce reveal the secret, so rejected ones are wiped.
                    let response =
                        Zeroizing::new(G::Scalar::from(challenge.into()) * secret + nonce);
                    hits(&common, repetition, challenge, &*response)
                        .then(|| Answer { challenge, response: *response })
                })
            });
            if let Some(answers) = answers.collect() {
                return (point, Self { answers });
            }
        }
    }

    /// Whether this proof was made for `point` in `context`. The identity is always refused.
    #[must_use]
    pub fn verify(&self, context: &Digest, point: &G) -> bool {
        self.verify_with(context, point, G::mul_by_generator)
    }

    /// [`Proof::verify`] with a faster way to multiply the generator. It sees only public scalars.
    #[must_use]
    pub fn verify_with(
        &self,
        context: &Digest,
        point: &G,
        times_generator: impl Fn(&G::Scalar) -> G,
    ) -> bool {
        if point.is_identity().into() {
            return false;
        }
        let doublings: Vec<G> = std::iter::successors(Some(*point), |last| Some(last.double()))
            .take(CHALLENGE_BITS)
            .collect();
        let commitments = self.answers.iter().map(|Answer { challenge, response }| {
            let set_bits = (0..CHALLENGE_BITS).filter(|bit| challenge >> bit & 1 == 1);
            set_bits.fold(times_generator(response), |rest, bit| rest - doublings[bit])
        });
        let common = common_hash(context, point, commitments);
        let mut answers = self.answers.iter().enumerate();
        answers.all(|(index, answer)| hits(&common, index, answer.challenge, &answer.response))
    }

    /// Appends each challenge in 2 bytes and its response as [`PrimeField::to_repr`] gives it:
    /// 544 bytes in all for a group of about 256 bits.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.answers.iter().fold(writer, |writer, answer| {
            writer.array(answer.challenge.to_le_bytes()).array(answer.response.to_repr())
        })
    }

    /// Reads exactly 16 answers, refusing a response that is out of range.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        let answers = (0..REPETITIONS).map(|_| {
            let challenge = u16::from_le_bytes(*reader.array()?);
            let mut repr = <G::Scalar as PrimeField>::Repr::default();
            let bytes = reader.take(repr.as_ref().len())?;
            repr.as_mut().copy_from_slice(bytes);
            let response = G::Scalar::from_repr(repr).into_option();
            Ok(Answer { challenge, response: response.ok_or(Malformed("a scalar out of range"))? })
        });
        Ok(Self { answers: answers.collect::<Result<_, Malformed>>()? })
    }
}

/// Binds all repetitions together, so that none can be retried on its own.
fn common_hash<G: Group + GroupEncoding>(
    context: &Digest,
    point: &G,
    commitments: impl Iterator<Item = G>,
) -> Digest {
    let mut transcript = Transcript::new("fischlin");
    transcript.field(context).field(G::generator().to_bytes()).field(point.to_bytes());
    for commitment in commitments {
        transcript.field(commitment.to_bytes());
    }
    transcript.digest()
}

/// Whether an answer hashes to 8 zero bits.
fn hits(common: &Digest, repetition: usize, challenge: u16, response: &impl PrimeField) -> bool {
    let mut repr = response.to_repr();
    let mut transcript = Transcript::new("fischlin-try");
    transcript.field(common).number(repetition).number(challenge.into()).field(repr.as_ref());
    repr.as_mut().zeroize();
    transcript.output() == [0]
}

/// Every challenge once, in a secret random order. The order is independent of the witness.
#[derive(ZeroizeOnDrop)]
struct ChallengeOrder {
    /// Expanded by hashing, since thousands of calls to a system generator would be slow.
    seed: [u8; 32],
    block: [u8; 64],
    drawn: usize,
    tried: [u64; CHALLENGES / 64],
    left: usize,
}

impl ChallengeOrder {
    fn new(rng: &mut impl CryptoRng) -> Self {
        let mut order =
            Self { seed: [0; 32], block: [0; 64], drawn: 0, tried: [0; _], left: CHALLENGES };
        rng.fill_bytes(&mut order.seed);
        order
    }

    fn draw(&mut self) -> u16 {
        let offset = 2 * self.drawn % self.block.len();
        if offset == 0 {
            self.block =
                Transcript::new("fischlin-order").field(&self.seed[..]).number(self.drawn).output();
        }
        self.drawn += 1;
        u16::from_le_bytes([self.block[offset], self.block[offset + 1]])
    }
}

impl Iterator for ChallengeOrder {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        self.left = self.left.checked_sub(1)?;
        loop {
            let challenge = self.draw();
            let (word, bit) = (&mut self.tried[usize::from(challenge / 64)], 1 << (challenge % 64));
            if *word & bit == 0 {
                *word |= bit;
                return Some(challenge);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_holds_every_challenge_once_and_differs_from_the_next() {
        let rng = &mut quorate_testing::rng(1);
        let mut order: Vec<u16> = ChallengeOrder::new(rng).collect();
        assert!(!ChallengeOrder::new(rng).take(8).eq(order[..8].iter().copied()));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..=u16::MAX));
    }
}
