//! Pre-signatures, in their short and self-contained encodings, and the paper's Adapt.

use quorate_wire::{Malformed, Reader};
use zeroize::Zeroizing;

use crate::arithmetic::{Curve, Scalar, encode_scalar, invert_secret};
use crate::binding::Prover;
use crate::keys::read_scalar;
use crate::{Binding, Error, Signature, Witness, format};

/// The pair (r, ŝ) of AS1 and AS2. In ECDSA-AS it also carries Z and the signer's proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PreSignature<C: Curve> {
    pub(crate) r: Scalar<C>,
    pub(crate) s: Scalar<C>,
    pub(crate) binding: Option<Binding<C>>,
}

impl<C: Curve> PreSignature<C> {
    /// The length of the header, r, ŝ, Z and πZ.
    pub const SELF_CONTAINED_LENGTH: usize = 164;

    /// Reads either form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() != Self::SELF_CONTAINED_LENGTH {
            return Reader::whole(bytes, Self::read_short).or(Err(Error::InvalidPreSignature));
        }
        let read = format::read::<C, _>("pre-signature", bytes, |kind, reader| match kind {
            format::SELF_CONTAINED => Self::read_self_contained(reader),
            _ => Err(format::WRONG_KIND),
        });
        match read {
            Ok((short, binding)) => Ok(Self { binding: Some(binding), ..short }),
            Err(Error::Malformed(..)) => Err(Error::InvalidPreSignature),
            Err(other) => Err(other),
        }
    }

    /// The encoding of whichever form this is.
    pub fn to_bytes(&self) -> Vec<u8> {
        let pair = [self.r, self.s].map(|scalar| encode_scalar::<C>(&scalar));
        let Some(binding) = &self.binding else { return pair.concat() };
        let mut writer = format::start::<C>(format::SELF_CONTAINED);
        binding.write(writer.array(pair.as_flattened())).finish()
    }

    /// The signature (r, ŝ/y), with low s. With a wrong witness it is simply invalid;
    /// [`Lock::adapt`](crate::Lock::adapt) refuses one.
    pub fn adapt(&self, witness: &Witness<C>) -> Signature<C> {
        Signature::new(self.r, *self.divided_by(witness))
    }

    pub(crate) fn divided_by(&self, witness: &Witness<C>) -> Zeroizing<Scalar<C>> {
        let inverse = Zeroizing::new(invert_secret::<C>(&witness.0));
        Zeroizing::new(self.s * *inverse)
    }

    pub(crate) fn read_self_contained(
        reader: &mut Reader,
    ) -> Result<(Self, Binding<C>), Malformed> {
        Ok((Self::read_short(reader)?, Binding::read(reader, Some(Prover::Signer))?))
    }

    fn read_short(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { r: read_scalar::<C>(reader)?, s: read_scalar::<C>(reader)?, binding: None })
    }
}
