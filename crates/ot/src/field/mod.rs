//! The multiplier's arithmetic modulo `q`, which reduces as seldom as the protocol allows: once for
//! each scalar that is sent or hashed, and once for each inner product. All of it is constant time.
//!
//! Numbers are little-endian limbs of 29 bits in wasm32, which has no 128-bit product, and of 58
//! bits natively. A [`Sum`] holds 64 products of two limbs, so those need no carries on the way.

mod limbs;
#[cfg(test)]
mod tests;

use std::array;
use std::sync::LazyLock;

use quorate_curve::{Field, Scalar};
use subtle::{Choice, ConditionallySelectable};
use zeroize::{DefaultIsZeroes, Zeroizing};

use super::width::{BITS, Limb, Signed, Sum};
use limbs::{MASK, carry, pack, shifted, split, subtract, to_scalar, words};

/// A scalar below `q`, as it is sent and hashed.
pub type Encoded = [u8; 32];

const NARROW: usize = 255_usize.div_ceil(BITS);
const WIDE: usize = 406 / BITS;

const Q_WORDS: [u64; 4] =
    [0xffff_ffff_0000_0001, 0x53bd_a402_fffe_5bfe, 0x3339_d808_09a1_d805, 0x73ed_a753_299d_7d48];
const Q: [Limb; NARROW] = shifted(&Q_WORDS, 0);
/// `-1 / q` modulo 2^64.
const Q_FACTOR: u64 = 0xffff_fffe_ffff_ffff;

static ONE: LazyLock<Factor> = LazyLock::new(|| Factor::new(&Scalar::ONE));

/// Whether `bytes` are below `q`.
pub fn is_canonical(bytes: &Encoded) -> bool {
    subtract(&words(bytes), &Q_WORDS).1
}

/// An integer below `q`.
#[derive(Clone, Copy, Default)]
pub struct Residue([Limb; NARROW]);

impl DefaultIsZeroes for Residue {}

impl From<&Encoded> for Residue {
    fn from(bytes: &Encoded) -> Self {
        Self(split(bytes))
    }
}

impl From<&Scalar> for Residue {
    fn from(scalar: &Scalar) -> Self {
        Self::from(&*Zeroizing::new(scalar.to_bytes_le()))
    }
}

impl Residue {
    /// Itself if `choice` is set, and otherwise zero.
    pub fn masked(&self, choice: Choice) -> Self {
        Self(self.0.map(|limb| Limb::conditional_select(&0, &limb, choice)))
    }
}

/// An unreduced integer below 2^406. A pad has 384 bits, which leaves room to subtract another
/// and to add residues.
#[derive(Clone, Copy, Default)]
pub struct Wide([Limb; WIDE]);

impl DefaultIsZeroes for Wide {}

impl From<&[u8; 48]> for Wide {
    #[inline(always)]
    fn from(bytes: &[u8; 48]) -> Self {
        Self(split(bytes))
    }
}

impl Wide {
    pub fn plus(&self, term: &Residue) -> Self {
        self.adjusted(|n| if n < NARROW { term.0[n] as Signed } else { 0 })
    }

    /// Subtracts a pad. Adding `q * 2^145`, of 400 bits, keeps the difference positive.
    pub fn minus(&self, pad: &Self) -> Self {
        const OFFSET: [Limb; WIDE] = shifted(&Q_WORDS, 145);
        self.adjusted(|n| OFFSET[n] as Signed - pad.0[n] as Signed)
    }

    pub fn reduce(&self) -> Encoded {
        let mut sum = Scaled::default();
        sum.add(self);
        sum.reduce()
    }

    #[inline(always)]
    fn adjusted(&self, change: impl Fn(usize) -> Signed) -> Self {
        let mut carry = 0;
        Self(array::from_fn(|n| {
            let sum = self.0[n] as Signed + change(n) + carry;
            carry = sum >> BITS;
            sum as Limb & MASK
        }))
    }
}

/// A scalar `f` prepared for many products. Entry `n` is `f * 2^(BITS * (n + 2)) mod q`, so
/// that a product with a [`Wide`] is a sum of entries times limbs, and is already nearly reduced.
pub struct Factor([Residue; WIDE]);

impl Factor {
    pub fn new(factor: &Scalar) -> Self {
        let radix = Scalar::from(1 << BITS);
        let mut entry = factor * radix;
        Self(array::from_fn(|_| {
            entry *= radix;
            Residue::from(&entry)
        }))
    }

    /// `f*value + term`, reduced.
    pub fn times_plus(&self, value: &Wide, term: &Wide) -> Encoded {
        let mut sum = Scaled::default();
        sum.add_multiples(&self.0, &value.0);
        sum.add(term);
        sum.reduce()
    }
}

/// A sum that is congruent to `R = 2^(2 * BITS)` times the wanted value, in uncarried columns. It takes
/// at most 20 multiples of a residue by a limb, and one number below `R * 2^232`, so it stays below `R * q`.
#[derive(Default)]
struct Scaled([Sum; NARROW + 2]);

impl Scaled {
    #[inline(always)]
    fn add_multiples(&mut self, residues: &[Residue], limbs: &[Limb]) {
        for (residue, &limb) in residues.iter().zip(limbs) {
            add_row(&mut self.0, &residue.0, limb);
        }
    }

    /// The low 232 bits are scaled by moving them up two columns; only the others need products.
    #[inline(always)]
    fn add(&mut self, value: &Wide) {
        const LOW: usize = NARROW - 1;
        for (column, &limb) in self.0[2..].iter_mut().zip(&value.0[..LOW]) {
            *column += Sum::from(limb);
        }
        self.add_multiples(&ONE.0[LOW..], &value.0[LOW..]);
    }

    /// Two steps of Montgomery reduction divide by `R` and leave less than `2q`.
    #[inline(always)]
    fn reduce(mut self) -> Encoded {
        for step in 0..2 {
            let multiple = (self.0[step] as Limb).wrapping_mul(Q_FACTOR as Limb) & MASK;
            add_row(&mut self.0[step..], &Q, multiple);
            self.0[step + 1] += self.0[step] >> BITS;
        }
        carry(&mut self.0[2..]);
        let value = pack(&self.0[2..]);
        let (smaller, borrow) = subtract(&value, &Q_WORDS);
        let in_range = Choice::from(u8::from(borrow));

        let mut bytes = [0; 32];
        for (n, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *word = u64::conditional_select(&smaller[n], &value[n], in_range).to_le_bytes();
        }
        bytes
    }
}

/// The sum of each residue times the first of the corresponding pair. Taking one limb of 64 terms
/// at a time leaves few running sums, which stay in registers.
pub fn inner_product(residues: &[Residue], pairs: &[[Wide; 2]]) -> Zeroizing<Scalar> {
    let mut columns = Zeroizing::new([0; NARROW + WIDE + 1]);
    for (residues, pairs) in residues.chunks(64).zip(pairs.chunks(64)) {
        for n in 0..WIDE {
            let mut sums = [0; NARROW];
            for (residue, [value, _]) in residues.iter().zip(pairs) {
                add_row(&mut sums, &residue.0, value.0[n]);
            }
            for (k, sum) in sums.into_iter().enumerate() {
                columns[n + k] += sum & Sum::from(MASK);
                columns[n + k + 1] += sum >> BITS;
            }
        }
    }
    to_scalar(&mut *columns)
}

/// The sum of the residues whose bit is set.
pub fn subset_sum<'a>(terms: impl Iterator<Item = (&'a Residue, Choice)>) -> Zeroizing<Scalar> {
    let mut columns = Zeroizing::new([0; NARROW]);
    for (term, chosen) in terms {
        add_row(&mut *columns, &term.masked(chosen).0, 1);
    }
    to_scalar(&mut *columns)
}

#[inline(always)]
fn add_row(columns: &mut [Sum], limbs: &[Limb; NARROW], factor: Limb) {
    for (column, &limb) in columns[..NARROW].iter_mut().zip(limbs) {
        *column += Sum::from(limb) * Sum::from(factor);
    }
}
