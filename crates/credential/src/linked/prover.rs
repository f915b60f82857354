use quorate_curve::{Field, Scalar, sum_secret};
use quorate_wire::{Digest, Writer};
use quorate_zk::linear::Witnesses;
use quorate_zk::pedersen::Opening;
use quorate_zk::{digits, not_root, one_of, range};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Multiple, Slot, Statement, compress};
use crate::Error;
use crate::value::number_scalar;

/// What the prover knows.
pub(crate) struct Secrets<'a> {
    /// A hidden message, and its nonce in the BBS proof.
    pub slot: &'a dyn Fn(Slot) -> Option<(&'a Scalar, &'a Scalar)>,
    /// The opening of the enrolled commitment.
    pub enrolment: Option<Opening>,
}

/// Linked proofs that wait for the challenges of the BBS proofs.
pub(crate) struct Linker {
    /// The presentation header for the BBS proofs.
    pub header: Digest,
    encoding: Writer,
    /// The part of each commitment, and its blinding.
    blindings: Vec<(usize, Witnesses)>,
    /// Each proof by digits, and its part.
    digits: Vec<(usize, digits::Prover)>,
}

impl Linker {
    /// The caller has checked in the clear that the facts hold.
    pub fn commit(
        statement: &Statement,
        secrets: &Secrets,
        rng: &mut impl CryptoRng,
    ) -> Result<Self, Error> {
        let hidden = |slot| (secrets.slot)(slot).ok_or(Error::InvalidProof);
        let mut openings = Vec::with_capacity(statement.slots.len());
        let (mut blindings, mut first_messages) = (Vec::new(), Vec::new());
        for &slot in &statement.slots {
            let (message, nonce) = hidden(slot)?;
            let opening = Opening::new(*message, rng);
            let blinding = Witnesses::new([opening.blinding].into_iter(), rng);
            first_messages.push(
                Opening { value: *nonce, blinding: *blinding.as_slice()[0].nonce() }.commit(),
            );
            blindings.push((slot.part, blinding));
            openings.push(opening);
        }
        if let Some(Multiple { slots, base, .. }) = &statement.multiple {
            let nonces = slots.iter().map(|&slot| hidden(slot).map(|(_, nonce)| nonce));
            let nonce = Zeroizing::new(nonces.sum::<Result<Scalar, _>>()?);
            first_messages.push(sum_secret([((*base).into(), *nonce)]));
        }

        let commitments = compress(&Vec::from_iter(openings.iter().map(Opening::commit)));
        let context = statement.fact_context(&commitments);
        let constant = |number| Opening { value: number_scalar(number), blinding: Scalar::ZERO };
        let claims = statement.claims(&openings, constant, |_| secrets.enrolment.clone());
        let claims = claims.ok_or(Error::InvalidProof)?;
        let mut proofs = Vec::new();
        for (opening, list) in &claims.lists {
            proofs.push(one_of::prove(&context, opening, list, rng).ok_or(Error::InvalidProof)?);
        }
        for (opening, list) in &claims.exclusions {
            proofs.push(not_root::prove(&context, opening, list, rng).ok_or(Error::InvalidProof)?);
        }
        if !claims.ranges.is_empty() {
            proofs.push(range::prove(&context, &claims.ranges, rng).ok_or(Error::InvalidProof)?);
        }

        let mut digits = Vec::new();
        for bounds in statement.bounds_by_part() {
            let mut distances = Vec::with_capacity(bounds.len());
            for &(slot, side, bound, width) in bounds {
                let (message, nonce) = hidden(slot)?;
                let value = side.distance(*message, number_scalar(bound)).into();
                let nonce = side.distance(*nonce, Scalar::ZERO).into();
                distances.push(digits::Hidden { value, nonce, width });
            }
            let prover = digits::Prover::commit(&distances, rng).ok_or(Error::InvalidProof)?;
            digits.push((bounds[0].0.part, prover));
        }

        let digests = Vec::from_iter(digits.iter().map(|(_, prover)| prover.digest));
        let proofs = Vec::from_iter(proofs.iter().map(Vec::as_slice));
        let header = statement.header(&context, &proofs, &first_messages, &digests);
        let mut encoding = Writer::new();
        encoding.array(commitments).list(proofs, Writer::bytes);
        Ok(Self { header, encoding, blindings, digits })
    }

    /// The commitments, the proofs of facts, a response for each blinding, and the proofs by digits.
    pub fn respond(mut self, challenges: &[Scalar]) -> Vec<u8> {
        for (part, blinding) in self.blindings {
            self.encoding.array(blinding.respond(&challenges[part])[0].to_bytes_be());
        }
        for (part, prover) in self.digits {
            prover.respond(&challenges[part], &mut self.encoding);
        }
        self.encoding.finish()
    }
}
