//! The last step of a product: adding up points that each carry a power of two.

use blstrs::{G1Affine, G1Projective};
use group::Group;

use crate::affine::Affine;
use crate::fp::{Fp, wipe};

/// The number of bit positions at which a half of a scalar can have a digit.
pub const POSITIONS: usize = 129;

/// An affine addition costs about half of a projective one. From this many, that pays for the
/// inversion which they share.
const SMALLEST_BATCH: usize = 32;

/// The sum of `2^i` times the points of column `i`. With `SECRET`, its steps depend on the lengths
/// of the columns only. Wipes the columns, whose points would give away the digits.
pub fn total<const SECRET: bool>(mut columns: Vec<Vec<Affine>>) -> G1Projective {
    while columns.iter().map(|column| column.len() / 2).sum::<usize>() >= SMALLEST_BATCH {
        halve::<SECRET>(&mut columns);
    }
    let mut sum = G1Projective::identity();
    for column in columns.iter_mut().rev().skip_while(|column| column.is_empty()) {
        sum = sum.double();
        for point in &*column {
            // blst's addition is complete: it selects among doubling, identity and the usual case.
            sum += G1Affine::from(point);
        }
        wipe(column, Affine::default());
    }
    sum
}

/// Adds the back half of each column to its front half.
fn halve<const SECRET: bool>(columns: &mut [Vec<Affine>]) {
    let mut inverses = Vec::with_capacity(columns.iter().map(|column| column.len() / 2).sum());
    for column in &*columns {
        let (front, back) = column.split_at(column.len().div_ceil(2));
        inverses.extend(front.iter().zip(back).map(|(p, q)| p.slope_denominator(q)));
    }
    Fp::invert_all(&mut inverses);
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
    wipe(&mut inverses, Fp::ZERO);
}
