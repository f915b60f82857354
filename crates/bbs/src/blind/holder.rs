use quorate_curve::{
    CurveAffine, Field, G1Affine, G1Projective, Scalar, challenge_scalar, sum_secret,
};
use quorate_wire::Transcript;
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::RequestProver;
use crate::statement::Statement;
use crate::{Context, Error, Scheme, Signature};

/// The holder's state from a request to its signature. Each attempt needs a new one.
pub struct Holder {
    domain: Scalar,
    /// The messages; for BBS+, after `s0`, which is zero in a plain request.
    slots: Zeroizing<Vec<Scalar>>,
    /// `1 / r0` in a blind BBS request.
    rho: Option<Zeroizing<Scalar>>,
    commitment: Option<G1Affine>,
}

impl Holder {
    /// Starts a request whose messages the signers all see.
    pub fn plain(context: &Context, messages: &[Scalar]) -> Result<Self, Error> {
        let slots = context.fill_slots(&Scalar::ZERO, messages)?;
        Ok(Self { domain: context.domain, slots, rho: None, commitment: None })
    }

    /// Starts a blind request whose commitment follows from a secret, uniform `seed` and all that
    /// is signed. A retry can so repeat the commitment, while other messages get unrelated blinding:
    /// two commitments with one blinding would let a signer test guesses at their difference.
    pub fn seeded(context: &Context, messages: &[Scalar], seed: &[u8; 32]) -> Result<Self, Error> {
        let mut transcript = Transcript::new("bbs/blinding");
        transcript.field(seed).field([context.scheme() as u8, context.interface.suite as u8]);
        transcript.field(context.domain.to_bytes_be());
        for message in messages {
            transcript.field(message.to_bytes_be());
        }
        // Serves as r0 in BBS and as s0 in BBS+. Nobody can find a seed that makes it zero.
        let mask = Zeroizing::new(challenge_scalar(&transcript));
        let slots = context.fill_slots(&mask, messages)?;
        let (factor, rho) = match context.scheme() {
            Scheme::Bbs => (*mask, Some(Zeroizing::new(mask.invert().expect("r0 is not zero")))),
            Scheme::BbsPlus => (Scalar::ONE, None),
        };
        let commitment = Some(sum_secret(context.base_terms(&slots, factor)).into());
        Ok(Self { domain: context.domain, slots, rho, commitment })
    }

    /// `B'`, which is the same for all signers, or `None` in a plain request.
    pub fn commitment(&self) -> Option<G1Affine> {
        self.commitment
    }

    /// Starts a proof for one signer, with fresh nonces, that discloses the given positions.
    pub fn commit<'a>(
        &self,
        context: &'a Context,
        disclosed: &[usize],
        rng: &mut impl CryptoRng,
    ) -> Result<RequestProver<'a>, Error> {
        self.expect_context(context)?;
        let commitment = self.commitment.ok_or(Error::NotBlind)?;
        let statement = Statement::select(context, &self.slots, disclosed)?;
        Ok(RequestProver::new(statement, commitment, &self.slots, self.rho.as_deref(), rng))
    }

    /// Unblinds the signers' `(A', e, s)` and verifies the result. BBS ignores `s`.
    pub fn finish(
        self,
        context: &Context,
        a: G1Projective,
        e: Scalar,
        s: Scalar,
    ) -> Result<Signature, Error> {
        self.expect_context(context)?;
        // A pairing would not notice a component of small order.
        let a = G1Affine::from(a);
        if (a.is_identity() | !a.is_torsion_free() | e.is_zero()).into() {
            return Err(Error::InvalidSignature);
        }
        let a = self.rho.as_deref().map_or(a, |rho| sum_secret([(a.into(), *rho)]).into());
        let scheme = context.scheme();
        let (s0, messages) = self.slots.split_at(scheme.nonce_slots());
        let s = s0.first().map_or(Scalar::ZERO, |s0| s0 + s);
        let signature = Signature { scheme, a, e, s };
        context.verify(&signature, messages)?;
        Ok(signature)
    }

    fn expect_context(&self, context: &Context) -> Result<(), Error> {
        if context.domain == self.domain { Ok(()) } else { Err(Error::ContextMismatch) }
    }
}
