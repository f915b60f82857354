use quorate_curve::{Field, G1Affine, Scalar, random_scalar, sum_secret};
use quorate_wire::Digest;
use rand_core::CryptoRng;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::{Setting, Width, compress, dot, inner_product, powers};
use crate::pedersen::{Opening, blinding_base};

/// A proof, or `None` if a value is out of its range or the widths are over their limit. Its time
/// does not depend on the values.
pub fn prove(
    context: &Digest,
    openings: &[(Opening, Width)],
    rng: &mut impl CryptoRng,
) -> Option<Vec<u8>> {
    let mut bits = Zeroizing::new(Vec::with_capacity(super::MAX_BITS));
    let mut excess = 0;
    for (opening, width) in openings {
        let bytes = Zeroizing::new(opening.value.to_bytes_le());
        bits.extend((0..width.bits()).map(|bit| bytes[bit / 8] >> (bit % 8) & 1));
        excess = bytes[width.bits() / 8..].iter().fold(excess, |excess, byte| excess | byte);
    }
    if excess != 0 {
        return None;
    }
    prove_bits(context, openings, &bits, rng)
}

fn prove_bits(
    context: &Digest,
    openings: &[(Opening, Width)],
    bits: &[u8],
    rng: &mut impl CryptoRng,
) -> Option<Vec<u8>> {
    let statement =
        Vec::from_iter(openings.iter().map(|(opening, width)| (opening.commit(), *width)));
    let mut setting = Setting::new(context, &statement)?;
    let length = setting.generators.len();
    let bit = |index: usize| Choice::from(bits.get(index).copied().unwrap_or(0));
    let mut random = |count| Zeroizing::new(Vec::from_iter((0..count).map(|_| random_scalar(rng))));
    let (blindings, s_left, s_right) = (random(2), random(length), random(length));
    let (alpha, rho) = (&blindings[0], &blindings[1]);

    // a_L is the bits and a_R is a_L - 1, so each bit adds either g or -h to A.
    let signed = |(index, [g, h]): (usize, &&[quorate_curve::FixedBase; 2])| {
        G1Affine::conditional_select(&-*h.point(), g.point(), bit(index))
    };
    let a_point = (setting.generators.iter().enumerate().map(signed))
        .fold(sum_secret([(blinding_base().into(), *alpha)]), |sum, point| sum + point);
    let masks = setting.generators.iter().zip(s_left.iter().zip(&*s_right));
    let masks = masks.flat_map(|([g, h], (left, right))| [(g.into(), *left), (h.into(), *right)]);
    let mut proof = compress(&[a_point, sum_secret(masks.chain([(blinding_base().into(), *rho)]))]);
    let (y, z) = (setting.challenge(&proof), setting.challenge(&[]));

    // l(X) = l0 + s_left * X and r(X) = r0 + r1 * X.
    let [mut l0, mut r0, mut r1] = [(); 3].map(|()| Zeroizing::new(Vec::with_capacity(length)));
    for ((index, weight), y_power) in setting.weights(z).iter().enumerate().zip(powers(y)) {
        let a_left = Scalar::conditional_select(&Scalar::ZERO, &Scalar::ONE, bit(index));
        l0.push(a_left - z);
        r0.push(y_power * (a_left - Scalar::ONE + z) + weight);
        r1.push(y_power * s_right[index]);
    }
    let t1 = Opening::new(dot(&l0, &r1) + dot(&s_left, &r0), rng);
    let t2 = Opening::new(dot(&s_left, &r1), rng);
    let message = compress(&[t1.commit(), t2.commit()]);
    let x = setting.challenge(&message);
    proof.extend(message);

    let at_x = |constant: &[Scalar], linear: &[Scalar]| {
        Vec::from_iter(constant.iter().zip(linear).map(|(c, l)| c + l * x))
    };
    let (l, r) = (at_x(&l0, &s_left), at_x(&r0, &r1));
    let blindings = openings
        .iter()
        .zip(Setting::factors(z))
        .map(|((opening, _), factor)| opening.blinding * factor);
    let tau_x = (t2.blinding * x + t1.blinding) * x + blindings.sum::<Scalar>();
    let message = [tau_x, alpha + rho * x, dot(&l, &r)].map(|scalar| scalar.to_bytes_be());
    let w = setting.challenge(message.as_flattened());
    proof.extend(message.as_flattened());

    inner_product::prove(&mut setting, [l, r], [y, w], &mut proof)?;
    Some(proof)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::range::verify;

    /// Whether a prover gets away with claiming that the low bits of `claimed` are those of `value`.
    fn passes(values: [Scalar; 2], claimed: [u128; 2], padding: u8) -> bool {
        let rng = &mut quorate_testing::rng(1);
        let openings = [
            (Opening::new(values[0], rng), Width::Bits32),
            (Opening::new(values[1], rng), Width::Bits64),
        ];
        let bits = |value: u128, count| (0..count).map(move |bit| (value >> bit & 1) as u8);
        let bits =
            Vec::from_iter(bits(claimed[0], 32).chain(bits(claimed[1], 64)).chain([padding]));
        let proof = prove_bits(&[0; 32], &openings, &bits, rng).unwrap();
        verify(&[0; 32], &openings.map(|(opening, width)| (opening.commit(), width)), &proof)
    }

    #[test]
    fn a_prover_who_skips_the_range_check_is_caught() {
        let [five, wide] = [5, 1 << 32].map(Scalar::from);
        assert!(passes([five, wide], [5, 1 << 32], 0));
        assert!(!passes([wide + five, five], [5, 5], 0));
        assert!(!passes([-Scalar::ONE, five], [u128::MAX, 5], 0));
        // An excess moved from one commitment to the next, or into the padding.
        assert!(!passes([wide, Scalar::ZERO], [0, 1], 0));
        assert!(!passes([five, wide * wide], [5, 0], 1));
    }
}
