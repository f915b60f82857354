//! The paper's pre-signing parameter Z, and its Chaum-Pedersen proof πZ.

use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::arithmetic::{
    Base, Curve, Point, Scalar, encode_affine, encode_scalar, hash_scalar, mul_secret, sum_public,
    to_affine_all,
};
use crate::keys::{Element, read_scalar};
use crate::{Error, PreSignature, format};

/// Whose secret a proof of Z uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prover {
    /// ECDSA-AS and AS1: Q = xG and Z = xY.
    Signer,
    /// AS2: Y = yG and Z = yQ.
    Chooser,
}

/// A claim that Z = xY = yQ. A [`Lock`](crate::Lock) checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding<C: Curve> {
    pub(crate) z: Element<C>,
    pub(crate) proof: Option<Proof<C>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Proof<C: Curve> {
    prover: Prover,
    challenge: Scalar<C>,
    response: Scalar<C>,
}

impl<C: Curve> Binding<C> {
    /// Reads a binding, or takes the one out of a self-contained pre-signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        format::read::<C, _>("binding", bytes, |kind, reader| match kind {
            format::BARE_BINDING => Self::read(reader, None),
            format::SIGNER_BINDING => Self::read(reader, Some(Prover::Signer)),
            format::CHOOSER_BINDING => Self::read(reader, Some(Prover::Chooser)),
            format::SELF_CONTAINED => Ok(PreSignature::read_self_contained(reader)?.1),
            _ => Err(format::WRONG_KIND),
        })
    }

    /// The header, Z and any proof: 100 bytes with one, 36 without.
    pub fn to_bytes(&self) -> Vec<u8> {
        let kind = match self.proof.map(|proof| proof.prover) {
            None => format::BARE_BINDING,
            Some(Prover::Signer) => format::SIGNER_BINDING,
            Some(Prover::Chooser) => format::CHOOSER_BINDING,
        };
        self.write(&mut format::start::<C>(kind)).finish()
    }

    pub(crate) fn read(reader: &mut Reader, prover: Option<Prover>) -> Result<Self, Malformed> {
        let z = Element::read(reader)?;
        let Some(prover) = prover else { return Ok(Self { z, proof: None }) };
        let (challenge, response) = (read_scalar::<C>(reader)?, read_scalar::<C>(reader)?);
        Ok(Self { z, proof: Some(Proof { prover, challenge, response }) })
    }

    pub(crate) fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        let scalars = self.proof.iter().flat_map(|proof| [proof.challenge, proof.response]);
        scalars.fold(writer.array(self.z.bytes), |writer, scalar| {
            writer.array(encode_scalar::<C>(&scalar))
        })
    }
}

/// The points that a proof of Z is about, and its context.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relation<C: Curve> {
    pub context: Digest,
    pub y: Element<C>,
    pub q: Element<C>,
    pub z: Element<C>,
}

impl<C: Curve> Relation<C> {
    /// Z with a proof from `secret`, which is x for the signer and y for the chooser.
    pub fn prove(
        &self,
        prover: Prover,
        secret: &Scalar<C>,
        rng: &mut impl CryptoRng,
    ) -> Binding<C> {
        let nonce = self.nonce("adaptor-binding-nonce", secret, &[prover as u8], rng);
        let bases = [Base::<C>::generator(), Base::Variable(self.roles(prover).1)];
        let challenge = self.challenge(prover, bases.map(|base| mul_secret(base, &*nonce)));
        let response = challenge * secret + *nonce;
        Binding { z: self.z, proof: Some(Proof { prover, challenge, response }) }
    }

    #[must_use]
    pub fn verify(&self, proof: &Proof<C>) -> bool {
        let (own, other) = self.roles(proof.prover);
        let equations = [(Base::<C>::generator(), own), (Base::Variable(other), self.z.point)];
        let commitments = equations.map(|(base, image)| {
            sum_public(&[(base, proof.response), (Base::Variable(image), -proof.challenge)])
        });
        self.challenge(proof.prover, commitments) == proof.challenge
    }

    /// A nonce that differs with the secret, the message and Y even if the generator repeats.
    pub fn nonce(
        &self,
        tag: &str,
        secret: &Scalar<C>,
        message: &[u8],
        rng: &mut impl CryptoRng,
    ) -> Zeroizing<Scalar<C>> {
        let mut fresh = Zeroizing::new([0; 32]);
        rng.fill_bytes(&mut *fresh);
        let secret = Zeroizing::new(encode_scalar::<C>(secret));
        let mut transcript = self.transcript(tag);
        transcript.field(&secret[..]).field(message).field(&fresh[..]);
        Zeroizing::new(hash_scalar::<C>(&transcript))
    }

    /// The point whose logarithm the prover knows, and the point that it multiplies to get Z.
    fn roles(&self, prover: Prover) -> (Point<C>, Point<C>) {
        match prover {
            Prover::Signer => (self.q.point, self.y.point),
            Prover::Chooser => (self.y.point, self.q.point),
        }
    }

    fn challenge(&self, prover: Prover, commitments: [Point<C>; 2]) -> Scalar<C> {
        let mut transcript = self.transcript("adaptor-binding");
        transcript.field([prover as u8]);
        for commitment in to_affine_all::<C>(&commitments) {
            transcript.field(encode_affine::<C>(&commitment));
        }
        hash_scalar::<C>(&transcript)
    }

    fn transcript(&self, tag: &str) -> Transcript {
        let mut transcript = Transcript::new(tag);
        transcript.field(self.context).field(self.y.bytes).field(self.q.bytes).field(self.z.bytes);
        transcript
    }
}
