use std::iter::successors;

use quorate_curve::{Field, G1Projective, Scalar, decode_g1, decode_scalar, sum_public};
use quorate_wire::{Digest, Malformed, Reader};

use super::{Commitments, Polynomial};
use crate::pedersen::{blinding_base, value_base};

/// Whether the proof is valid.
#[must_use]
pub fn verify(
    context: &Digest,
    commitment: &G1Projective,
    polynomial: &Polynomial,
    proof: &[u8],
) -> bool {
    Reader::whole(proof, |reader| rebuild(reader, commitment, polynomial)).is_ok_and(
        |(x, commitments)| x != Scalar::ZERO && x == commitments.challenge(context, polynomial),
    )
}

/// The proof's challenge, and the only first messages that fit it and the responses.
fn rebuild(
    reader: &mut Reader,
    commitment: &G1Projective,
    polynomial: &Polynomial,
) -> Result<(Scalar, Commitments), Malformed> {
    let d = polynomial.squarings();
    let powers = [vec![*commitment], several(reader, d, point)?].concat();
    let value = point(reader)?;
    let mut deltas = several(reader, d, point)?;
    let x = scalar(reader)?;
    let masked = several(reader, d + 1, scalar)?;
    let blindings = several(reader, d + 1, scalar)?;
    let xis = several(reader, d, scalar)?;
    let [t, y, z] = [scalar(reader)?, scalar(reader)?, scalar(reader)?];

    let (g, h) = (value_base(), blinding_base());
    let mask = |j: usize| {
        sum_public([(g.into(), masked[j]), (h.into(), blindings[j]), (powers[j].into(), -x)])
    };
    let product = |j: usize| {
        sum_public([(h.into(), xis[j]), (powers[j + 1].into(), -x), (powers[j].into(), masked[j])])
    };
    let (masks, products) = ((0..=d).map(mask).collect(), (0..d).map(product).collect());
    let higher = deltas.iter().chain([&value]).map(|point| (*point).into());
    let higher = higher.zip(successors(Some(-x), |power| Some(power * x)));
    let evaluation = fold(polynomial.coefficients(), x, &masked);
    deltas.insert(0, sum_public(higher.chain([(g.into(), evaluation), (h.into(), t)])));
    let inverse = sum_public([(value.into(), y), (h.into(), z), (g.into(), -x)]);
    Ok((x, Commitments { powers, value, masks, deltas, products, inverse }))
}

/// The prover's fold, at `Y = x`.
fn fold(coefficients: &[Scalar], x: Scalar, masked: &[Scalar]) -> Scalar {
    let round = |items: Vec<Scalar>, factor: &Scalar| {
        let join = |pair: &[Scalar]| x * pair[0] + factor * pair.get(1).unwrap_or(&Scalar::ZERO);
        items.chunks(2).map(join).collect()
    };
    masked.iter().fold(coefficients.to_vec(), round)[0]
}

fn several<T>(
    reader: &mut Reader,
    count: usize,
    read: fn(&mut Reader) -> Result<T, Malformed>,
) -> Result<Vec<T>, Malformed> {
    (0..count).map(|_| read(reader)).collect()
}

fn point(reader: &mut Reader) -> Result<G1Projective, Malformed> {
    decode_g1(reader.array()?).map(Into::into)
}

fn scalar(reader: &mut Reader) -> Result<Scalar, Malformed> {
    decode_scalar(reader.array()?)
}
