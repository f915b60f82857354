use std::iter::successors;

use quorate_curve::{Field, Scalar, normalize, random_scalar};
use quorate_wire::Digest;
use rand_core::CryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use super::{Commitments, Polynomial};
use crate::pedersen::Opening;

/// A proof, or `None` if the value is a root. Its time depends on nothing else that is secret.
pub fn prove(
    context: &Digest,
    opening: &Opening,
    polynomial: &Polynomial,
    rng: &mut impl CryptoRng,
) -> Option<Vec<u8>> {
    let square = |last: &Opening| Some(Opening::new(last.value.square(), rng));
    let mut powers = Vec::with_capacity(polynomial.squarings() + 1);
    powers.extend(successors(Some(opening.clone()), square).take(polynomial.squarings() + 1));
    let witness = Witness::new(powers, polynomial, rng);
    let inverse = witness.value.value.invert().into_option()?;
    Some(witness.prove(context, polynomial, inverse, rng))
}

/// The openings of the [`Commitments`] of the same names.
#[derive(Zeroize, ZeroizeOnDrop)]
pub(super) struct Witness {
    powers: Vec<Opening>,
    masks: Vec<Opening>,
    deltas: Vec<Opening>,
    pub(super) value: Opening,
}

impl Witness {
    pub(super) fn new(
        powers: Vec<Opening>,
        polynomial: &Polynomial,
        rng: &mut impl CryptoRng,
    ) -> Self {
        let masks = Vec::from_iter(powers.iter().map(|_| Opening::new(random_scalar(rng), rng)));
        let folded = fold(polynomial.coefficients(), &powers, &masks);
        let (deltas, value) = folded.split_at(powers.len());
        let deltas = deltas.iter().map(|delta| Opening::new(*delta, rng)).collect();
        Self { powers, masks, deltas, value: Opening::new(value[0], rng) }
    }

    pub(super) fn prove(
        &self,
        context: &Digest,
        polynomial: &Polynomial,
        inverse: Scalar,
        rng: &mut impl CryptoRng,
    ) -> Vec<u8> {
        let Self { powers, masks, deltas, value } = self;
        let product =
            |(pair, mask): (&[Opening], &Opening)| Opening::new(pair[0].value * mask.value, rng);
        let products = Vec::from_iter(powers.windows(2).zip(masks).map(product));
        let nonces = Zeroizing::new([random_scalar(rng), random_scalar(rng)]);
        let [y, z] = &*nonces;
        let commit = |openings: &[Opening]| Vec::from_iter(openings.iter().map(Opening::commit));
        let commitments = Commitments {
            powers: commit(powers),
            value: value.commit(),
            masks: commit(masks),
            deltas: commit(deltas),
            products: commit(&products),
            // `y*W + z*H`, on the two bases that have tables.
            inverse: Opening { value: y * value.value, blinding: y * value.blinding + z }.commit(),
        };
        let x = commitments.challenge(context, polynomial);

        let pairs = || powers.iter().zip(masks);
        let masked = Vec::from_iter(pairs().map(|(power, mask)| x * power.value + mask.value));
        let mut scalars = [&[x], &masked[..]].concat();
        scalars.extend(pairs().map(|(power, mask)| x * power.blinding + mask.blinding));
        for ((pair, masked), product) in powers.windows(2).zip(&masked).zip(&products) {
            scalars.push(x * pair[1].blinding - masked * pair[0].blinding + product.blinding);
        }
        scalars.push(deltas.iter().rfold(value.blinding, |sum, delta| sum * x + delta.blinding));
        scalars.extend([y + x * inverse, z - x * inverse * value.blinding]);

        let Commitments { powers, value, deltas, .. } = commitments;
        let points = normalize(&[&powers[1..], &[value], &deltas[1..]].concat());
        let points = points.iter().flat_map(|point| point.to_compressed());
        points.chain(scalars.iter().flat_map(Scalar::to_bytes_be)).collect()
    }
}

/// Round `j` joins each pair `(p, q)` into `Y*p + (Y*u_j + f_j)*q`, a polynomial in `Y`. The one that
/// is left has the deltas as its lower coefficients, and `P(u)` as its highest.
fn fold(coefficients: &[Scalar], powers: &[Opening], masks: &[Opening]) -> Zeroizing<Vec<Scalar>> {
    let mut items = Zeroizing::new(coefficients.to_vec());
    for (width, (power, mask)) in (1..).zip(powers.iter().zip(masks)) {
        let pairs = items.chunks(2 * width);
        let mut joined = Zeroizing::new(vec![Scalar::ZERO; pairs.len() * (width + 1)]);
        for (pair, sum) in pairs.zip(joined.chunks_mut(width + 1)) {
            let (low, high) = pair.split_at(width);
            sum[1..].copy_from_slice(low);
            for (index, term) in high.iter().enumerate() {
                sum[index] += term * mask.value;
                sum[index + 1] += term * power.value;
            }
        }
        items = joined;
    }
    items
}
