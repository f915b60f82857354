//! Products in G2, in constant time.
//!
//! Multiplying a point by `|z|` costs two field products (Galbraith, Lin and Scott), so a scalar
//! becomes four quarters of 64 bits, which share their doublings.

use std::iter::successors;
use std::sync::LazyLock;

use blstrs::{G2Projective, Scalar};
use group::Group;

use super::columns;
use super::digits::{Digit, quarters};
use super::multiples::{count, odd_multiples};
use crate::affine::Affine;
use crate::fp::{Coordinate, Fp, Fp2, wipe};
use crate::mask::Mask;

const QUARTER_BITS: usize = 64;
const WIDTH: usize = 4;
const WINDOWS: usize = QUARTER_BITS / WIDTH;

type Point = Affine<Fp2>;
/// An odd multiple, times each power of `|z|` from 0 to 3.
type Entry = [Point; 4];

/// A point of the prime-order subgroup times a scalar, in time that depends on neither.
pub fn g2_times(point: &G2Projective, scalar: &Scalar) -> G2Projective {
    let mut table = tables(&[(*point, WIDTH)]);
    let product = product(scalar, |window| (&table, window * WIDTH));
    wipe(&mut table, Entry::default());
    product
}

/// The generator times a scalar, in constant time. A table for each window, 106 kB in all and built
/// on first use, replaces the doublings.
pub fn generator_g2_times(scalar: &Scalar) -> G2Projective {
    static TABLES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let next = |base: &G2Projective| Some((0..WIDTH).fold(*base, |base, _| base.double()));
        let bases = successors(Some(G2Projective::generator()), next).take(WINDOWS);
        tables(&bases.map(|base| (base, WIDTH)).collect::<Vec<_>>())
    });
    product(scalar, |window| (&TABLES[window * count(WIDTH)..][..count(WIDTH)], 0))
}

/// Times `|z|`, the conjugates of a point's coordinates take these factors: `(1 + i)^((1 - p) / 3)`,
/// and `(1 + i)^((1 - p) / 2)` negated because `z` is negative.
fn factors() -> [Fp2; 2] {
    let x = Fp::from_words([
        0x890d_c9e4_8675_45c3,
        0x2af3_2253_3285_a5d5,
        0x5088_0866_309b_7e2c,
        0xa20d_1b8c_7e88_1024,
        0x14e4_f04f_e2db_9068,
        0x14e5_6d3f_1564_853a,
    ]);
    let y = Fp::from_words([
        0x7bcf_a7a2_5aa3_0fda,
        0xdc17_dec1_2a92_7e7c,
        0x2f08_8dd8_6b4e_bef1,
        0xd1ca_2087_da74_d4a7,
        0x2da2_5966_96ce_bc1d,
        0x0e2b_7eed_bbfd_87d2,
    ]);
    [Fp2(Fp::ZERO, x), Fp2(y, -y)]
}

fn tables(requests: &[(G2Projective, usize)]) -> Vec<Entry> {
    let [x_factor, y_factor] = factors();
    let times_z = |Affine { x, y }: &Point| Affine {
        x: x.conjugate() * x_factor,
        y: y.conjugate() * y_factor,
    };
    let entry = |multiple: &Point| {
        let mut entry = [*multiple; 4];
        for power in 1..4 {
            entry[power] = times_z(&entry[power - 1]);
        }
        entry
    };
    let mut multiples = odd_multiples(requests);
    let entries = multiples.iter().map(entry).collect();
    wipe(&mut multiples, Point::default());
    entries
}

/// `source` gives the table for each window, and how often its points are still to be doubled.
fn product<'a>(scalar: &Scalar, source: impl Fn(usize) -> (&'a [Entry], usize)) -> G2Projective {
    let quarters = quarters(scalar);
    // Never grown, so that no copy of a point is left behind.
    let column = |position| {
        let windows = (0..WINDOWS).filter(|&window| source(window).1 == position).count();
        Vec::with_capacity(4 * (windows + usize::from(position == 0)))
    };
    let mut columns: Vec<_> = (0..QUARTER_BITS).map(column).collect();
    for (power, quarter) in quarters.iter().enumerate() {
        for window in 0..WINDOWS {
            let digit = Digit::of_odd((quarter >> 1).into(), QUARTER_BITS, window * WIDTH, WIDTH);
            let (table, position) = source(window);
            columns[position].push(select(table, power, digit));
        }
        // The digits make an even quarter one too large. An odd one selects no entry.
        let excess = Digit { index: (quarter & 1) as usize, negative: 1 };
        columns[0].push(select(&source(0).0[..1], power, excess));
    }
    columns::total::<_, true>(columns)
}

/// Reads every entry, and gives the identity for a digit beyond them.
fn select(table: &[Entry], power: usize, digit: Digit) -> Point {
    let mut point = Point::default();
    for (index, entry) in table.iter().enumerate() {
        let wanted = Mask::if_zero((index ^ digit.index) as u64);
        point.x.replace_if(wanted, &entry[power].x);
        point.y.replace_if(wanted, &entry[power].y);
    }
    point.y.replace_if(Mask::from_bit(digit.negative), &-point.y);
    point
}
