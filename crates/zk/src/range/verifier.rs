use quorate_curve::{
    Base, Field, G1_BYTES, G1Affine, G1Projective, Group, SCALAR_BYTES, Scalar, decode_g1,
    decode_scalar, sum_public,
};
use quorate_wire::{Digest, Malformed, Reader};

use super::inner_product::{FINAL_LENGTH, Folding};
use super::{Setting, Width, dot, powers};
use crate::pedersen::{blinding_base, value_base};

const ZERO_CHALLENGE: Malformed = Malformed("a challenge of zero");

/// Whether the proof is valid. It never is for no commitments.
#[must_use]
pub fn verify(context: &Digest, statement: &[(G1Projective, Width)], proof: &[u8]) -> bool {
    Setting::new(context, statement).is_some_and(|mut setting| {
        let terms = Reader::whole(proof, |reader| equation(&mut setting, statement, reader));
        terms.is_ok_and(|terms| sum_public(terms).is_identity().into())
    })
}

/// Reads two points, and gives the challenge after them.
fn points(
    setting: &mut Setting,
    reader: &mut Reader,
) -> Result<([G1Affine; 2], Scalar), Malformed> {
    let message = [*reader.array::<G1_BYTES>()?, *reader.array()?];
    Ok((
        [decode_g1(&message[0])?, decode_g1(&message[1])?],
        setting.challenge(message.as_flattened()),
    ))
}

/// The same for scalars.
fn scalars(
    setting: &mut Setting,
    reader: &mut Reader,
    count: usize,
) -> Result<(Vec<Scalar>, Scalar), Malformed> {
    let message = reader.take(count * SCALAR_BYTES)?;
    let scalars = message.as_chunks().0.iter().map(decode_scalar).collect::<Result<_, _>>()?;
    Ok((scalars, setting.challenge(message)))
}

/// The terms of both of the paper's checks, which sum to the identity for a valid proof.
fn equation(
    setting: &mut Setting,
    statement: &[(G1Projective, Width)],
    reader: &mut Reader,
) -> Result<Vec<(Base<'static>, Scalar)>, Malformed> {
    let ([a_point, s_point], y) = points(setting, reader)?;
    let z = setting.challenge(&[]);
    let ([t1, t2], x) = points(setting, reader)?;
    let (opened, w) = scalars(setting, reader, 3)?;
    let (tau_x, mu, t) = (opened[0], opened[1], opened[2]);

    // The inner product: A + x*S - z*g + (z + weights / y^i)*h - mu*H + t*w*G, folded.
    let mut terms = vec![(a_point.into(), Scalar::ONE), (s_point.into(), x)];
    let length = setting.generators.len();
    let mut folding = Folding::new(length, y).ok_or(ZERO_CHALLENGE)?;
    let y_inverses = folding.h.clone();
    while folding.length > FINAL_LENGTH {
        let ([left, right], u) = points(setting, reader)?;
        let inverse = folding.fold(u).ok_or(ZERO_CHALLENGE)?;
        terms.extend([(left.into(), u.square()), (right.into(), inverse.square())]);
    }
    // `mix` follows the whole proof, so an error in one check cannot cancel one in the other.
    let (vectors, mix) = scalars(setting, reader, 2 * FINAL_LENGTH)?;
    let (a, b) = vectors.split_at(FINAL_LENGTH);
    let weights = setting.weights(z);
    for (index, [g, h]) in setting.generators.iter().enumerate() {
        let last = index % FINAL_LENGTH;
        terms.push((g.into(), -z - a[last] * folding.g[index]));
        terms.push((h.into(), z + weights[index] * y_inverses[index] - b[last] * folding.h[index]));
    }

    // The polynomial: t*G + tau_x*H = sum(factor * V) + delta*G + x*T1 + x^2*T2.
    let delta = (z - z.square()) * powers(y).take(length).sum::<Scalar>()
        - z * weights.iter().sum::<Scalar>();
    let commitments = statement.iter().zip(Setting::factors(z));
    terms.extend(commitments.map(|(&(commitment, _), factor)| (commitment.into(), factor * mix)));
    terms.extend([
        (t1.into(), x * mix),
        (t2.into(), x.square() * mix),
        (value_base().into(), (t - dot(a, b)) * w + (delta - t) * mix),
        (blinding_base().into(), -mu - tau_x * mix),
    ]);
    Ok(terms)
}
