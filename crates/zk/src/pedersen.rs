//! Pedersen commitments in G1: `value * G + blinding * H`.

use std::ops::Sub;
use std::sync::LazyLock;

use quorate_curve::{FixedBase, G1Projective, Scalar, map_to_g1, random_scalar, sum_secret};
use quorate_wire::Transcript;
use rand_core::CryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop};

/// A hashed point, so that nobody knows a relation between any two.
pub(crate) fn generator(family: &str, index: usize) -> FixedBase {
    FixedBase::new(
        map_to_g1(&Transcript::new("zk/generator").field(family).number(index).output()).into(),
    )
}

/// `G`.
pub fn value_base() -> &'static FixedBase {
    static BASE: LazyLock<FixedBase> = LazyLock::new(|| generator("value", 0));
    &BASE
}

/// `H`.
pub fn blinding_base() -> &'static FixedBase {
    static BASE: LazyLock<FixedBase> = LazyLock::new(|| generator("blinding", 0));
    &BASE
}

/// What a commitment hides.
#[derive(Clone, Zeroize, ZeroizeOnDrop)]
pub struct Opening {
    /// The committed value.
    pub value: Scalar,
    /// The randomness that hides it.
    pub blinding: Scalar,
}

impl Opening {
    /// Draws a fresh blinding for `value`.
    pub fn new(value: Scalar, rng: &mut impl CryptoRng) -> Self {
        Self { value, blinding: random_scalar(rng) }
    }

    /// The commitment, in constant time.
    pub fn commit(&self) -> G1Projective {
        sum_secret([(value_base().into(), self.value), (blinding_base().into(), self.blinding)])
    }
}

/// The opening of the difference of two commitments.
impl Sub for Opening {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, blinding: self.blinding - other.blinding }
    }
}
