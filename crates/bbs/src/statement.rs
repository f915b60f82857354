//! The part that disclosure proofs and blind requests share: `B` splits into terms that the
//! verifier knows and terms whose scalars the prover only proves to know.

use quorate_curve::{Base, Scalar};
use quorate_wire::{Malformed, Reader};
use quorate_zk::linear::{Witness, Witnesses};
use rand_core::CryptoRng;

use crate::keys::read_nonzero_scalar;
use crate::{Context, Error};

/// Which slots are disclosed, with what values.
pub(crate) struct Statement<'a> {
    pub context: &'a Context,
    /// Slots and their values, ascending.
    pub disclosed: Vec<(usize, Scalar)>,
    /// The other slots, ascending.
    hidden: Vec<usize>,
}

impl<'a> Statement<'a> {
    /// The verifier's view: positions, in any order, with their values.
    pub fn new(context: &'a Context, disclosed: &[(usize, Scalar)]) -> Result<Self, Error> {
        let mut values = vec![None; context.slot_count()];
        for &(position, value) in disclosed {
            if values[context.slot(position)?].replace(value).is_some() {
                return Err(Error::RepeatedPosition(position));
            }
        }
        let hidden = (0..values.len()).filter(|&slot| values[slot].is_none()).collect();
        let disclosed = (0..values.len()).filter_map(|slot| Some((slot, values[slot]?))).collect();
        Ok(Self { context, disclosed, hidden })
    }

    /// The same for the prover, who has the value of every slot.
    pub fn select(
        context: &'a Context,
        slots: &[Scalar],
        positions: &[usize],
    ) -> Result<Self, Error> {
        let pair = |&position: &usize| Ok((position, slots[context.slot(position)?]));
        Self::new(context, &positions.iter().map(pair).collect::<Result<Vec<_>, _>>()?)
    }

    /// A witness for each hidden slot.
    pub fn witnesses(&self, slots: &[Scalar], rng: &mut impl CryptoRng) -> Witnesses {
        Witnesses::new(self.hidden.iter().map(|&slot| slots[slot]), rng)
    }

    /// Reads a response for each hidden slot.
    pub fn read_responses(&self, reader: &mut Reader) -> Result<Vec<Scalar>, Malformed> {
        self.hidden.iter().map(|_| read_nonzero_scalar(reader)).collect()
    }

    /// The nonce of the message at `position`, if that is hidden.
    pub fn nonce<'w>(&self, witnesses: &'w Witnesses, position: usize) -> Option<&'w Scalar> {
        self.find(witnesses.as_slice(), position).map(Witness::nonce)
    }

    /// Of one item per hidden slot, that of the message at `position`.
    pub fn find<'t, T>(&self, items: &'t [T], position: usize) -> Option<&'t T> {
        items.get(self.hidden.binary_search(&self.context.slot(position).ok()?).ok()?)
    }

    /// Pairs the generator of each hidden slot with its item.
    pub fn hidden_terms<T>(
        &self,
        items: impl IntoIterator<Item = T>,
    ) -> impl Iterator<Item = (Base<'static>, T)> {
        self.hidden.iter().map(|&slot| self.context.generator(slot)).zip(items)
    }

    /// The terms of `P1 + domain * Q1 + sum(disclosed * H)`.
    pub fn public_terms(&self) -> impl Iterator<Item = (Base<'static>, Scalar)> {
        let term = |&(slot, value): &(usize, Scalar)| (self.context.generator(slot), value);
        self.context.constant_terms().into_iter().chain(self.disclosed.iter().map(term))
    }
}
