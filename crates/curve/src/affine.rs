//! Affine points of G1, computed in batches that share one inversion.

use blst::blst_p1_affine;
use blstrs::{G1Affine, G1Projective};

use crate::fp::{Fp, wipe};

/// A point with its coordinates exposed. As in blst the identity is (0, 0). The curve has odd
/// order, so no other point has `y = 0`.
#[derive(Clone, Copy, Default)]
pub struct Affine {
    pub x: Fp,
    pub y: Fp,
}

impl From<&G1Affine> for Affine {
    fn from(point: &G1Affine) -> Self {
        let blst_p1_affine { x, y } = *point.as_ref();
        Self { x: Fp(x), y: Fp(y) }
    }
}

impl From<&Affine> for G1Affine {
    fn from(Affine { x, y }: &Affine) -> Self {
        let mut point = Self::default();
        *point.as_mut() = blst_p1_affine { x: x.0, y: y.0 };
        point
    }
}

/// The affine forms of several points, for the price of one inversion. Constant time.
pub fn normalize(points: &[G1Projective]) -> Vec<G1Affine> {
    let mut inverses: Vec<Fp> = points.iter().map(|point| Fp(point.as_ref().z)).collect();
    Fp::invert_all(&mut inverses);
    // blst's coordinates are Jacobian. The identity has z = 0, and so becomes (0, 0).
    let scale = |(point, &inverse): (&G1Projective, &Fp)| {
        let (point, square) = (point.as_ref(), inverse.square());
        G1Affine::from(&Affine { x: Fp(point.x) * square, y: Fp(point.y) * square * inverse })
    };
    let affine = points.iter().zip(&inverses).map(scale).collect();
    wipe(&mut inverses, Fp::ZERO);
    affine
}

impl Affine {
    /// The denominator of the slope through two points: of the chord, or at equal x of the
    /// tangent. It is zero if the points are opposite.
    pub fn slope_denominator(&self, other: &Self) -> Fp {
        let mut denominator = other.x - self.x;
        denominator.replace_if(denominator.is_zero(), &(self.y + other.y));
        denominator
    }

    /// Adds any point, given the inverse of [`Self::slope_denominator`] (zero for zero).
    /// Constant time if `SECRET`; if not, the tangent is computed only when it is needed.
    pub fn add<const SECRET: bool>(&mut self, other: &Self, inverse: &Fp) {
        let same_x = self.x.equals(&other.x);
        let mut numerator = other.y - self.y;
        if SECRET || same_x.reveal() {
            numerator.replace_if(same_x, &self.x.square().triple());
        }
        let slope = numerator * *inverse;
        let x = slope.square() - self.x - other.x;
        let mut sum = Self { x, y: slope * (self.x - x) - self.y };
        for (case, result) in [
            (inverse.is_zero(), &Self::default()),
            (self.y.is_zero(), other),
            (other.y.is_zero(), self),
        ] {
            sum.x.replace_if(case, &result.x);
            sum.y.replace_if(case, &result.y);
        }
        *self = sum;
    }
}
