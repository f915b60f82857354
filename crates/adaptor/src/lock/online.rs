//! The online phase: pSign, pVrfy, Adapt and Ext of sections 3 and 4.

use elliptic_curve::scalar::IsHigh;
use ff::Field;
use quorate_wire::Transcript;
use rand_core::CryptoRng;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::Lock;
use crate::arithmetic::{
    Curve, Point, digest_scalar, encode_point, encode_scalar, has_x, invert_public, invert_secret,
    mul_secret, sum_public, to_affine, x_scalar,
};
use crate::binding::Prover;
use crate::{Error, PreSignature, SecretKey, Signature, Witness};

impl<C: Curve> Lock<C> {
    /// The pre-signature of AS1 and AS2: r = f(kY) and ŝ = (h + rx)/k.
    pub fn pre_sign(
        &mut self,
        key: &SecretKey<C>,
        digest: &[u8; 32],
        rng: &mut impl CryptoRng,
    ) -> Result<PreSignature<C>, Error> {
        self.expect_key(key)?;
        loop {
            let nonce = self.relation.nonce("adaptor-nonce", &key.0, digest, rng);
            let r = x_scalar::<C>(&to_affine::<C>(&mul_secret(self.y.base(), &*nonce)));
            let inverse = Zeroizing::new(invert_secret::<C>(&nonce));
            let s = (r * *key.0 + digest_scalar::<C>(digest)) * *inverse;
            if !bool::from(r.is_zero() | s.is_zero()) {
                return Ok(PreSignature { r, s, binding: None });
            }
        }
    }

    /// The pre-signature of ECDSA-AS, which also carries Z and a new proof of it.
    pub fn pre_sign_self_contained(
        &mut self,
        key: &SecretKey<C>,
        digest: &[u8; 32],
        rng: &mut impl CryptoRng,
    ) -> Result<PreSignature<C>, Error> {
        let short = self.pre_sign(key, digest, rng)?;
        let binding = self.relation.prove(Prover::Signer, &key.0, rng);
        Ok(PreSignature { binding: Some(binding), ..short })
    }

    /// Whether the witness will turn `pre_signature` into a signature of `digest` under Q.
    #[must_use]
    pub fn pre_verify(&mut self, digest: &[u8; 32], pre_signature: &PreSignature<C>) -> bool {
        self.nonce_point(digest, pre_signature).is_some()
    }

    /// [`PreSignature::adapt`], refusing a witness of another statement.
    pub fn adapt(
        &self,
        pre_signature: &PreSignature<C>,
        witness: &Witness<C>,
    ) -> Result<Signature<C>, Error> {
        let matches = witness.point() == self.relation.y.point;
        matches.then(|| pre_signature.adapt(witness)).ok_or(Error::WrongWitness)
    }

    /// The signature with its recovery id (SEC 1, section 4.1.6), from 0 to 3.
    pub fn adapt_recoverable(
        &mut self,
        digest: &[u8; 32],
        pre_signature: &PreSignature<C>,
        witness: &Witness<C>,
    ) -> Result<(Signature<C>, u8), Error> {
        let signature = self.adapt(pre_signature, witness)?;
        let point = self.nonce_point(digest, pre_signature).ok_or(Error::WrongPreSignature)?;
        let [tag, x @ ..] = encode_point::<C>(&point);
        // Negating s negates the point that a verifier computes.
        let negated = pre_signature.divided_by(witness).is_high().unwrap_u8();
        let reduced = u8::from(x != encode_scalar::<C>(&pre_signature.r));
        Ok((signature, reduced << 1 | ((tag & 1) ^ negated)))
    }

    /// The witness, from a compact or DER signature that was adapted from `pre_signature`.
    pub fn extract(
        &self,
        pre_signature: &PreSignature<C>,
        signature: &[u8],
    ) -> Result<Witness<C>, Error> {
        let signature = Signature::<C>::parse_with_r(signature, &pre_signature.r)?;
        let quotient =
            Witness(Zeroizing::new(pre_signature.s * invert_secret::<C>(&signature.s())));
        // Anyone can negate s, so ŝ/s is y or -y. The paper tries only the first.
        match quotient.point() {
            point if point == self.relation.y.point => Ok(quotient),
            point if point == -self.relation.y.point => Ok(Witness(Zeroizing::new(-*quotient.0))),
            _ => Err(Error::UnrelatedSignature),
        }
    }

    /// The point kY = (hY + rZ)/ŝ of a valid pre-signature.
    fn nonce_point(&mut self, digest: &[u8; 32], pre: &PreSignature<C>) -> Option<Point<C>> {
        if let Some(carried) = pre.binding.filter(|carried| *carried != self.binding) {
            let proven = carried.proof.is_some_and(|proof| self.relation.verify(&proof));
            if !proven || carried.z != self.relation.z {
                return None;
            }
        }
        let inverse = invert_public::<C>(&pre.s);
        let y_term = (self.y.base(), digest_scalar::<C>(digest) * inverse);
        let point = sum_public(&[y_term, (self.z.base(), pre.r * inverse)]);
        has_x::<C>(&point, &pre.r).then_some(point)
    }

    /// Only the first use of the right key costs a multiplication.
    fn expect_key(&mut self, key: &SecretKey<C>) -> Result<(), Error> {
        let hash = Transcript::new("adaptor-key").field(&key.to_bytes()[..]).digest();
        let hash = Zeroizing::new(hash);
        let matches = match &self.key_hash {
            Some(known) => known.ct_eq(&*hash).into(),
            None => key.point() == self.relation.q.point,
        };
        matches.then(|| self.key_hash = Some(hash)).ok_or(Error::KeyMismatch)
    }
}
