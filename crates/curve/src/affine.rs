//! Affine points, computed in batches that share one inversion.

use blst::{blst_p1, blst_p1_affine, blst_p2};
use blstrs::{G1Affine, G1Projective, G2Projective};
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

    fn from_coordinates(coordinates: [&Self::Field; 3]) -> Self;

    /// The product with `3b`, where the curve is `y^2 = x^3 + b`.
    fn times_3b(value: &Self::Field) -> Self::Field;
}

impl Jacobian for G1Projective {
    type Field = Fp;

    fn coordinates(&self) -> [Fp; 3] {
        let blst_p1 { x, y, z } = self.as_ref();
        [x, y, z].map(Fp::from_blst)
    }

    fn from_coordinates(coordinates: [&Fp; 3]) -> Self {
        let ([x, y, z], mut point) = (coordinates.map(Fp::to_blst), Self::identity());
        *point.as_mut() = blst_p1 { x, y, z };
        point
    }

    #[inline(always)]
    fn times_3b(value: &Fp) -> Fp {
        value.triple().double().double()
    }
}

impl Jacobian for G2Projective {
    type Field = Fp2;

    fn coordinates(&self) -> [Fp2; 3] {
        let blst_p2 { x, y, z } = self.as_ref();
        [x, y, z].map(Fp2::from_blst)
    }

    fn from_coordinates(coordinates: [&Fp2; 3]) -> Self {
        let ([x, y, z], mut point) = (coordinates.map(Fp2::to_blst), Self::identity());
        *point.as_mut() = blst_p2 { x, y, z };
        point
    }

    fn times_3b(value: &Fp2) -> Fp2 {
        value.times_xi().triple().double().double()
    }
}

impl From<&G1Affine> for Affine {
    fn from(point: &G1Affine) -> Self {
        let blst_p1_affine { x, y } = point.as_ref();
        Self { x: Fp::from_blst(x), y: Fp::from_blst(y) }
    }
}

impl From<&Affine> for G1Affine {
    fn from(Affine { x, y }: &Affine) -> Self {
        let mut point = Self::default();
        *point.as_mut() = blst_p1_affine { x: x.to_blst(), y: y.to_blst() };
        point
    }
}

/// The affine forms of several points, for the price of one inversion. Constant time.
pub fn normalize(points: &[G1Projective]) -> Vec<G1Affine> {
    let mut inverses: Vec<Fp> =
        points.iter().map(|point| Fp::from_blst(&point.as_ref().z)).collect();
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
