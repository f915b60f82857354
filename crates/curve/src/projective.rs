//! Sums of points by the complete formulas of Renes, Costello and Batina (ePrint 2015/1060).
//!
//! Both curves have odd order, so the formulas hold for any two of their points, in the subgroup or
//! not. They take the same steps for all.

use crate::affine::{Affine, Jacobian};
use crate::fp::Coordinate;
use crate::mask::Mask;

/// The point `(x / z, y / z)`, or the identity if `z` is zero.
#[derive(Clone, Copy)]
pub struct Projective<G: Jacobian> {
    x: G::Field,
    y: G::Field,
    z: G::Field,
}

impl<G: Jacobian> Projective<G> {
    pub const IDENTITY: Self = Self { x: G::Field::ZERO, y: G::Field::ONE, z: G::Field::ZERO };

    /// `(2xy(y^2 - 9bz^2), (y^2 - 9bz^2)(y^2 + 3bz^2) + 24by^2z^2, 8y^3z)`.
    #[inline(never)]
    pub fn double(&mut self) {
        let (yy, bzz) = (&self.y.square(), &G::times_3b(&self.z.square()));
        let (less, eight_yy) = (&yy.minus(&bzz.triple()), &yy.double().double().double());
        self.x = self.x.times(&self.y).double().times(less);
        self.z = self.y.times(&self.z).times(eight_yy);
        self.y = Coordinate::sum_of_products(less, &yy.plus(bzz), eight_yy, bzz);
    }

    #[inline(never)]
    pub fn add_affine(&mut self, Affine { x, y }: &Affine<G::Field>) {
        let xy = Coordinate::sum_of_products(&self.x, y, &self.y, x);
        let (yz, xz) = (y.times(&self.z).plus(&self.y), x.times(&self.z).plus(&self.x));
        let sum = Self::sum([&self.x.times(x), &self.y.times(y), &self.z], [&xy, &yz, &xz]);
        // The identity has no affine coordinates.
        let is_point = y.is_zero().not();
        self.x.replace_if(is_point, &sum.x);
        self.y.replace_if(is_point, &sum.y);
        self.z.replace_if(is_point, &sum.z);
    }

    pub fn add(&mut self, Self { x, y, z }: &Self) {
        let xy = Coordinate::sum_of_products(&self.x, y, &self.y, x);
        let yz = Coordinate::sum_of_products(&self.y, z, &self.z, y);
        let xz = Coordinate::sum_of_products(&self.x, z, &self.z, x);
        *self = Self::sum([&self.x.times(x), &self.y.times(y), &self.z.times(z)], [&xy, &yz, &xz]);
    }

    /// The sum of two points, from products such as `x1 * x2` and sums such as `x1 * y2 + y1 * x2`.
    #[inline(never)]
    fn sum([xx, yy, zz]: [&G::Field; 3], [xy, yz, xz]: [&G::Field; 3]) -> Self {
        let (xx, bzz, bxz) = (&xx.triple(), &G::times_3b(zz), &G::times_3b(xz));
        let (more, less) = (&yy.plus(bzz), &yy.minus(bzz));
        Self {
            x: Coordinate::sum_of_products(xy, less, &yz.negated(), bxz),
            y: Coordinate::sum_of_products(more, less, xx, bxz),
            z: Coordinate::sum_of_products(yz, more, xx, xy),
        }
    }

    pub fn is_identity(&self) -> Mask {
        self.z.is_zero()
    }

    pub fn to_jacobian(self) -> G {
        let Self { x, y, z } = &self;
        G::from_coordinates([&x.times(z), &y.times(&z.square()), z])
    }
}
