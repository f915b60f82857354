//! Multiplies many linear factors, in a time that grows little faster than their number.

use ff::PrimeField;
use quorate_curve::{Field, Scalar};

/// Up to here, one factor at a time is quicker than transforms.
const FEW: usize = 32;

/// The coefficients of the product of `X - root` over all roots, lowest first.
pub(super) fn of_roots(roots: &[Scalar]) -> Vec<Scalar> {
    if roots.len() <= FEW {
        return roots.iter().fold(vec![Scalar::ONE], |product, root| times_factor(&product, root));
    }
    let (left, right) = roots.split_at(roots.len() / 2);
    let size = (roots.len() + 1).next_power_of_two();
    let unity = (size.ilog2()..Scalar::S).fold(Scalar::ROOT_OF_UNITY, |root, _| root.square());
    let [mut product, other] = [left, right].map(|half| {
        let mut coefficients = of_roots(half);
        coefficients.resize(size, Scalar::ZERO);
        transform(coefficients, unity)
    });
    let scale = Scalar::TWO_INV.pow_vartime([size.ilog2().into()]);
    product.iter_mut().zip(other).for_each(|(value, other)| *value *= other * scale);
    // The inverse transform is the same one, read backwards.
    let mut product = transform(product, unity);
    product[1..].reverse();
    product.truncate(roots.len() + 1);
    product
}

/// The coefficients times `X - root`.
pub(super) fn times_factor(coefficients: &[Scalar], root: &Scalar) -> Vec<Scalar> {
    let mut product = [&[Scalar::ZERO], coefficients].concat();
    for (term, coefficient) in product.iter_mut().zip(coefficients) {
        *term -= coefficient * root;
    }
    product
}

/// The polynomial's values at the powers of `unity`, whose order is the number of coefficients.
fn transform(coefficients: Vec<Scalar>, unity: Scalar) -> Vec<Scalar> {
    let size = coefficients.len();
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS - size.ilog2());
    let mut values = Vec::from_iter((0..size).map(|index| coefficients[reversed(index)]));
    let powers = std::iter::successors(Some(Scalar::ONE), |power| Some(power * unity));
    let powers = Vec::from_iter(powers.take(size / 2));
    for half in (0..size.ilog2()).map(|level| 1 << level) {
        for block in values.chunks_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            let factors = powers.iter().step_by(size / 2 / half);
            for ((low, high), factor) in low.iter_mut().zip(high).zip(factors) {
                let term = *high * factor;
                (*low, *high) = (*low + term, *low - term);
            }
        }
    }
    values
}
