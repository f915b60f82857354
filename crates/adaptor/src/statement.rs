//! The paper's instance (Y, πY).

use quorate_wire::{Digest, Transcript};
use quorate_zk::fischlin::Proof;
use rand_core::CryptoRng;

use crate::arithmetic::{Base, Curve, Point, Scalar, sum_public};
use crate::keys::Element;
use crate::{Error, Witness, format};

/// A point Y with a valid proof, in one context, that its maker knows y.
///
/// Without that proof, Z and each pre-signature would give xY for a Y of an attacker's choice.
#[derive(Clone, Debug)]
pub struct Statement<C: Curve> {
    pub(crate) context: Digest,
    pub(crate) y: Element<C>,
    proof: Proof<Point<C>>,
}

impl<C: Curve> Statement<C> {
    /// Proves knowledge of `witness` in `context`.
    pub fn create(witness: &Witness<C>, context: &[u8], rng: &mut impl CryptoRng) -> Self {
        let context = context_digest::<C>(context);
        let (y, proof) = Proof::create(&context, &*witness.0, rng);
        Self { context, y: Element::new(y), proof }
    }

    /// Reads a statement and verifies its proof in `context`.
    pub fn check(bytes: &[u8], context: &[u8]) -> Result<Self, Error> {
        let (y, proof) = format::read::<C, _>("statement", bytes, |kind, reader| match kind {
            format::STATEMENT => Ok((Element::<C>::read(reader)?, Proof::read(reader)?)),
            _ => Err(format::WRONG_KIND),
        })?;
        let context = context_digest::<C>(context);
        let times_generator = |scalar: &Scalar<C>| sum_public(&[(Base::<C>::generator(), *scalar)]);
        let valid = proof.verify_with(&context, &y.point, times_generator);
        valid.then_some(Self { context, y, proof }).ok_or(Error::InvalidStatement)
    }

    /// The header, Y and the proof: 580 bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.proof.write(format::start::<C>(format::STATEMENT).array(self.y.bytes)).finish()
    }
}

fn context_digest<C: Curve>(context: &[u8]) -> Digest {
    Transcript::new("adaptor-context").field([C::CODE]).field(context).digest()
}
