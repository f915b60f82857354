use quorate_curve::{Field, SCALAR_BYTES, Scalar, decode_scalar};
use quorate_wire::{Digest, Malformed, Transcript, typescript};

use super::product;

/// The most that a polynomial may have.
#[typescript(MAX_LIST_SCALARS)]
pub const MAX_COEFFICIENTS: usize = 1 << 18;

const TOO_LONG: Malformed = Malformed("a polynomial with too many coefficients");

/// `X` times `X - h` for each listed `h`. The root 0 gives an empty list a degree too.
#[derive(Clone, Debug)]
pub struct Polynomial {
    /// Lowest first.
    coefficients: Vec<Scalar>,
    digest: Digest,
}

impl Default for Polynomial {
    fn default() -> Self {
        Self::new(vec![Scalar::ZERO, Scalar::ONE])
    }
}

impl Polynomial {
    fn new(coefficients: Vec<Scalar>) -> Self {
        Self { digest: digest_of(&encode(&coefficients)), coefficients }
    }

    /// The list of these values, in any order and with any repeats.
    pub fn from_roots(mut roots: Vec<Scalar>) -> Result<Self, Malformed> {
        roots.push(Scalar::ZERO);
        roots.sort_by_cached_key(Scalar::to_bytes_be);
        roots.dedup();
        if roots.len() >= MAX_COEFFICIENTS {
            return Err(TOO_LONG);
        }
        Ok(Self::new(product::of_roots(&roots)))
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
                Ok(Self { coefficients, digest: digest_of(bytes) })
            }
            _ => Err(Malformed("a polynomial that is not monic, or lacks the root 0")),
        }
    }

    /// The coefficients, lowest first.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(&self.coefficients)
    }

    /// Of its bytes.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// One more than the number of listed values.
    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// Whether `value` is listed. Its time does not depend on that.
    pub fn has_root(&self, value: &Scalar) -> bool {
        self.coefficients
            .iter()
            .rfold(Scalar::ZERO, |sum, term| sum * value + term)
            .is_zero()
            .into()
    }

    /// Lists `root`, unless it is listed already, so that a list depends on its set of values alone.
    pub fn with_root(&self, root: &Scalar) -> Result<Self, Malformed> {
        if self.has_root(root) {
            Ok(self.clone())
        } else if self.coefficients.len() == MAX_COEFFICIENTS {
            Err(TOO_LONG)
        } else {
            Ok(Self::new(product::times_factor(&self.coefficients, root)))
        }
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

fn encode(coefficients: &[Scalar]) -> Vec<u8> {
    coefficients.iter().flat_map(Scalar::to_bytes_be).collect()
}

fn digest_of(bytes: &[u8]) -> Digest {
    Transcript::new("revocation/list").field(bytes).digest()
}
