use quorate_curve::{Base, Field, FixedBase, Scalar};
use quorate_wire::typescript;
use zeroize::Zeroizing;

use crate::suite::{Interface, integer};
use crate::{Error, PublicKey, Scheme, Suite, generators};

/// The most messages that one signature covers.
#[typescript]
pub const MAX_MESSAGES: usize = 2048;

/// All that signer, holder and verifier agree on: scheme, suite, key, header and message count.
#[derive(Clone)]
pub struct Context {
    pub(crate) interface: Interface,
    pub(crate) key: PublicKey,
    /// `Q1`, then one generator per slot.
    generators: Vec<&'static FixedBase>,
    /// The hash of everything above and of the header.
    pub(crate) domain: Scalar,
}

impl Context {
    /// Finds the generators and runs the draft's "Domain Calculation".
    pub fn new(
        scheme: Scheme,
        suite: Suite,
        key: &PublicKey,
        header: &[u8],
        message_count: usize,
    ) -> Result<Self, Error> {
        if message_count > MAX_MESSAGES {
            return Err(Error::TooManyMessages);
        }
        let interface = Interface { scheme, suite };
        let slots = scheme.nonce_slots() + message_count;
        let generators = generators::create(interface, slots);
        let points: Vec<_> = generators.iter().map(|base| base.point().to_compressed()).collect();
        let domain = interface.hash_to_scalar(&[
            &key.to_bytes(),
            &integer(slots),
            points.as_flattened(),
            &interface.id().concat(),
            &integer(header.len()),
            header,
        ]);
        Ok(Self { interface, key: key.clone(), generators, domain })
    }

    /// The scheme.
    pub fn scheme(&self) -> Scheme {
        self.interface.scheme
    }

    /// The number of messages.
    pub fn message_count(&self) -> usize {
        self.slot_count() - self.scheme().nonce_slots()
    }

    /// The scalar that stands for a message of bytes: the draft's "Messages to Scalars".
    pub fn message_scalar(&self, message: &[u8]) -> Scalar {
        let tag = self.interface.tag("MAP_MSG_TO_SCALAR_AS_HASH_");
        self.interface.suite.hash_to_scalar(&[message], &tag)
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.generators.len() - 1
    }

    pub(crate) fn slot(&self, position: usize) -> Result<usize, Error> {
        let count = self.message_count();
        if position >= count {
            return Err(Error::PositionOutOfRange { position, count });
        }
        Ok(self.scheme().nonce_slots() + position)
    }

    /// The value of each slot. BBS has no slot for `s`.
    pub(crate) fn fill_slots(
        &self,
        s: &Scalar,
        messages: &[Scalar],
    ) -> Result<Zeroizing<Vec<Scalar>>, Error> {
        let (expected, actual) = (self.message_count(), messages.len());
        if expected != actual {
            return Err(Error::MessageCount { expected, actual });
        }
        Ok(Zeroizing::new([&[*s][..self.scheme().nonce_slots()], messages].concat()))
    }

    pub(crate) fn generator(&self, slot: usize) -> Base<'static> {
        self.generators[1 + slot].into()
    }

    /// The terms of `P1 + domain * Q1`.
    pub(crate) fn constant_terms(&self) -> [(Base<'static>, Scalar); 2] {
        let p1 = generators::p1(self.interface.suite);
        [(p1.into(), Scalar::ONE), (self.generators[0].into(), self.domain)]
    }

    /// The terms of `factor * B`, where `B = P1 + domain * Q1 + sum(slot * H)` is what gets signed.
    /// Folding the factor into the scalars saves multiplying a point that has no table.
    pub(crate) fn base_terms(
        &self,
        slots: &[Scalar],
        factor: Scalar,
    ) -> impl Iterator<Item = (Base<'static>, Scalar)> {
        let slots = slots.iter().enumerate().map(|(slot, value)| (self.generator(slot), *value));
        let terms = self.constant_terms().into_iter().chain(slots);
        terms.map(move |(base, value)| (base, value * factor))
    }
}
