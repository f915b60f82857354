//! What key generation guarantees of f, g, F and G. fn-dsa takes it on trust, and without it the
//! sampler may never accept. Only the verdicts branch on a secret.

use std::hint::black_box;

use fn_dsa::FN_DSA_LOGN_512;
use fn_dsa_comm::{codec, mq};
use zeroize::Zeroizing;

use crate::spectrum::{Complex, POINT, multiply, spectrum};

const Q: i64 = 12289;
/// 1.17² q, for both squared norms. Key generation keeps the Gram-Schmidt one 0.2% lower, which
/// leaves room for our rounding.
const BOUND: i64 = 16822;

type Polynomial = Zeroizing<Vec<i8>>;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Encoding,
    Norm,
    GramSchmidtNorm,
    Equation,
}

/// Checks a signing key that fn-dsa has decoded to the degree 2^logn.
pub(crate) fn check(logn: u32, key: &[u8]) -> Result<(), Flaw> {
    let [f, g, big_f] = decode(logn, key).ok_or(Flaw::Encoding)?;
    // First, since it keeps the products below within 64 bits.
    if f.iter().chain(g.iter()).map(|&x| i64::from(x).pow(2)).sum::<i64>() > BOUND {
        return Err(Flaw::Norm);
    }
    let big_g = complete(logn, [&f, &g, &big_f]);
    let [f, g, big_f] = [f, g, big_f].map(|polynomial| spectrum(&polynomial));
    if gram_schmidt_norm(&f, &g) > BOUND {
        return Err(Flaw::GramSchmidtNorm);
    }
    let solved = big_g.is_some_and(|big_g| solves_equation([&f, &g, &big_f, &spectrum(&big_g)]));
    solved.then_some(()).ok_or(Flaw::Equation)
}

fn widths(logn: u32) -> [u32; 3] {
    if logn == FN_DSA_LOGN_512 { [6, 6, 8] } else { [5, 5, 8] }
}

fn decode(logn: u32, key: &[u8]) -> Option<[Polynomial; 3]> {
    let mut polynomials = [(); 3].map(|()| Zeroizing::new(vec![0; 1 << logn]));
    let mut at = 1;
    for (polynomial, bits) in polynomials.iter_mut().zip(widths(logn)) {
        at += codec::trim_i8_decode(key.get(at..)?, polynomial, bits)?;
    }
    Some(polynomials)
}

/// G = gF / f modulo q, as the signer derives it, if it exists and is small.
fn complete(logn: u32, polynomials: [&[i8]; 3]) -> Option<Polynomial> {
    let [f, mut g, big_f] = polynomials.map(|polynomial| {
        let mut values = Zeroizing::new(vec![0; 1 << logn]);
        mq::mqpoly_small_to_int(logn, polynomial, &mut values);
        mq::mqpoly_int_to_NTT(logn, &mut values);
        values
    });
    mq::mqpoly_mul_ntt(logn, &mut g, &big_f);
    let invertible = mq::mqpoly_div_ntt(logn, &mut g, &f);
    mq::mqpoly_NTT_to_int(logn, &mut g);
    let mut big_g = Zeroizing::new(vec![0; 1 << logn]);
    (invertible & mq::mqpoly_int_to_small(logn, &g, &mut big_g)).then_some(big_g)
}

/// The squared norm of (F, G) made orthogonal to (f, g): the mean of q² / (|f|² + |g|²) over the
/// roots. A term that saturates exceeds the bound by itself.
fn gram_schmidt_norm(f: &[Complex], g: &[Complex]) -> i64 {
    let terms = f.iter().zip(g).map(|(f, g)| {
        let squares: i64 = f.iter().chain(g).map(|part| part * part).sum();
        saturating_divide((Q * Q) << POINT, squares >> POINT)
    });
    terms.sum::<i64>() >> f.len().ilog2()
}

/// The quotient, or 2^24 - 1 if that is less. A processor's own division takes variable time.
fn saturating_divide(mut remainder: i64, divisor: i64) -> i64 {
    (0..24).rev().fold(0, |quotient, bit| {
        // The barrier keeps the mask from becoming a branch.
        let fits = black_box(!(((remainder >> bit) - divisor) >> 63));
        remainder -= (divisor & fits) << bit;
        2 * quotient - fits
    })
}

/// Whether fG - gF = q over the integers. The answer is exact: by the choice of G, fG - gF - q is a
/// multiple of q, so by Parseval it is zero or reaches q at some root, where one part exceeds 0.7 q.
/// Rounding moves a part by less than 0.3 q.
fn solves_equation([f, g, big_f, big_g]: [&[Complex]; 4]) -> bool {
    let mut signs = 0;
    for root in 0..f.len() {
        let (left, right) = (multiply(f[root], big_g[root]), multiply(g[root], big_f[root]));
        for (part, expected) in [Q, 0].into_iter().enumerate() {
            let error = ((left[part] - right[part]) >> (2 * POINT)) - expected;
            signs |= (Q / 2 - error) | (Q / 2 + error);
        }
    }
    signs >= 0
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use quorate_testing::rng;

    use super::*;
    use crate::{Degree, generate};

    fn keys(each: u64) -> impl Iterator<Item = (u32, Vec<u8>)> {
        [(9, Degree::N512), (10, Degree::N1024)].into_iter().flat_map(move |(logn, degree)| {
            (0..each).map(move |seed| (logn, generate(degree, &mut rng(seed)).0[1..].to_vec()))
        })
    }

    fn check_changed(logn: u32, key: &[u8], change: fn(&mut [Polynomial; 3])) -> Result<(), Flaw> {
        let (mut polynomials, mut key) = (decode(logn, key).expect("it is new"), key.to_vec());
        change(&mut polynomials);
        let mut at = 1;
        for (polynomial, bits) in polynomials.iter().zip(widths(logn)) {
            at += codec::trim_i8_encode(polynomial, bits, &mut key[at..]);
        }
        check(logn, &key)
    }

    #[test]
    fn generated_keys_pass() {
        for (logn, key) in keys(100) {
            assert_eq!(check(logn, &key), Ok(()));
        }
    }

    #[test]
    fn each_flaw_is_found() {
        for (logn, key) in keys(2) {
            let verdict = |change| check_changed(logn, &key, change);
            assert_eq!(verdict(|_| ()), Ok(()));
            assert_eq!(verdict(|[f, ..]| f.fill(15)), Err(Flaw::Norm));
            assert_eq!(verdict(|[_, g, _]| g.fill(0)), Err(Flaw::GramSchmidtNorm));
            assert_eq!(
                verdict(|all| all.iter_mut().for_each(|p| p.fill(0))),
                Err(Flaw::GramSchmidtNorm)
            );
            // These make fG - gF equal 0, -q and qX, which are all right modulo q.
            assert_eq!(verdict(|[.., big_f]| big_f.fill(0)), Err(Flaw::Equation));
            assert_eq!(
                verdict(|[.., big_f]| big_f.iter_mut().for_each(|x| *x = -*x)),
                Err(Flaw::Equation)
            );
            let shifted = verdict(|[.., big_f]| {
                big_f.rotate_right(1);
                big_f[0] = -big_f[0];
            });
            assert_eq!(shifted, Err(Flaw::Equation));
        }
    }

    #[test]
    fn the_gram_schmidt_norm_matches_direct_evaluation() {
        for (logn, key) in keys(4) {
            let ([f, g, _], n) = (decode(logn, &key).expect("it is new"), 1 << logn);
            let square = |polynomial: &[i8], root: i32| {
                let angle = PI * f64::from(2 * root + 1) / f64::from(n);
                let (sin, cos) = angle.sin_cos();
                let (re, im) = polynomial.iter().rfold((0.0, 0.0), |(re, im), &x| {
                    (re * cos - im * sin + f64::from(x), re * sin + im * cos)
                });
                re * re + im * im
            };
            let sum: f64 = (0..n).map(|root| 1.0 / (square(&f, root) + square(&g, root))).sum();
            let expected = (Q * Q) as f64 * sum / f64::from(n);
            let found = gram_schmidt_norm(&spectrum(&f), &spectrum(&g));
            assert!((found as f64 - expected).abs() < 2.0, "{found} for {expected}");
        }
    }
}
