//! A fixed-point Fourier transform. That of fn-dsa is private.

use std::f64::consts::PI;

use zeroize::Zeroizing;

/// Real and imaginary part.
pub(crate) type Complex = [i64; 2];

/// The bits after a value's binary point.
pub(crate) const POINT: u32 = 16;
/// The same for a root. Values stay below 2^17, so a product with a root stays below 2^61.
const ROOT_POINT: u32 = 28;
const MAX_DEGREE: usize = 1024;

/// exp(iπk / 1024), from its Taylor series at compile time.
static ROOTS: [[i32; 2]; MAX_DEGREE] = {
    let mut roots = [[0; 2]; MAX_DEGREE];
    let mut k = 0;
    while k < MAX_DEGREE {
        let angle = PI * k as f64 / MAX_DEGREE as f64;
        let (mut sums, mut term, mut power) = ([0.0; 4], (1 << ROOT_POINT) as f64, 0);
        while power < 32 {
            sums[power % 4] += term;
            power += 1;
            term *= angle / power as f64;
        }
        roots[k] = [(sums[0] - sums[2]) as i32, (sums[1] - sums[3]) as i32];
        k += 1;
    }
    roots
};

pub(crate) fn multiply([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

fn rotate(value: Complex, root: usize) -> Complex {
    let product = multiply(value, ROOTS[root].map(i64::from));
    product.map(|part| (part + (1 << (ROOT_POINT - 1))) >> ROOT_POINT)
}

/// The values at one of each conjugate pair of roots of X^n + 1, in an order that n fixes.
/// Rounding moves each by less than 0.02.
pub(crate) fn spectrum(polynomial: &[i8]) -> Zeroizing<Vec<Complex>> {
    let (n, mut half) = (polynomial.len(), polynomial.len() / 2);
    // Reduce modulo X^(n/2) - i, and twist so that the transform is cyclic.
    let folded = |j: usize| [polynomial[j], polynomial[j + half]].map(|x| i64::from(x) << POINT);
    let twisted = (0..half).map(|j| rotate(folded(j), j * (MAX_DEGREE / n)));
    let mut values = Zeroizing::new(twisted.collect::<Vec<_>>());
    while half > 1 {
        half /= 2;
        let step = MAX_DEGREE / half;
        for block in values.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (j, (x, y)) in low.iter_mut().zip(high).enumerate() {
                let difference = [x[0] - y[0], x[1] - y[1]];
                (*x, *y) = ([x[0] + y[0], x[1] + y[1]], rotate(difference, j * step));
            }
        }
    }
    values
}
