//! The last step of a product: adding up points that each carry a power of two.

use crate::affine::{Affine, Jacobian};
use crate::fp::{Coordinate, wipe};
use crate::projective::Projective;

/// The number of bit positions at which a half of a scalar can have a digit.
pub const POSITIONS: usize = 129;

/// An affine addition costs two thirds of a projective one. From this many, that pays for the
/// inversion which they share.
const SMALLEST_BATCH: usize = 20;

/// The sum of `2^i` times the points of column `i`. With `SECRET`, its steps depend on the lengths
/// of the columns only. Wipes the columns, whose points would give away the digits.
pub fn total<G: Jacobian, const SECRET: bool>(mut columns: Vec<Vec<Affine<G::Field>>>) -> G {
    while columns.iter().map(|column| column.len() / 2).sum::<usize>() >= SMALLEST_BATCH {
        halve::<_, SECRET>(&mut columns);
    }
    let mut sum = Projective::IDENTITY;
    for column in columns.iter_mut().rev().skip_while(|column| column.is_empty()) {
        sum.double();
        for point in &*column {
            sum.add_affine(point);
        }
        wipe(column, Affine::default());
    }
    sum.to_jacobian()
}

/// Adds the back half of each column to its front half.
fn halve<F: Coordinate, const SECRET: bool>(columns: &mut [Vec<Affine<F>>]) {
    let mut inverses = Vec::with_capacity(columns.iter().map(|column| column.len() / 2).sum());
    for column in &*columns {
        let (front, back) = column.split_at(column.len().div_ceil(2));
        inverses.extend(front.iter().zip(back).map(|(p, q)| p.slope_denominator(q)));
    }
    F::invert_all(&mut inverses);
    let mut unused = inverses.iter();
    for column in columns {
        let kept = column.len().div_ceil(2);
        let (front, back) = column.split_at_mut(kept);
        for ((p, q), inverse) in front.iter_mut().zip(&*back).zip(&mut unused) {
            p.add::<SECRET>(q, inverse);
        }
        wipe(back, Affine::default());
        column.truncate(kept);
    }
    wipe(&mut inverses, F::ZERO);
}
