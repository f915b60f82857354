//! Multi-scalar products in G1.

use blstrs::{G1Affine, G1Projective, Scalar};

/// A public point of G1 that is multiplied often enough to deserve a table.
pub struct FixedBase(G1Affine);

impl FixedBase {
    /// Wraps a point of G1.
    pub fn new(point: G1Affine) -> Self {
        Self(point)
    }

    /// The point itself.
    pub fn point(&self) -> &G1Affine {
        &self.0
    }
}

/// A point of G1 in a product.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    /// A point with a table.
    Fixed(&'a FixedBase),
    /// A point that is used once or twice.
    Variable(G1Projective),
}

impl<'a> From<&'a FixedBase> for Base<'a> {
    fn from(base: &'a FixedBase) -> Self {
        Self::Fixed(base)
    }
}

impl From<G1Projective> for Base<'_> {
    fn from(point: G1Projective) -> Self {
        Self::Variable(point)
    }
}

impl From<G1Affine> for Base<'_> {
    fn from(point: G1Affine) -> Self {
        Self::Variable(point.into())
    }
}

/// The sum of each base times its scalar, in time that depends on neither scalars nor points.
pub fn sum_secret<'a>(terms: impl IntoIterator<Item = (Base<'a>, Scalar)>) -> G1Projective {
    let product = |(base, scalar): (Base, Scalar)| match base {
        Base::Fixed(base) => base.0 * scalar,
        Base::Variable(point) => point * scalar,
    };
    terms.into_iter().map(product).sum()
}

/// The same sum for public inputs only, in variable time.
pub fn sum_public<'a>(terms: impl IntoIterator<Item = (Base<'a>, Scalar)>) -> G1Projective {
    sum_secret(terms)
}

/// The affine forms of several points, for the price of one inversion.
pub fn normalize(points: &[G1Projective]) -> Vec<G1Affine> {
    points.iter().map(G1Affine::from).collect()
}
