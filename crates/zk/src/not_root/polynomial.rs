use std::sync::OnceLock;

use quorate_curve::{Field, SCALAR_BYTES, Scalar, decode_scalar};
use quorate_wire::{Digest, Malformed, Transcript};

/// The most that a polynomial may have.
pub const MAX_COEFFICIENTS: usize = 1 << 18;

const TOO_LONG: Malformed = Malformed("a polynomial with too many coefficients");

/// `X` times `X - h` for each listed `h`. The root 0 gives an empty list a degree too.
#[derive(Clone, Debug)]
pub struct Polynomial {
    /// Lowest first.
    coefficients: Vec<Scalar>,
    digest: OnceLock<Digest>,
}

impl Default for Polynomial {
    fn default() -> Self {
        Self::new(vec![Scalar::ZERO, Scalar::ONE])
    }
}

impl Polynomial {
    fn new(coefficients: Vec<Scalar>) -> Self {
        Self { coefficients, digest: OnceLock::new() }
    }

    /// Reads the coefficients, lowest first.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Malformed> {
        let (chunks, []) = bytes.as_chunks::<SCALAR_BYTES>() else {
            return Err(Malformed("a polynomial that ends within a coefficient"));
        };
        if chunks.len() > MAX_COEFFICIENTS {
            return Err(TOO_LONG);
        }
        let coefficients = chunks.iter().map(decode_scalar).collect::<Result<Vec<_>, _>>()?;
        match coefficients[..] {
            [lowest, .., highest] if (lowest, highest) == (Scalar::ZERO, Scalar::ONE) => {
                Ok(Self::new(coefficients))
            }
            _ => Err(Malformed("a polynomial that is not monic, or lacks the root 0")),
        }
    }

    /// The coefficients, lowest first.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.coefficients.iter().flat_map(Scalar::to_bytes_be).collect()
    }

    /// Of its bytes.
    pub fn digest(&self) -> &Digest {
        self.digest
            .get_or_init(|| Transcript::new("revocation/list").field(self.to_bytes()).digest())
    }

    /// One more than the number of listed values.
    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// Lists `root`, unless it is listed already, so that a list depends on its set of values alone.
    pub fn with_root(&self, root: &Scalar) -> Result<Self, Malformed> {
        let value = self.coefficients.iter().rfold(Scalar::ZERO, |sum, term| sum * root + term);
        if value == Scalar::ZERO {
            return Ok(self.clone());
        }

        if self.coefficients.len() == MAX_COEFFICIENTS {
            return Err(TOO_LONG);
        }
        let mut product = [&[Scalar::ZERO], &self.coefficients[..]].concat();
        for (term, coefficient) in product.iter_mut().zip(&self.coefficients) {
            *term -= coefficient * root;
        }
        Ok(Self::new(product))
    }

    /// The quotient by `X - root`, or `None` if that is not listed.
    pub fn without_root(&self, root: &Scalar) -> Option<Self> {
        let mut quotient = self.coefficients.clone();
        for index in (0..self.degree()).rev() {
            let carry = quotient[index + 1] * root;
            quotient[index] += carry;
        }
        // The first is the remainder, and the second keeps the root 0.
        (quotient[..2] == [Scalar::ZERO; 2]).then(|| Self::new(quotient.split_off(1)))
    }

    pub(super) fn coefficients(&self) -> &[Scalar] {
        &self.coefficients
    }

    /// `d`: how often a proof squares the committed value.
    pub(super) fn squarings(&self) -> usize {
        self.degree().ilog2() as usize
    }
}
