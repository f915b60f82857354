//! Bit strings: masks, the 128 by 128 transpose, and the linear hash of the extension's check.

use std::array;

use rand_core::CryptoRng;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use crate::{Key, OTS};

/// The number of 128-bit pieces that hold one bit for each OT.
pub const PIECES: usize = OTS / 128;
/// One bit for each OT, and then 128 that only mask the check.
pub type Column = [u128; PIECES + 1];
/// The length of an encoded [`Column`].
pub const COLUMN_BYTES: usize = size_of::<Column>();

/// Room for the 96 bytes of a [`Column`]. BLAKE3 fills whole blocks of 64 faster.
pub type Stream = [u8; 128];

pub fn random_bytes<const N: usize>(rng: &mut impl CryptoRng) -> Zeroizing<[u8; N]> {
    let mut bytes = Zeroizing::new([0; N]);
    rng.fill_bytes(&mut *bytes);
    bytes
}

/// A secret bit at a public position, hidden from the optimiser.
pub fn bit(bits: u128, position: usize) -> Choice {
    Choice::from((bits >> position) as u8 & 1)
}

/// `value` if `choice` is set, and otherwise zero.
pub fn masked(value: u128, choice: Choice) -> u128 {
    u128::conditional_select(&0, &value, choice)
}

pub fn xor<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Key {
    keys.into_iter().fold([0; 32], |sum, key| array::from_fn(|n| sum[n] ^ key[n]))
}

pub fn xor_columns(left: &Column, right: &Column) -> Column {
    array::from_fn(|n| left[n] ^ right[n])
}

/// The first `N` pieces of 128 bits.
pub fn pieces<const N: usize>(bytes: &[u8]) -> [u128; N] {
    let (pieces, _) = bytes.as_chunks();
    array::from_fn(|n| u128::from_le_bytes(pieces[n]))
}

/// Turns 128 columns into one row for each OT. Bit `m` of row `j` is bit `j` of column `m`.
pub fn transpose(columns: &[Column]) -> Zeroizing<Box<[u128]>> {
    let mut rows = Zeroizing::new(Box::<[u128]>::from(vec![0; OTS]));
    for (piece, square) in rows.as_chunks_mut::<128>().0.iter_mut().enumerate() {
        for (row, column) in square.iter_mut().zip(columns) {
            *row = column[piece];
        }
        swap_corners::<64>(square);
        swap_corners::<32>(square);
        swap_corners::<16>(square);
        swap_corners::<8>(square);
        swap_corners::<4>(square);
        swap_corners::<2>(square);
        swap_corners::<1>(square);
    }
    rows
}

/// One stage of Eklundh's transpose: in each tile of side `2 * SIDE`, swaps the two quarters that
/// lie off the diagonal.
fn swap_corners<const SIDE: usize>(square: &mut [u128; 128]) {
    let low_halves = const { u128::MAX / ((1 << SIDE) + 1) };
    for tiles in square.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = tiles.split_at_mut(SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = ((*upper >> SIDE) ^ *lower) & low_halves;
            *lower ^= difference;
            *upper ^= difference << SIDE;
        }
    }
}

/// The hash `fold(z) = chi_0*z_0 + ... + chi_4*z_4 + z_5` over GF(2^128). The modulus is
/// `T^128 + T^7 + T^2 + T + 1` and bit `n` is the coefficient of `T^n`, which is not GCM's order.
///
/// WebAssembly has no carry-less product. So each secret piece is multiplied by all 16 polynomials
/// of degree below 4, and the digits of `chi`, which are public, pick from that table.
pub struct Fold {
    /// The 4-bit digits of each `chi`, highest first.
    digits: [[u8; PIECES]; 32],
    multiples: Zeroizing<[[u128; 16]; PIECES]>,
}

impl Fold {
    pub fn new(chi: &[u128; PIECES]) -> Self {
        let digits = array::from_fn(|n| chi.map(|chi| (chi >> (124 - 4 * n)) as u8 & 15));
        Self { digits, multiples: Zeroizing::new([[0; 16]; PIECES]) }
    }

    pub fn apply(&mut self, column: &Column) -> u128 {
        for (table, &piece) in self.multiples.iter_mut().zip(column) {
            table[1] = piece;
            for half in 1..8 {
                table[2 * half] = times_power::<1>(table[half]);
                table[2 * half + 1] = table[2 * half] ^ piece;
            }
        }
        let sum = self.digits.iter().fold(0, |sum, digits| {
            let terms = self.multiples.iter().zip(digits);
            terms.fold(times_power::<4>(sum), |sum, (table, &digit)| {
                sum ^ table[usize::from(digit & 15)]
            })
        });
        sum ^ column[PIECES]
    }
}

/// `value * T^N`, for small `N`.
fn times_power<const N: usize>(value: u128) -> u128 {
    let overflow = (value >> (128 - N)) as u64;
    (value << N) ^ u128::from(overflow ^ (overflow << 1) ^ (overflow << 2) ^ (overflow << 7))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn piece() -> impl Strategy<Value = u128> {
        prop_oneof![Just(0), Just(1), Just(1 << 127), Just(u128::MAX), any::<u128>()]
    }

    fn product(left: u128, right: u128) -> u128 {
        (0..128).rev().fold(0, |sum: u128, n| {
            (sum << 1) ^ ((sum >> 127) * 0x87) ^ (((right >> n) & 1) * left)
        })
    }

    proptest! {
        #![proptest_config(quorate_testing::seeded(64))]

        #[test]
        fn fold_agrees_with_bitwise_products(
            chi in prop::array::uniform5(piece()),
            columns in prop::array::uniform4(prop::array::uniform6(piece())),
        ) {
            let mut fold = Fold::new(&chi);
            for column in columns {
                let expected = (0..PIECES).fold(column[5], |sum, n| sum ^ product(chi[n], column[n]));
                prop_assert_eq!(fold.apply(&column), expected);
            }
        }

        #[test]
        fn transpose_moves_every_bit(columns in prop::collection::vec(any::<Column>(), 128)) {
            for (j, row) in transpose(&columns).iter().enumerate() {
                for (m, column) in columns.iter().enumerate() {
                    prop_assert_eq!((row >> m) & 1, (column[j / 128] >> (j % 128)) & 1);
                }
            }
        }
    }
}
