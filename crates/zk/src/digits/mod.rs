//! That hidden messages of a Schnorr proof lie in ranges, by their digits in base 4.
//!
//! It shares that proof's challenge `c`, so it needs no commitment to a number. It is as long as the
//! numbers are, and takes far less work than a Bulletproof, so it suits few bits. The method is Groth
//! and Kohlweiss's for bits ("One-out-of-Many Proofs"), with a polynomial of degree 4.
//!
//! 1. The prover commits to all digits as `D = sum(d_i * g_i) + alpha * H`. Its hash is `y`.
//! 2. It masks each digit as `f_i(X) = a_i + d_i * X`, and commits to the masks as `A`. The masks of
//!    one number are uniform, but weighted by powers of 4 they sum to that number's nonce.
//! 3. In `P(X) = sum(y^i * f_i * (f_i - X) * (f_i - 2X) * (f_i - 3X))`, the term of degree 4 vanishes
//!    only if every digit is 0, 1, 2 or 3. It commits to the other four coefficients as `T_k`.
//! 4. It sends each `f_i(c)` but a number's lowest, which the verifier derives from that number's
//!    response. It opens `A + c * D` to those, and `sum(c^k * T_k)` to `P(c)`.
//!
//! A proof is `D, T_1, T_2, T_3`, the masked digits, and the blindings of both openings. The verifier
//! derives `A` and `T_0`. Both sides get a digest of all six points, which the caller must hash into `c`.

use quorate_curve::{
    Base, CurveAffine, Field, FixedBase, G1_BYTES, G1Affine, G1Projective, Group, Scalar,
    challenge_scalar, decode_g1, decode_scalar, random_scalar, sum_public, sum_secret,
};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use crate::pedersen::{Opening, blinding_base, value_base};
use crate::range::{Width, compress, generators, powers};

const BASE: usize = 4;

/// A number that the caller's Schnorr proof hides.
pub struct Hidden {
    /// The number.
    pub value: Zeroizing<Scalar>,
    /// Its response will be `nonce + challenge * value`.
    pub nonce: Zeroizing<Scalar>,
    /// What it must fit.
    pub width: Width,
}

/// A proof that waits for its challenge.
pub struct Prover {
    /// What the challenge must depend on.
    pub digest: Digest,
    points: Vec<u8>,
    /// For each scalar of the proof, the coefficients of a polynomial in the challenge.
    answers: Zeroizing<Vec<[Scalar; BASE]>>,
}

impl Prover {
    /// Steps 1 to 3, or `None` if a number is out of its range. Its time does not depend on the numbers.
    pub fn commit(numbers: &[Hidden], rng: &mut impl CryptoRng) -> Option<Self> {
        let mut excess = 0;
        let count = numbers.iter().map(|number| length(number.width)).sum();
        let mut digits = Zeroizing::new(Vec::with_capacity(count));
        let mut halves = [G1Projective::identity(); 2];
        let mut bases = bases(count);
        for Hidden { value, width, .. } in numbers {
            let bytes = Zeroizing::new(value.to_bytes_le());
            excess = bytes[width.bits() / 8..].iter().fold(excess, |excess, byte| excess | byte);
            for (k, base) in (0..length(*width)).zip(&mut bases) {
                let digit = digit(&bytes, k);
                digits.push(Scalar::from(u64::from(digit)));
                for (bit, half) in halves.iter_mut().enumerate() {
                    let set = Choice::from(digit >> bit & 1);
                    *half += G1Affine::conditional_select(&G1Affine::identity(), base.point(), set);
                }
            }
        }
        (excess == 0)
            .then(|| Self::commit_to(numbers, &digits, halves[0] + halves[1].double(), rng))
    }

    /// `sum` is `D` without its blinding.
    fn commit_to(
        numbers: &[Hidden],
        digits: &[Scalar],
        sum: G1Projective,
        rng: &mut impl CryptoRng,
    ) -> Self {
        let mut masks = Zeroizing::new(Vec::with_capacity(digits.len()));
        let mut answers = Zeroizing::new(Vec::with_capacity(digits.len() + 2));
        let line = |constant, slope| [constant, slope, Scalar::ZERO, Scalar::ZERO];
        for Hidden { nonce, width, .. } in numbers {
            let lowest = masks.len();
            masks.extend((0..length(*width)).map(|_| random_scalar(rng)));
            masks[lowest] = lowest_digit(nonce, &masks[lowest + 1..]);
            answers.extend((lowest + 1..masks.len()).map(|i| line(masks[i], digits[i])));
        }
        let blindings = Zeroizing::new(line(random_scalar(rng), random_scalar(rng)));
        let d = sum + sum_secret([(blinding_base().into(), blindings[1])]);
        let a = sum_secret(terms(&masks, blindings[0]));

        let mut coefficients = Zeroizing::new([Scalar::ZERO; BASE]);
        for ((mask, digit), weight) in masks.iter().zip(digits).zip(weights(&d.to_compressed())) {
            let mut product = Zeroizing::new(line(weight, Scalar::ZERO));
            for root in 0..BASE as u64 {
                let slope = digit - Scalar::from(root);
                for k in (1..BASE).rev() {
                    product[k] = product[k] * mask + product[k - 1] * slope;
                }
                product[0] *= mask;
            }
            coefficients.iter_mut().zip(&*product).for_each(|(sum, term)| *sum += term);
        }
        let t = coefficients.map(|coefficient| Opening::new(coefficient, rng));
        answers.extend([*blindings, t.each_ref().map(|opening| opening.blinding)]);
        let [t0, t1, t2, t3] = t.each_ref().map(Opening::commit);
        let points = compress(&[d, t1, t2, t3]);
        Self { digest: digest(&points, [a, t0]), points, answers }
    }

    /// Step 4: appends the proof.
    pub fn respond(self, challenge: &Scalar, writer: &mut Writer) {
        writer.array(self.points);
        for answer in &*self.answers {
            writer.array(evaluate(answer, challenge).to_bytes_be());
        }
    }
}

/// Reads a proof, and gives the only digest that fits it, the challenge and each number's response.
///
/// The numbers are in their ranges if hashing that digest gives `challenge` again.
pub fn implied_digest(
    responses: &[(Scalar, Width)],
    challenge: &Scalar,
    reader: &mut Reader,
) -> Result<Digest, Malformed> {
    let encoded = reader.take(BASE * G1_BYTES)?;
    let points = encoded.as_chunks().0.iter().map(|bytes| decode_g1(bytes).map(Base::from));
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let mut scalar = || decode_scalar(reader.array()?);
    let mut masked = Vec::new();
    for (response, width) in responses {
        let higher = (1..length(*width)).map(|_| scalar()).collect::<Result<Vec<_>, _>>()?;
        masked.push(lowest_digit(response, &higher));
        masked.extend(higher);
    }
    let a = sum_public(terms(&masked, scalar()?).chain([(points[0], -challenge)]));

    let roots = [*challenge, challenge.double(), challenge.double() + challenge];
    let product = |(f, weight): (&Scalar, Scalar)| {
        roots.iter().fold(weight * f, |all, root| all * (f - root))
    };
    let value = masked.iter().zip(weights(&encoded[..G1_BYTES])).map(product).sum();
    let higher = points.iter().copied().zip(powers(*challenge).map(|power| -power)).skip(1);
    let opened = [(value_base().into(), value), (blinding_base().into(), scalar()?)];
    Ok(digest(encoded, [a, sum_public(higher.chain(opened))]))
}

/// In digits.
fn length(width: Width) -> usize {
    width.bits() / 2
}

fn digit(little_endian: &[u8; 32], k: usize) -> u8 {
    little_endian[k / 4] >> (k % 4 * 2) & 3
}

fn bases(count: usize) -> impl Iterator<Item = &'static FixedBase> {
    generators(count / 2).into_iter().flatten()
}

/// The terms of a commitment to a vector.
fn terms(vector: &[Scalar], blinding: Scalar) -> impl Iterator<Item = (Base<'static>, Scalar)> {
    let terms = bases(vector.len()).zip(vector).map(|(base, scalar)| (base.into(), *scalar));
    terms.chain([(blinding_base().into(), blinding)])
}

/// The one that makes `whole` together with the `higher` ones.
fn lowest_digit(whole: &Scalar, higher: &[Scalar]) -> Scalar {
    let base = Scalar::from(BASE as u64);
    whole - evaluate(higher, &base) * base
}

fn evaluate(coefficients: &[Scalar], at: &Scalar) -> Scalar {
    coefficients.iter().rev().fold(Scalar::ZERO, |sum, coefficient| sum * at + coefficient)
}

/// The powers of `y`. `D` fixes the digits first, so the errors of false ones cannot cancel.
fn weights(d: &[u8]) -> impl Iterator<Item = Scalar> + use<> {
    powers(challenge_scalar(Transcript::new("zk/digits/weights").field(d)))
}

fn digest(sent: &[u8], derived: [G1Projective; 2]) -> Digest {
    Transcript::new("zk/digits").field(sent).field(compress(&derived)).digest()
}

#[cfg(test)]
mod tests;
