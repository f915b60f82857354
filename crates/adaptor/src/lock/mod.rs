//! The offline phase: checking Y and Z, and keeping the result.

mod online;
mod prepared;
#[cfg(test)]
mod tests;

use quorate_wire::{Digest, Malformed, Reader, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::arithmetic::POINT_LENGTH;
use crate::binding::{Prover, Relation};
use crate::keys::Element;
use crate::{Binding, Curve, Error, PublicKey, SecretKey, Statement, Witness, format};
use prepared::Prepared;

/// A secret by which a party can compute Z itself, and so needs no proof of it (section 6.1).
pub enum Known<C: Curve> {
    /// The signer's x.
    SecretKey(SecretKey<C>),
    /// The chooser's y.
    Witness(Witness<C>),
}

/// A statement Y and a public key Q whose Z is known to be right.
pub struct Lock<C: Curve> {
    relation: Relation<C>,
    binding: Binding<C>,
    y: Prepared<C>,
    z: Prepared<C>,
    /// A hash of the secret key, once a multiplication has shown that it belongs to Q.
    key_hash: Option<Zeroizing<Digest>>,
}

impl<C: Curve> Lock<C> {
    /// Checks `binding` by its proof, by the `known` secret, or by both. With a secret, the binding
    /// may be left out.
    pub fn check(
        statement: &Statement<C>,
        public_key: &PublicKey<C>,
        binding: Option<&Binding<C>>,
        known: Option<&Known<C>>,
    ) -> Result<Self, Error> {
        let own = known.map(|known| compute_z(statement, public_key, known)).transpose()?;
        let binding = match (binding, own) {
            (Some(binding), Some(z)) if binding.z.bytes != z.bytes => Err(Error::InvalidBinding),
            (Some(Binding { proof: None, .. }) | None, None) => Err(Error::UnprovenBinding),
            (Some(binding), _) => Ok(*binding),
            (None, Some(z)) => Ok(Binding { z, proof: None }),
        }?;
        let lock = Self::new(statement.context, statement.y, public_key.0, binding);
        let holds = binding.proof.is_none_or(|proof| lock.relation.verify(&proof));
        holds.then_some(lock).ok_or(Error::InvalidBinding)
    }

    /// Computes Z and proves it: with x this is AS1, and with y it is AS2.
    pub fn bind(
        statement: &Statement<C>,
        public_key: &PublicKey<C>,
        known: &Known<C>,
        rng: &mut impl CryptoRng,
    ) -> Result<Self, Error> {
        let mut lock = Self::check(statement, public_key, None, Some(known))?;
        lock.binding = match known {
            Known::SecretKey(key) => lock.relation.prove(Prover::Signer, &key.0, rng),
            Known::Witness(witness) => lock.relation.prove(Prover::Chooser, &witness.0, rng),
        };
        Ok(lock)
    }

    /// Y, compressed.
    pub fn point(&self) -> [u8; 33] {
        self.relation.y.bytes
    }

    /// Z, with the proof that this lock was made with, if any.
    pub fn binding(&self) -> &Binding<C> {
        &self.binding
    }

    /// What [`Lock::restore`] reads. `statement` is the one that this lock was made from.
    pub fn to_stored(&self, statement: &Statement<C>) -> Vec<u8> {
        let mut writer = format::start::<C>(format::STORED_LOCK);
        writer.array(self.relation.q.bytes).bytes(statement.to_bytes());
        writer.bytes(self.binding.to_bytes()).finish()
    }

    /// The public key, statement and binding of a stored lock, unchecked.
    pub fn stored_parts(stored: &[u8]) -> Result<[&[u8]; 3], Error> {
        format::read::<C, _>("stored lock", stored, |kind, reader| match kind {
            format::STORED_LOCK => {
                Ok([reader.take(POINT_LENGTH)?, reader.bytes()?, reader.bytes()?])
            }
            _ => Err(format::WRONG_KIND),
        })
    }

    /// Repeats every check on a stored lock. Whether its Y is the expected one is for the caller.
    pub fn restore(
        stored: &[u8],
        public_key: &[u8],
        context: &[u8],
        known: Option<&Known<C>>,
    ) -> Result<Self, Error> {
        let [stored_key, statement, binding] = Self::stored_parts(stored)?;
        let public_key = PublicKey::from_bytes(public_key)?;
        if public_key.to_bytes() != stored_key {
            return Err(Error::ForeignLock);
        }
        let binding = Binding::from_bytes(binding)?;
        Self::check(&Statement::check(statement, context)?, &public_key, Some(&binding), known)
    }

    /// The outcome of the checks, for a host that holds locks outside this crate's memory.
    /// It is no format: it must never be stored or sent.
    pub fn to_snapshot(&self) -> Vec<u8> {
        let Relation { context, y, q, .. } = &self.relation;
        let mut writer = Writer::new();
        writer.array(context).array(y.bytes).array(q.bytes).array(self.binding.to_bytes()).finish()
    }

    /// Reads what [`Lock::to_snapshot`] gave this same process. It repeats no check.
    pub fn from_trusted_snapshot(snapshot: &[u8]) -> Result<Self, Error> {
        let parts = Reader::whole(snapshot, |reader| {
            Ok((*reader.array()?, Element::read(reader)?, Element::read(reader)?, reader.rest()))
        });
        let (context, y, q, binding) =
            parts.map_err(|fault: Malformed| Error::Malformed("lock", fault))?;
        Ok(Self::new(context, y, q, Binding::from_bytes(binding)?))
    }

    fn new(context: Digest, y: Element<C>, q: Element<C>, binding: Binding<C>) -> Self {
        Self {
            relation: Relation { context, y, q, z: binding.z },
            binding,
            y: Prepared::new(y.point),
            z: Prepared::new(binding.z.point),
            key_hash: None,
        }
    }
}

fn compute_z<C: Curve>(
    statement: &Statement<C>,
    PublicKey(q): &PublicKey<C>,
    known: &Known<C>,
) -> Result<Element<C>, Error> {
    match known {
        Known::SecretKey(key) if key.point() == q.point => Ok(statement.y.times(&key.0)),
        Known::SecretKey(_) => Err(Error::KeyMismatch),
        Known::Witness(witness) if witness.point() == statement.y.point => Ok(q.times(&witness.0)),
        Known::Witness(_) => Err(Error::WrongWitness),
    }
}
