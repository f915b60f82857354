//! The odd multiples of points, by Meloni's addition of two points that have the same Z.

use crate::affine::{Affine, Jacobian};
use crate::fp::{Coordinate, wipe};

/// For each point and width in turn, its odd multiples below `2^width`. Constant time.
///
/// The additions are not complete, and need not be: in a group of large prime order no small odd
/// multiple is twice the point or its negative. The identity keeps `Z = 0` and so stays itself.
pub fn odd_multiples<G: Jacobian>(requests: &[(G, usize)]) -> Vec<Affine<G::Field>> {
    let total = requests.iter().map(|(_, width)| count(*width)).sum();
    let mut multiples = Vec::with_capacity(total);
    // The Z of each multiple over that of the one before, and the Z of each point's last multiple.
    let mut ratios = Vec::with_capacity(total);
    let mut inverses = Vec::with_capacity(requests.len());
    for (point, width) in requests {
        let [x, y, z] = point.coordinates();
        let (mut multiple, mut twice) = with_double(&Affine { x, y });
        let mut z = z * y.double();
        multiples.push(multiple);
        ratios.push(z);
        for _ in 1..count(*width) {
            let ratio = add(&mut multiple, &mut twice);
            z = z * ratio;
            multiples.push(multiple);
            ratios.push(ratio);
        }
        inverses.push(z);
    }
    G::Field::invert_all(&mut inverses);
    let mut backwards = multiples.iter_mut().zip(&ratios).rev();
    for ((_, width), inverse) in requests.iter().zip(&mut inverses).rev() {
        for (multiple, ratio) in backwards.by_ref().take(count(*width)) {
            *multiple = multiple.scaled(inverse);
            *inverse = *inverse * *ratio;
        }
    }
    wipe(&mut ratios, G::Field::ZERO);
    wipe(&mut inverses, G::Field::ZERO);
    multiples
}

/// How many odd numbers lie below `2^width`.
pub const fn count(width: usize) -> usize {
    1 << (width - 1)
}

/// The X and Y of a point and of its double, both for `2Y` times its Z.
fn with_double<F: Coordinate>(Affine { x, y }: &Affine<F>) -> (Affine<F>, Affine<F>) {
    let (slope, twice_square) = (x.square().triple(), y.square().double());
    let point = Affine { x: *x * twice_square.double(), y: twice_square.square().double() };
    let x = slope.square() - point.x.double();
    (point, Affine { x, y: slope * (point.x - x) - point.y })
}

/// Adds `step` to `sum` and gives both a new Z. Returns that over the old one.
fn add<F: Coordinate>(sum: &mut Affine<F>, step: &mut Affine<F>) -> F {
    let (run, rise) = (sum.x - step.x, sum.y - step.y);
    let square = run.square();
    let sum_x = sum.x * square;
    step.x = step.x * square;
    step.y = step.y * (sum_x - step.x);
    sum.x = rise.square() - sum_x - step.x;
    sum.y = rise * (step.x - sum.x) - step.y;
    run
}
