//! The ring Z_q[X] / (X^n + 1).

use std::ops::{Add, Mul};

use rand_core::CryptoRng;
use zeroize::{Zeroizing, optimization_barrier};

use crate::field::{multiply, reduce};
use crate::{N, ntt};

/// A polynomial, lowest coefficient first. Coefficients are reduced only when they are read out.
/// They are boxed so that a move neither copies 4 kB nor leaves a secret behind.
#[derive(Clone)]
pub(crate) struct Polynomial(pub Box<[i32; N]>);

/// A polynomial's values at the roots of X^n + 1, where products are taken entry by entry.
#[derive(Clone)]
pub(crate) struct Spectrum(Polynomial);

impl Drop for Polynomial {
    fn drop(&mut self) {
        // One block write: `zeroize` would store each coefficient by itself.
        self.0.fill(0);
        optimization_barrier(&*self.0);
    }
}

impl Polynomial {
    pub fn zero() -> Self {
        Self(Box::new([0; N]))
    }

    /// The paper's SampCBD: each coefficient is the sum of three random bits minus three more.
    pub fn sample(rng: &mut impl CryptoRng) -> Self {
        let mut bytes = Zeroizing::new([0_u8; N]);
        rng.fill_bytes(&mut *bytes);
        let mut sampled = Self::zero();
        for (coefficient, byte) in sampled.0.iter_mut().zip(bytes.iter()) {
            let sums = (byte & 0o11) + (byte >> 1 & 0o11) + (byte >> 2 & 0o11);
            *coefficient = i32::from(sums & 7) - i32::from(sums >> 3);
        }
        sampled
    }

    /// The binary polynomial with these bits, lowest first, and then zeros.
    pub fn from_bits(bytes: &[u8]) -> Self {
        let mut binary = Self::zero();
        for (coefficients, byte) in binary.0.as_chunks_mut::<8>().0.iter_mut().zip(bytes) {
            *coefficients = std::array::from_fn(|bit| i32::from(byte & (1 << bit) != 0));
        }
        binary
    }

    pub fn map(mut self, change: impl Fn(i32) -> i32) -> Self {
        for coefficient in self.0.iter_mut() {
            *coefficient = change(*coefficient);
        }
        self
    }

    fn combine(mut self, other: &Self, operation: impl Fn(i32, i32) -> i32) -> Self {
        for (ours, theirs) in self.0.iter_mut().zip(other.0.iter()) {
            *ours = operation(*ours, *theirs);
        }
        self
    }

    pub fn transform(mut self) -> Spectrum {
        ntt::forward(&mut self.0, &mut Self::zero().0);
        Spectrum(self)
    }
}

impl Add<&Self> for Polynomial {
    type Output = Self;

    fn add(self, other: &Self) -> Self {
        self.combine(other, |x, y| x + y)
    }
}

/// The product, as coefficients.
impl Mul<&Self> for Spectrum {
    type Output = Polynomial;

    fn mul(self, other: &Self) -> Polynomial {
        let mut product = self.0.combine(&other.0, multiply);
        ntt::inverse(&mut product.0, &mut Polynomial::zero().0);
        product
    }
}

impl Spectrum {
    /// The inverse, which exists unless the polynomial shares a root with X^n + 1.
    pub fn invert(self) -> Option<Self> {
        let mut power = self.0;
        if power.0.iter().fold(false, |found, &value| found | (reduce(value) == 0)) {
            return None;
        }
        // Fermat: the exponent q - 2 is sixteen ones in binary, and each step doubles the ones.
        for ones in [1, 2, 4, 8] {
            let shifted = (0..ones).fold(power.clone(), |x, _| x.map(|x| multiply(x, x)));
            power = shifted.combine(&power, multiply);
        }
        Some(Self(power))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::prelude::*;
    use quorate_testing::{rng, seeded};

    use super::*;
    use crate::Q;

    pub fn schoolbook(left: &Polynomial, right: &Polynomial) -> [i32; N] {
        let mut sums = [0_i64; 2 * N];
        for (i, &x) in left.0.iter().enumerate() {
            for (j, &y) in right.0.iter().enumerate() {
                sums[i + j] += i64::from(x) * i64::from(y);
            }
        }
        std::array::from_fn(|i| (sums[i] - sums[i + N]).rem_euclid(Q.into()) as i32)
    }

    fn polynomial() -> impl Strategy<Value = [i32; N]> {
        let extreme = || prop::sample::select(vec![0, 1, -1, Q / 2, Q / 2 + 1, -Q / 2, Q - 1]);
        let array = |list: Vec<i32>| list.try_into().expect("it has n entries");
        prop_oneof![
            prop::collection::vec(-Q..Q, N).prop_map(array),
            prop::collection::vec(extreme(), N).prop_map(array),
            extreme().prop_map(|value| [value; N]),
        ]
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn the_transform_multiplies_like_schoolbook(left in polynomial(), right in polynomial()) {
            let (left, right) = (Polynomial(left.into()), Polynomial(right.into()));
            let expected = schoolbook(&left, &right);
            let product = (left.transform() * &right.transform()).map(reduce);
            prop_assert_eq!(*product.0, expected);
        }
    }

    #[test]
    fn a_polynomial_times_its_inverse_is_one() {
        let one = Polynomial::from_bits(&[1]);
        let sampled = Polynomial::sample(&mut rng(1));
        let inverse = sampled.clone().transform().invert().expect("this one is invertible");
        assert_eq!(schoolbook(&sampled, &(inverse * &one.clone().transform())), *one.0);
    }

    #[test]
    fn a_factor_of_the_modulus_has_no_inverse() {
        // X^512 - 256 divides X^1024 + 1, since 256^2 = -1.
        let mut factor = Polynomial::zero();
        (factor.0[0], factor.0[N / 2]) = (-256, 1);
        assert!(factor.transform().invert().is_none());
    }

    #[test]
    fn samples_are_centred_binomial() {
        let (mut rng, mut counts) = (rng(2), [0_i32; 7]);
        for _ in 0..64 {
            for coefficient in *Polynomial::sample(&mut rng).0 {
                counts[(coefficient + 3) as usize] += 1;
            }
        }
        for (count, weight) in counts.into_iter().zip([1, 6, 15, 20, 15, 6, 1]) {
            let expected = weight * N as i32;
            assert!((count - expected).pow(2) < 16 * expected, "{counts:?}");
        }
    }
}
