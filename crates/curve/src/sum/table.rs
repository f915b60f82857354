//! Tables of odd multiples.

use blstrs::G1Projective;
use zeroize::Zeroize;

use super::digits::Digit;
use super::multiples::{count, odd_multiples};
use crate::affine::Affine;
use crate::fp::{Coordinate, Fp, wipe};
use crate::mask::Mask;
use crate::subgroup::beta;

/// A multiple of the base, with the x of `mu` times it for the high half of a scalar.
#[derive(Clone, Copy, Default)]
struct Entry {
    x: [Fp; 2],
    y: Fp,
}

/// The odd multiples of a point below `2^width`.
pub struct Table(Vec<Entry>);

impl Table {
    /// One table for each point and width, all with one inversion. Constant time.
    pub fn build_all(requests: &[(G1Projective, usize)]) -> Vec<Self> {
        let beta = beta();
        let mut multiples = odd_multiples(requests);
        let mut entries = multiples.iter().map(|&Affine { x, y }| Entry { x: [x, x * beta], y });
        let table = |(_, width): &(_, usize)| {
            let mut table = Vec::with_capacity(count(*width));
            table.extend(entries.by_ref().take(count(*width)));
            Self(table)
        };
        let tables = requests.iter().map(table).collect();
        wipe(&mut multiples, Affine::default());
        tables
    }

    pub fn width(&self) -> usize {
        self.0.len().ilog2() as usize + 1
    }

    /// The base times a secret digit, and times `mu` if `half` is 1. Reads every entry.
    pub fn select(&self, half: usize, digit: Digit) -> Affine {
        let mut point = Affine::<Fp>::default();
        for (index, entry) in self.0.iter().enumerate() {
            let wanted = Mask::if_zero((index ^ digit.index) as u64);
            point.x.replace_if(wanted, &entry.x[half]);
            point.y.replace_if(wanted, &entry.y);
        }
        point.y.replace_if(Mask::from_bit(digit.negative ^ half as u64), &-point.y);
        point
    }

    /// The same for a public digit.
    pub fn get(&self, half: usize, digit: Digit) -> Affine {
        let Entry { x, y } = &self.0[digit.index];
        Affine { x: x[half], y: if digit.negative == half as u64 { *y } else { -*y } }
    }
}

impl Zeroize for Table {
    fn zeroize(&mut self) {
        wipe(&mut self.0, Entry::default());
    }
}
