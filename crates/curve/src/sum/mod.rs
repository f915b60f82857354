//! Multi-scalar products in G1, and single products in G2.
//!
//! Each scalar becomes two halves of 128 bits, and each half a row of odd signed digits. A digit
//! picks a point from its base's table for the column of its bit position. The columns shrink by
//! batched affine additions, and one chain of doublings joins them.

mod base;
mod columns;
mod digits;
mod g2;
mod multiples;
mod table;

use blstrs::{G1Projective, Scalar};
use ff::Field;
use group::Group;
use zeroize::Zeroizing;

pub use self::base::{Base, FixedBase};
use self::columns::POSITIONS;
use self::digits::{OddHalves, ShortHalves};
pub use self::g2::{g2_times, generator_g2_times};
use self::table::Table;
use crate::fp::wipe;

/// Longer products are cut into parts of this many terms, which bounds scratch memory near 3 MB.
const PART: usize = 256;

/// The width of a table that serves one product with a full-length scalar.
const PASSING_WIDTH: usize = 4;

type Term<'a> = (Base<'a>, Scalar);

/// The sum of each base times its scalar, in time that depends on neither scalars nor points.
///
/// Use it for a single secret product too: blst's own takes a slower path when the scalar is zero.
pub fn sum_secret<'a>(terms: impl IntoIterator<Item = (Base<'a>, Scalar)>) -> G1Projective {
    in_parts(&mut terms.into_iter(), secret_part)
}

/// The same sum for public inputs only, in variable time. Short scalars, positive or negative,
/// cost less.
pub fn sum_public<'a>(terms: impl IntoIterator<Item = (Base<'a>, Scalar)>) -> G1Projective {
    in_parts(&mut terms.into_iter().filter(|(_, scalar)| !scalar.is_zero_vartime()), public_part)
}

fn in_parts<'a>(
    terms: &mut dyn Iterator<Item = Term<'a>>,
    sum_part: fn(&[Term]) -> G1Projective,
) -> G1Projective {
    // Never grown, so that no copy of a scalar is left behind.
    let mut part = Vec::with_capacity(PART);
    let mut sum = G1Projective::identity();
    loop {
        part.extend((&mut *terms).take(PART));
        FixedBase::count_uses(
            &part.iter().filter_map(|(base, _)| base.fixed()).collect::<Vec<_>>(),
        );
        sum += sum_part(&part);
        wipe(&mut part, (G1Projective::identity().into(), Scalar::ZERO));
        if part.len() < PART {
            return sum;
        }
        part.clear();
    }
}

/// Runs `work` with a table for each term: the kept one, or a passing one of `width(term's index)`.
fn with_tables<T>(
    terms: &[Term],
    width: impl Fn(usize) -> usize,
    work: impl FnOnce(&[&Table]) -> T,
) -> T {
    let kept: Vec<_> = terms.iter().map(|(base, _)| base.kept_table()).collect();
    let mut requests = Vec::with_capacity(terms.len());
    let missing = (0..terms.len()).filter(|&index| kept[index].is_none());
    requests.extend(missing.map(|index| (terms[index].0.point(), width(index))));
    let built = Zeroizing::new(Table::build_all(&requests));
    wipe(&mut requests, (G1Projective::identity(), 0));
    let mut passing = built.iter();
    work(&kept.into_iter().filter_map(|kept| kept.or_else(|| passing.next())).collect::<Vec<_>>())
}

fn secret_part(terms: &[Term]) -> G1Projective {
    let halves: Vec<_> = terms.iter().map(|(_, scalar)| OddHalves::new(scalar)).collect();
    let halves = Zeroizing::new(halves);
    let column = |tables: &[&Table], position| {
        let has_digit = |table: &Table| OddHalves::has_digit(position, table.width());
        let mut points = Vec::with_capacity(2 * tables.iter().filter(|t| has_digit(t)).count());
        for (table, halves) in tables.iter().zip(&*halves).filter(|(table, _)| has_digit(table)) {
            for half in 0..2 {
                points.push(table.select(half, halves.digit(half, position, table.width())));
            }
        }
        points
    };
    let columns = |tables: &[&Table]| (0..POSITIONS).map(|at| column(tables, at)).collect();
    columns::total::<_, true>(with_tables(terms, |_| PASSING_WIDTH, columns))
}

fn public_part(terms: &[Term]) -> G1Projective {
    let halves: Vec<_> = terms.iter().map(|(_, scalar)| ShortHalves::new(scalar)).collect();
    let width = |index: usize| match halves[index].bits() {
        0..=24 => 1,
        25..=80 => 2,
        81..=200 => 3,
        _ => PASSING_WIDTH,
    };
    let columns = |tables: &[&Table]| {
        let mut columns = vec![Vec::new(); POSITIONS];
        for (table, halves) in tables.iter().zip(&halves) {
            for half in 0..2 {
                for (position, digit) in halves.digits(half, table.width()) {
                    columns[position].push(table.get(half, digit));
                }
            }
        }
        columns
    };
    columns::total::<_, false>(with_tables(terms, width, columns))
}
