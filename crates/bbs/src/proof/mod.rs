//! Selective disclosure: the draft's CoreProofGen and CoreProofVerify.
//!
//! The holder sends `D = r2 * B`, `Abar = r1 * r2 * A` and `Bbar = x * Abar`, which a pairing
//! checks, and proves two linear relations, with `r3 = 1 / r2`:
//!
//! ```text
//! T1:  e * Abar - r1 * D + Bbar = 0
//! T2:  -r3 * D + sum(hidden * H) + (P1 + domain * Q1 + sum(disclosed * H)) = 0
//! ```
//!
//! # Linking another proof to a hidden message
//!
//! The prover makes the other proof's first message with [`Prover::nonce`], and puts it and its
//! statement in the presentation header. The verifier recomputes that first message from
//! [`Proof::response`] and [`Proof::challenge`], and verifies under the header that results.
//!
//! Nonces can be read but not chosen. Two of the draft's proofs never have the same challenge, so a
//! nonce that they shared would reveal its message. To show that two signatures hold one value,
//! link both to one commitment.

mod batch;
mod prover;

pub use prover::Prover;
use quorate_curve::{
    Field, G1_BYTES, G1Affine, G1Projective, SCALAR_BYTES, Scalar, decode_g1, normalize,
};
use quorate_wire::{Malformed, Reader, Writer};
use quorate_zk::linear::implied_first_message;

use crate::keys::read_nonzero_scalar;
use crate::statement::Statement;
use crate::suite::integer;
use crate::{Context, Error, MAX_MESSAGES, PublicKey, Scheme};

/// The length of a proof without its responses for hidden slots.
const FIXED_BYTES: usize = 3 * G1_BYTES + 4 * SCALAR_BYTES;

/// A disclosure proof and what it claims. Nothing about it is established before it verifies.
pub struct Proof<'a> {
    statement: Statement<'a>,
    /// `Abar`, `Bbar` and `D`.
    points: [G1Affine; 3],
    /// The responses for `e`, `-r1` and `-r3`.
    responses: [Scalar; 3],
    hidden_responses: Vec<Scalar>,
    challenge: Scalar,
}

impl<'a> Proof<'a> {
    /// The number of signed messages that a proof's length implies, for a verifier who knows none.
    pub fn message_count(scheme: Scheme, bytes: &[u8], disclosed: usize) -> Result<usize, Error> {
        (bytes.len().checked_sub(FIXED_BYTES + scheme.nonce_slots() * SCALAR_BYTES))
            .filter(|rest| rest.is_multiple_of(SCALAR_BYTES))
            .and_then(|rest| disclosed.checked_add(rest / SCALAR_BYTES))
            .filter(|&count| count <= MAX_MESSAGES)
            .ok_or(Error::InvalidProof)
    }

    /// Reads a proof that claims the `disclosed` positions and values, given in any order.
    pub fn parse(
        context: &'a Context,
        disclosed: &[(usize, Scalar)],
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let statement = Statement::new(context, disclosed)?;
        Reader::whole(bytes, |reader| {
            let mut point = || decode_g1(reader.array()?);
            let points = [point()?, point()?, point()?];
            let mut scalar = || read_nonzero_scalar(reader);
            let responses = [scalar()?, scalar()?, scalar()?];
            let hidden_responses = statement.read_responses(reader)?;
            let challenge = read_nonzero_scalar(reader)?;
            Ok(Self { statement, points, responses, hidden_responses, challenge })
        })
        .map_err(|_: Malformed| Error::InvalidProof)
    }

    /// The draft's "Proof to Octets".
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        for point in &self.points {
            writer.array(point.to_compressed());
        }
        for scalar in self.responses.iter().chain(&self.hidden_responses).chain([&self.challenge]) {
            writer.array(scalar.to_bytes_be());
        }
        writer.finish()
    }

    /// The challenge.
    pub fn challenge(&self) -> &Scalar {
        &self.challenge
    }

    /// `nonce + challenge * message` for the message at `position`, if that is hidden.
    pub fn response(&self, position: usize) -> Option<&Scalar> {
        self.statement.find(&self.hidden_responses, position)
    }

    /// Checks the whole proof.
    pub fn verify(&self, presentation_header: &[u8]) -> Result<(), Error> {
        self.verify_relations(presentation_header)?.verify()
    }

    /// Checks all but the pairing. That alone proves nothing: it needs no signature to pass.
    pub fn verify_relations(&self, presentation_header: &[u8]) -> Result<PendingPairing, Error> {
        let [a_bar, b_bar, d] = self.points;
        let [e, r1, r3] = self.responses;
        let t1 = implied_first_message(
            [(a_bar.into(), e), (d.into(), r1)],
            [(b_bar.into(), Scalar::ONE)],
            &self.challenge,
        );
        let hidden = self.statement.hidden_terms(self.hidden_responses.iter().copied());
        let t2 = implied_first_message(
            hidden.chain([(d.into(), r3)]),
            self.statement.public_terms(),
            &self.challenge,
        );
        let expected =
            challenge(&self.statement, &self.points, &to_affine([t1, t2]), presentation_header);
        if expected != self.challenge {
            return Err(Error::InvalidProof);
        }
        Ok(PendingPairing { key: self.statement.context.key.clone(), a_bar, b_bar })
    }
}

/// The last check of a proof: that `Bbar = x * Abar`.
#[must_use = "the proof is unverified until its pairing has been checked"]
pub struct PendingPairing {
    key: PublicKey,
    a_bar: G1Affine,
    b_bar: G1Affine,
}

impl PendingPairing {
    /// Runs the check.
    pub fn verify(self) -> Result<(), Error> {
        self.holds().then_some(()).ok_or(Error::InvalidProof)
    }

    fn holds(&self) -> bool {
        self.key.cancels(&self.a_bar, &-self.b_bar)
    }
}

/// The draft's "Challenge Calculation".
fn challenge(
    statement: &Statement,
    points: &[G1Affine; 3],
    first_messages: &[G1Affine; 2],
    presentation_header: &[u8],
) -> Scalar {
    let mut writer = Writer::new();
    writer.array(integer(statement.disclosed.len()));
    for (slot, value) in &statement.disclosed {
        writer.array(integer(*slot)).array(value.to_bytes_be());
    }
    for point in points.iter().chain(first_messages) {
        writer.array(point.to_compressed());
    }
    writer.array(statement.context.domain.to_bytes_be()).array(integer(presentation_header.len()));
    statement.context.interface.hash_to_scalar(&[&writer.finish(), presentation_header])
}

fn to_affine<const N: usize>(points: [G1Projective; N]) -> [G1Affine; N] {
    let points = normalize(&points);
    std::array::from_fn(|index| points[index])
}
