//! Choices without branches.

use std::hint::black_box;

/// All ones or all zeros. Unlike `subtle::Choice` it costs no call, which a field addition notices.
#[derive(Clone, Copy)]
pub struct Mask(u64);

impl Mask {
    /// All ones for 1 and all zeros for 0, hidden from the optimiser, which might otherwise branch.
    #[inline(always)]
    pub fn from_bit(bit: u64) -> Self {
        Self(black_box(bit).wrapping_neg())
    }

    /// All ones if `word` is zero.
    #[inline(always)]
    pub fn if_zero(word: u64) -> Self {
        Self::from_bit((!word & word.wrapping_sub(1)) >> 63)
    }

    /// Set if both are.
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Set if this one is not.
    #[inline(always)]
    pub fn not(self) -> Self {
        Self(!self.0)
    }

    /// The bits themselves.
    #[cfg(target_arch = "wasm32")]
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0
    }

    /// `value` if the mask is set, and zero if not.
    #[inline(always)]
    pub fn keep(self, value: i128) -> i128 {
        value & i128::from(self.0.cast_signed())
    }

    /// `set` if the mask is set, and `clear` if not.
    #[inline(always)]
    pub fn select<const N: usize>(self, set: &[u64; N], clear: &[u64; N]) -> [u64; N] {
        let mut chosen = *clear;
        for i in 0..N {
            chosen[i] ^= (set[i] ^ clear[i]) & self.0;
        }
        chosen
    }

    /// The mask as something to branch on, for public values only.
    pub fn reveal(self) -> bool {
        self.0 != 0
    }
}
