use quorate_curve::{Base, Field, G1Affine, G1Projective, Scalar, sum_secret};

use crate::{Context, Error, Scheme};

/// A point that is safe to sign. It comes only from plain messages or a verified proof, since a
/// signer who multiplied any point on request would help to forge signatures.
pub struct SigningBase {
    /// `B` or `B'`, left as a sum so that [`times`](Self::times) is a single product.
    terms: Vec<(Base<'static>, Scalar)>,
    /// `Hs`, in BBS+ only.
    nonce_generator: Option<Base<'static>>,
}

impl SigningBase {
    /// The base for messages that the signer sees.
    pub fn plain(context: &Context, messages: &[Scalar]) -> Result<Self, Error> {
        let slots = context.fill_slots(&Scalar::ZERO, messages)?;
        let message_slots = context.scheme().nonce_slots()..slots.len();
        let terms = message_slots.map(|slot| (context.generator(slot), slots[slot]));
        Ok(Self::new(context, terms.chain(context.constant_terms()).collect()))
    }

    /// `r * (B + s * Hs)`, in constant time. BBS ignores `s`.
    pub fn times(&self, r: &Scalar, s: &Scalar) -> G1Projective {
        let terms = self.terms.iter().copied().chain(self.nonce_generator.map(|base| (base, *s)));
        sum_secret(terms.map(|(base, value)| (base, value * r)))
    }

    pub(super) fn proved(context: &Context, commitment: G1Affine) -> Self {
        Self::new(context, vec![(commitment.into(), Scalar::ONE)])
    }

    fn new(context: &Context, terms: Vec<(Base<'static>, Scalar)>) -> Self {
        let nonce_generator = (context.scheme() == Scheme::BbsPlus).then(|| context.generator(0));
        Self { terms, nonce_generator }
    }
}
