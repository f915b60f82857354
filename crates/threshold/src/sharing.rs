//! Shamir sharing: party j holds p(j), and the secret is p(0).

use std::fmt;

use quorate_curve::{Field, G2Projective, Group, Scalar, generator_g2_times, random_scalar};
use quorate_wire::{Malformed, typescript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

/// The largest committee.
#[typescript(MAX_ISSUERS)]
pub const MAX_PARTIES: usize = 32;

/// A member's number, from 1 to [`MAX_PARTIES`]. It is never 0, whose share would be the secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Party(u8);

impl Party {
    /// The party with this number.
    pub fn new(number: usize) -> Result<Self, Malformed> {
        match number {
            1..=MAX_PARTIES => Ok(Self(number as u8)),
            _ => Err(Malformed("an issuer number outside 1 to 32")),
        }
    }

    /// Parties 1 to `size`, which is at most [`MAX_PARTIES`].
    pub(crate) fn up_to(size: usize) -> impl ExactSizeIterator<Item = Self> + use<> {
        (1..=size.min(MAX_PARTIES) as u8).map(Self)
    }

    /// Its number, counted from 1.
    pub fn number(self) -> usize {
        self.0.into()
    }

    /// Its place in a list of all members, counted from 0.
    pub(crate) fn index(self) -> usize {
        self.number() - 1
    }

    fn scalar(self) -> Scalar {
        Scalar::from(u64::from(self.0))
    }
}

impl fmt::Display for Party {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The weight of `party`'s share when the distinct parties in `set` interpolate p(0).
pub fn lagrange_at_zero(set: &[Party], party: Party) -> Scalar {
    let others = set.iter().filter(|&&other| other != party).map(|other| other.scalar());
    let numerator: Scalar = others.clone().product();
    let denominator: Scalar = others.map(|other| other - party.scalar()).product();
    numerator * denominator.invert().expect("different parties have different numbers")
}

/// P(0), if the points P(1), P(2), ... lie on one polynomial of degree below `threshold`.
///
/// Values at consecutive integers do so exactly when their differences of order `threshold` all
/// vanish, and Newton's formula gives P(0) from the differences of lower order. So the test is
/// exact and takes no scalar multiplication. It replaces step 5 of Protocol 9.1, which as printed
/// accepts degree `threshold` and checks nothing when there are `threshold + 1` parties.
pub fn interpolate_checked<G: Group>(mut points: Vec<G>, threshold: usize) -> Option<G> {
    let mut at_zero = G::identity();
    for _ in 0..threshold {
        at_zero += points.first()?;
        points = points.windows(2).map(|pair| pair[0] - pair[1]).collect();
    }
    points.iter().all(|difference| difference.is_identity().into()).then_some(at_zero)
}

/// P(j) for the polynomial with these public coefficients, lowest first.
pub(crate) fn evaluate<G: Group>(coefficients: &[G], party: Party) -> G {
    // A party's number has at most six bits, far fewer than a scalar.
    let times_number = |point: G| {
        (0..party.0.ilog2()).rev().fold(point, |product, bit| {
            if party.0 >> bit & 1 == 1 { product.double() + point } else { product.double() }
        })
    };
    coefficients.iter().rfold(G::identity(), |sum, coefficient| times_number(sum) + coefficient)
}

/// A secret polynomial. Its coefficients are held lowest first.
pub(crate) struct Polynomial(Zeroizing<Vec<Scalar>>);

impl Polynomial {
    /// A uniform polynomial with exactly `threshold` coefficients.
    pub(crate) fn random(threshold: usize, rng: &mut impl CryptoRng) -> Self {
        Self(Zeroizing::new((0..threshold).map(|_| random_scalar(rng)).collect()))
    }

    /// The same, but with p(0) = `secret`.
    pub(crate) fn sharing(secret: &Scalar, threshold: usize, rng: &mut impl CryptoRng) -> Self {
        let mut polynomial = Self::random(threshold, rng);
        polynomial.0[0] = *secret;
        polynomial
    }

    /// Feldman's commitments: each coefficient times the generator, lowest first.
    pub(crate) fn public(&self) -> Vec<G2Projective> {
        self.0.iter().map(generator_g2_times).collect()
    }

    /// The share of one party.
    pub(crate) fn at(&self, party: Party) -> Zeroizing<Scalar> {
        let x = party.scalar();
        Zeroizing::new(self.0.iter().rfold(Scalar::ZERO, |sum, coefficient| sum * x + coefficient))
    }
}
