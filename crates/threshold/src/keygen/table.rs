use std::iter::successors;

use quorate_curve::{G2Projective, Group, Scalar};

const SCALAR_BITS: usize = 255;

/// Multiples of the generator of G2, for public scalars only: the time depends on the scalar.
///
/// A member of the largest committee multiplies the generator about 1,000 times to check the
/// others' proofs. With the table, each product takes one addition per window of the scalar.
pub(super) struct GeneratorTable {
    width: usize,
    /// Entry d of row r is d * 2^(r * width) times the generator.
    rows: Vec<Vec<G2Projective>>,
}

impl GeneratorTable {
    /// The table that takes the fewest additions to build and then use `products` times.
    pub(super) fn sized_for(products: usize) -> Self {
        let additions = |&width: &usize| SCALAR_BITS.div_ceil(width) * ((1 << width) + products);
        let width = (1..=8).min_by_key(additions).expect("the range is not empty");
        let mut base = G2Projective::generator();
        let rows = (0..SCALAR_BITS.div_ceil(width)).map(|_| {
            let multiples = successors(Some(G2Projective::identity()), |last| Some(last + base));
            let row: Vec<_> = multiples.take(1 << width).collect();
            base = row[row.len() / 2].double();
            row
        });
        Self { width, rows: rows.collect() }
    }

    pub(super) fn times(&self, scalar: &Scalar) -> G2Projective {
        let bytes = scalar.to_bytes_le();
        let byte = |index: usize| usize::from(bytes.get(index).copied().unwrap_or(0));
        let entries = self.rows.iter().zip((0..).step_by(self.width)).map(|(row, bit)| {
            let window = (byte(bit / 8) | byte(bit / 8 + 1) << 8) >> (bit % 8);
            row[window % row.len()]
        });
        entries.sum()
    }
}

#[cfg(test)]
mod tests {
    use quorate_curve::{Field, random_scalar};

    use super::*;

    #[test]
    fn tables_of_every_useful_width_agree_with_plain_multiplication() {
        let rng = &mut quorate_testing::rng(1);
        let tables = [32, 64, 256, 448, 992].map(GeneratorTable::sized_for);
        assert_eq!(tables.each_ref().map(|table| table.width), [4, 5, 6, 7, 8]);
        let random = (0..20).map(|_| random_scalar(rng));
        for scalar in random.chain([Scalar::ZERO, Scalar::ONE, -Scalar::ONE]) {
            let product = G2Projective::generator() * scalar;
            assert!(tables.iter().all(|table| table.times(&scalar) == product));
        }
    }
}
