use quorate_curve::{Field, G1_BYTES, G1Projective, Scalar, decode_g1, decode_scalar, sum_public};
use quorate_wire::{Digest, Malformed, Reader};
use quorate_zk::linear::implied_first_message;
use quorate_zk::pedersen::{blinding_base, value_base};
use quorate_zk::{digits, not_root, one_of, range};

use super::{Multiple, Slot, Statement};
use crate::Error;
use crate::value::number_scalar;

/// For a hidden message, its response and the challenge of its BBS proof.
pub(crate) type Responses<'a> = &'a dyn Fn(Slot) -> Option<(&'a Scalar, &'a Scalar)>;

/// Checks the linked proofs. `check_bbs` must verify every BBS proof under the header that it gets.
pub(crate) fn verify<T>(
    statement: &Statement,
    bytes: &[u8],
    responses: Responses,
    check_bbs: impl FnOnce(&Digest) -> Result<T, quorate_bbs::Error>,
) -> Result<T, Error> {
    // The layout follows from the statement, so a proof of another one may fail as early as here.
    let count = statement.slots.len();
    let (encoded, commitments, proofs, blindings, digits) = Reader::whole(bytes, |reader| {
        let encoded = reader.take(count * G1_BYTES)?;
        let points =
            encoded.as_chunks().0.iter().map(|bytes| decode_g1(bytes).map(G1Projective::from));
        let commitments = points.collect::<Result<Vec<_>, _>>()?;
        let proofs = reader.list(statement.facts.len(), Reader::bytes)?;
        let blindings = (0..count).map(|_| decode_scalar(reader.array()?));
        Ok::<_, Malformed>((
            encoded,
            commitments,
            proofs,
            blindings.collect::<Result<Vec<_>, _>>()?,
            reader.rest(),
        ))
    })
    .map_err(|_| Error::InvalidProof)?;

    let hidden = |slot| responses(slot).ok_or(Error::InvalidProof);
    let mut first_messages = Vec::new();
    for ((&slot, &commitment), blinding) in statement.slots.iter().zip(&commitments).zip(blindings)
    {
        let (response, challenge) = hidden(slot)?;
        let answers = [(value_base().into(), *response), (blinding_base().into(), blinding)];
        first_messages.push(implied_first_message(
            answers,
            [(commitment.into(), -Scalar::ONE)],
            challenge,
        ));
    }
    if let Some(Multiple { slots, base, point }) = &statement.multiple {
        let responses = slots.iter().map(|&slot| hidden(slot).map(|(response, _)| response));
        let (response, challenge) = (responses.sum::<Result<Scalar, _>>()?, hidden(slots[0])?.1);
        let (answer, point) = (((*base).into(), response), ((*point).into(), -Scalar::ONE));
        first_messages.push(implied_first_message([answer], [point], challenge));
    }
    let digests = Reader::whole(digits, |reader| {
        let mut digests = Vec::new();
        for bounds in statement.bounds_by_part() {
            let (mut distances, challenge) = (Vec::new(), hidden(bounds[0].0)?.1);
            for &(slot, side, bound, width) in bounds {
                let scaled = number_scalar(bound) * challenge;
                distances.push((side.distance(*hidden(slot)?.0, scaled), width));
            }
            digests.push(digits::implied_digest(&distances, challenge, reader)?);
        }
        Ok::<_, Error>(digests)
    })
    .map_err(|_| Error::InvalidProof)?;
    let context = statement.fact_context(encoded);
    let header = statement.header(&context, &proofs, &first_messages, &digests);
    let verified = check_bbs(&header).map_err(|_| Error::InvalidProof)?;

    let constant = |number| sum_public([(value_base().into(), number_scalar(number))]);
    let claims = statement.claims(&commitments, constant, |point| Some(point.into()));
    let claims = claims.ok_or(Error::InvalidProof)?;
    let (listed, rest) = proofs.split_at_checked(claims.lists.len()).ok_or(Error::InvalidProof)?;
    let (excluded, rest) =
        rest.split_at_checked(claims.exclusions.len()).ok_or(Error::InvalidProof)?;
    let holds = (claims.lists.iter().zip(listed))
        .all(|((commitment, list), proof)| one_of::verify(&context, commitment, list, proof))
        && (claims.exclusions.iter().zip(excluded))
            .all(|((commitment, list), proof)| not_root::verify(&context, commitment, list, proof))
        && match rest {
            [] => claims.ranges.is_empty(),
            [proof] => range::verify(&context, &claims.ranges, proof),
            _ => false,
        };
    holds.then_some(verified).ok_or(Error::InvalidProof)
}
