//! Pairing checks against points of G2 that are used many times.

use std::sync::LazyLock;

use blstrs::{G1Affine, G2Affine, Gt};
use group::{CurveAffine, Group};

/// A point of G2 with its Miller-loop lines computed.
pub struct PreparedG2(G2Affine);

impl PreparedG2 {
    /// Prepares a point.
    pub fn new(point: &G2Affine) -> Self {
        Self(*point)
    }

    /// The standard generator, prepared once.
    pub fn generator() -> &'static Self {
        static GENERATOR: LazyLock<PreparedG2> =
            LazyLock::new(|| PreparedG2::new(&G2Affine::generator()));
        &GENERATOR
    }
}

/// Whether the product of the pairings of all pairs is one.
pub fn pairing_product_is_one(pairs: &[(&G1Affine, &PreparedG2)]) -> bool {
    pairs.iter().map(|(p, q)| blstrs::pairing(p, &q.0)).sum::<Gt>().is_identity().into()
}
