//! Affine points, computed in batches that share one inversion.

use blst::{blst_p1_affine, blst_p2_affine};
use blstrs::{G1Affine, G1Projective, G2Affine, G2Projective};
use group::Group;

use crate::fp::{Coordinate, Fp, Fp2, wipe};

/// A point with its coordinates exposed. As in blst the identity is (0, 0). Both curves have odd
/// order, so no other point has `y = 0`.
#[derive(Clone, Copy, Default)]
pub struct Affine<F = Fp> {
    pub x: F,
    pub y: F,
}

/// A point of either group, as blst keeps it.
pub trait Jacobian: Group {
    type Field: Coordinate;

    /// `[X, Y, Z]`, where `x = X / Z^2` and `y = Y / Z^3`. The identity has `Z = 0`.
    fn coordinates(&self) -> [Self::Field; 3];

    /// blst's addition, which is complete: it selects among doubling, identity and the usual case.
    fn add_affine(&mut self, other: &Affine<Self::Field>);
}

impl Jacobian for G1Projective {
    type Field = Fp;

    fn coordinates(&self) -> [Fp; 3] {
        let point = self.as_ref();
        [point.x, point.y, point.z].map(Fp)
    }

    fn add_affine(&mut self, other: &Affine) {
        *self += G1Affine::from(other);
    }
}

impl Jacobian for G2Projective {
    type Field = Fp2;

    fn coordinates(&self) -> [Fp2; 3] {
        let point = self.as_ref();
        [point.x, point.y, point.z].map(Fp2)
    }

    fn add_affine(&mut self, Affine { x, y }: &Affine<Fp2>) {
        let mut other = G2Affine::default();
        *other.as_mut() = blst_p2_affine { x: x.0, y: y.0 };
        *self += other;
    }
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
    let scale = |(point, inverse): (&G1Projective, &Fp)| {
        let [x, y, _] = point.coordinates();
        G1Affine::from(&Affine { x, y }.scaled(inverse))
    };
    let affine = points.iter().zip(&inverses).map(scale).collect();
    wipe(&mut inverses, Fp::ZERO);
    affine
}

impl<F: Coordinate> Affine<F> {
    /// The point with these Jacobian coordinates, given `1 / Z`. Zero gives the identity.
    pub fn scaled(&self, inverse: &F) -> Self {
        let square = inverse.square();
        Self { x: self.x * square, y: self.y * square * *inverse }
    }

    /// The denominator of the slope through two points: of the chord, or at equal x of the
    /// tangent. It is zero if the points are opposite.
    pub fn slope_denominator(&self, other: &Self) -> F {
        let mut denominator = other.x - self.x;
        denominator.replace_if(denominator.is_zero(), &(self.y + other.y));
        denominator
    }

    /// Adds any point, given the inverse of [`Self::slope_denominator`] (zero for zero).
    /// Constant time if `SECRET`; if not, the tangent is computed only when it is needed.
    pub fn add<const SECRET: bool>(&mut self, other: &Self, inverse: &F) {
        let same_x = self.x.equals(&other.x);
        let mut numerator = other.y - self.y;
        if SECRET || same_x.reveal() {
            numerator.replace_if(same_x, &self.x.square().triple());
        }
        let slope = numerator * *inverse;
        let mut x = slope.square() - self.x - other.x;
        let mut y = slope * (self.x - x) - self.y;
        // By coordinates, since copying a whole point is a call in WebAssembly.
        let mut replace_if = |case, new_x: &F, new_y: &F| {
            x.replace_if(case, new_x);
            y.replace_if(case, new_y);
        };
        replace_if(inverse.is_zero(), &F::ZERO, &F::ZERO);
        replace_if(self.y.is_zero(), &other.x, &other.y);
        replace_if(other.y.is_zero(), &self.x, &self.y);
        self.x = x;
        self.y = y;
    }
}
