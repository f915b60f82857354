use quorate_curve::{Field, G1_BYTES, G1Affine, G1Projective, Scalar, challenge_scalar, decode_g1};
use quorate_wire::{Digest, Malformed, Reader, Transcript};
use quorate_zk::linear::{Witness, Witnesses, first_message, implied_first_message};
use rand_core::CryptoRng;

use super::SigningBase;
use crate::keys::read_nonzero_scalar;
use crate::statement::Statement;
use crate::{Context, Error, Scheme};

/// The proof of a blind request to one signer, waiting for its binding.
pub struct RequestProver<'a> {
    statement: Statement<'a>,
    commitment: G1Affine,
    first_message: G1Projective,
    /// `-rho`, in BBS only.
    scale: Option<Witness>,
    hidden: Witnesses,
}

impl<'a> RequestProver<'a> {
    pub(super) fn new(
        statement: Statement<'a>,
        commitment: G1Affine,
        slots: &[Scalar],
        rho: Option<&Scalar>,
        rng: &mut impl CryptoRng,
    ) -> Self {
        let scale = rho.map(|rho| Witness::new(-rho, rng));
        let hidden = statement.witnesses(slots, rng);
        let scaled = scale.as_ref().map(|witness| (commitment.into(), witness));
        let first_message = first_message(statement.hidden_terms(hidden.as_slice()).chain(scaled));
        Self { statement, commitment, first_message, scale, hidden }
    }

    /// The secret nonce of the message at `position`, if that is hidden.
    pub fn nonce(&self, position: usize) -> Option<&Scalar> {
        self.statement.nonce(&self.hidden, position)
    }

    /// Finishes the proof. `binding` hashes the session, the signer and all linked proofs'
    /// statements and first messages.
    pub fn respond(self, binding: &Digest) -> RequestProof<'a> {
        let Self { statement, commitment, first_message, scale, hidden } = self;
        let challenge = challenge(&statement, &commitment, &first_message, binding);
        let scale_response = scale.map(|witness| witness.respond(&challenge));
        let hidden_responses = hidden.respond(&challenge);
        RequestProof { statement, commitment, scale_response, hidden_responses, challenge }
    }
}

/// A proof that `B'` is well formed and holds the disclosed values, not yet verified.
pub struct RequestProof<'a> {
    statement: Statement<'a>,
    commitment: G1Affine,
    /// The response for `-rho`, in BBS only.
    scale_response: Option<Scalar>,
    hidden_responses: Vec<Scalar>,
    challenge: Scalar,
}

impl<'a> RequestProof<'a> {
    /// Reads a proof that claims the `disclosed` positions and values, given in any order.
    pub fn parse(
        context: &'a Context,
        commitment: &[u8; G1_BYTES],
        disclosed: &[(usize, Scalar)],
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let statement = Statement::new(context, disclosed)?;
        let commitment = decode_g1(commitment).map_err(|_| Error::InvalidCommitment)?;
        Reader::whole(bytes, |reader| {
            let is_scaled = context.scheme() == Scheme::Bbs;
            let scale_response = is_scaled.then(|| read_nonzero_scalar(reader)).transpose()?;
            let hidden_responses = statement.read_responses(reader)?;
            let challenge = read_nonzero_scalar(reader)?;
            Ok(Self { statement, commitment, scale_response, hidden_responses, challenge })
        })
        .map_err(|_: Malformed| Error::InvalidProof)
    }

    /// Big-endian scalars: the responses for `-rho` or `s0` and each hidden message, then the
    /// challenge.
    pub fn to_bytes(&self) -> Vec<u8> {
        let responses = self.scale_response.iter().chain(&self.hidden_responses);
        responses.chain([&self.challenge]).flat_map(Scalar::to_bytes_be).collect()
    }

    /// The challenge.
    pub fn challenge(&self) -> &Scalar {
        &self.challenge
    }

    /// `nonce + challenge * message` for the message at `position`, if that is hidden.
    pub fn response(&self, position: usize) -> Option<&Scalar> {
        self.statement.find(&self.hidden_responses, position)
    }

    /// Checks the proof, after which `B'` may be signed.
    pub fn verify(&self, binding: &Digest) -> Result<SigningBase, Error> {
        let Self { statement, commitment, .. } = self;
        // The factor of B' is the secret -rho in BBS, and the public -1 in BBS+.
        let scaled = self.scale_response.map(|response| ((*commitment).into(), response));
        let unscaled = scaled.is_none().then(|| ((*commitment).into(), -Scalar::ONE));
        let first_message = implied_first_message(
            statement.hidden_terms(self.hidden_responses.iter().copied()).chain(scaled),
            statement.public_terms().chain(unscaled),
            &self.challenge,
        );
        if challenge(statement, commitment, &first_message, binding) != self.challenge {
            return Err(Error::InvalidProof);
        }
        Ok(SigningBase::proved(statement.context, *commitment))
    }
}

pub(super) fn challenge(
    statement: &Statement,
    commitment: &G1Affine,
    first_message: &G1Projective,
    binding: &Digest,
) -> Scalar {
    let context = statement.context;
    let mut transcript = Transcript::new("bbs/blind-request");
    transcript
        .field(binding)
        .field([context.scheme() as u8, context.interface.suite as u8])
        // The domain is a hash of the key, the generators and the header.
        .field(context.domain.to_bytes_be())
        .number(context.message_count())
        .field(commitment.to_compressed())
        .number(statement.disclosed.len());
    for (slot, value) in &statement.disclosed {
        transcript.number(*slot).field(value.to_bytes_be());
    }
    challenge_scalar(transcript.field(first_message.to_compressed()))
}
