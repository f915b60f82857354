//! The group operations that the schemes need, written once for both curves.
//!
//! A function with `public` in its name or description takes variable time. The others do not.
//! None is inlined, since a copy in each caller would only enlarge the download.

mod encoding;
mod table;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use elliptic_curve::ops::{Invert, LinearCombination};
use elliptic_curve::point::{AffineCoordinates, DecompressPoint};
use elliptic_curve::{BatchNormalize, CurveArithmetic, consts::U32};
use ff::Field;
use group::{CurveAffine, Group, GroupEncoding};

pub use encoding::{
    POINT_LENGTH, SCALAR_LENGTH, decode_point, decode_scalar, digest_scalar, encode_affine,
    encode_point, encode_scalar, hash_scalar,
};
pub use table::Table;

/// A point in projective coordinates.
pub type Point<C> = <C as CurveArithmetic>::ProjectivePoint;
/// A point in affine coordinates.
pub type Affine<C> = <C as CurveArithmetic>::AffinePoint;
/// An integer modulo the order of the group.
pub type Scalar<C> = <C as CurveArithmetic>::Scalar;

/// A supported curve: secp256k1 or P-256.
pub trait Curve:
    CurveArithmetic<
        FieldBytesSize = U32,
        AffinePoint: DecompressPoint<Self>,
        ProjectivePoint: GroupEncoding + BatchNormalize<[Point<Self>], Output = Vec<Affine<Self>>>,
    >
{
    /// Names the curve in encodings and hashes.
    const CODE: u8;

    /// Where [`Table::generator`] keeps its table, since a static cannot be generic.
    fn generator_cell() -> &'static OnceLock<Table<Self>>;

    /// [`mul_secret`] with a table. Generic code would be compiled with its caller, for size, and
    /// its look-ups would be a third slower.
    fn mul_fixed(table: &Table<Self>, scalar: &Scalar<Self>) -> Point<Self>;
}

impl Curve for k256::Secp256k1 {
    const CODE: u8 = 0;

    fn generator_cell() -> &'static OnceLock<Table<Self>> {
        static CELL: OnceLock<Table<k256::Secp256k1>> = OnceLock::new();
        &CELL
    }

    #[inline(never)]
    fn mul_fixed(table: &Table<Self>, scalar: &Scalar<Self>) -> Point<Self> {
        table.mul_secret(scalar)
    }
}

impl Curve for p256::NistP256 {
    const CODE: u8 = 1;

    fn generator_cell() -> &'static OnceLock<Table<Self>> {
        static CELL: OnceLock<Table<p256::NistP256>> = OnceLock::new();
        &CELL
    }

    #[inline(never)]
    fn mul_fixed(table: &Table<Self>, scalar: &Scalar<Self>) -> Point<Self> {
        table.mul_secret(scalar)
    }
}

/// A point to be multiplied, with or without a table.
#[derive(Clone, Copy)]
pub enum Base<'a, C: Curve> {
    /// A point that is multiplied often enough to have a table.
    Fixed(&'a Table<C>),
    /// Any other point.
    Variable(Point<C>),
}

impl<C: Curve> Base<'_, C> {
    /// The curve's generator.
    pub fn generator() -> Self {
        Self::Fixed(Table::generator())
    }
}

/// Multiplies `base` by a secret.
#[inline(never)]
pub fn mul_secret<C: Curve>(base: Base<C>, scalar: &Scalar<C>) -> Point<C> {
    match base {
        Base::Fixed(table) => C::mul_fixed(table, scalar),
        Base::Variable(point) => point * scalar,
    }
}

/// The sum of products of public values. Points without a table share their doublings.
#[inline(never)]
pub fn sum_public<C: Curve>(terms: &[(Base<C>, Scalar<C>)]) -> Point<C> {
    let mut sum = Point::<C>::identity();
    let mut variable = Vec::new();
    for (base, scalar) in terms {
        match base {
            Base::Fixed(table) => table.add_public(&mut sum, scalar),
            Base::Variable(point) => variable.push((*point, *scalar)),
        }
    }
    if !variable.is_empty() {
        sum += Point::<C>::lincomb_vartime(variable.as_slice());
    }
    sum
}

/// Converts a point, at the cost of one inversion.
#[inline(never)]
pub fn to_affine<C: Curve>(point: &Point<C>) -> Affine<C> {
    (*point).into()
}

/// Converts several points, at the cost of one inversion in all.
#[inline(never)]
pub fn to_affine_all<C: Curve>(points: &[Point<C>]) -> Vec<Affine<C>> {
    Point::<C>::batch_normalize(points)
}

/// [`to_affine_all`] for points that were computed from public values alone.
#[inline(never)]
pub fn to_affine_public<C: Curve>(points: &[Point<C>]) -> Vec<Affine<C>> {
    Point::<C>::batch_normalize_vartime(points)
}

/// ECDSA's r: the x-coordinate modulo the order. It is zero for the identity.
#[inline(never)]
pub fn x_scalar<C: Curve>(point: &Affine<C>) -> Scalar<C> {
    digest_scalar::<C>(&point.x().into())
}

/// Whether a public point is not the identity and has `r` as its [`x_scalar`].
///
/// The curve crates hide projective coordinates, so this takes one variable-time inversion.
#[inline(never)]
pub fn has_x<C: Curve>(point: &Point<C>, r: &Scalar<C>) -> bool {
    let affine = to_affine_public::<C>(&[*point]);
    affine.iter().all(|point| !bool::from(point.is_identity()) && x_scalar::<C>(point) == *r)
}

/// The inverse of a secret, or zero for zero.
#[inline(never)]
pub fn invert_secret<C: Curve>(scalar: &Scalar<C>) -> Scalar<C> {
    Invert::invert(scalar).unwrap_or(Scalar::<C>::ZERO)
}

/// The inverse of a public value, or zero for zero.
#[inline(never)]
pub fn invert_public<C: Curve>(scalar: &Scalar<C>) -> Scalar<C> {
    scalar.invert_vartime().unwrap_or(Scalar::<C>::ZERO)
}
