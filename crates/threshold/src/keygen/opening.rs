//! The commit-and-prove functionality of Protocol 9.1: a salted hash of Fischlin proofs.

use quorate_curve::{G2Affine, decode_g2, generator_g2_times};
use quorate_wire::{Digest, Reader, Transcript, Writer};
use quorate_zk::fischlin::Proof;
use rand_core::CryptoRng;

use crate::ceremony::Fault;
use crate::committee::{Purpose, Shares};
use crate::sharing::Party;

const SALT_BYTES: usize = 32;

/// A party's public share P(i) for each purpose.
pub(super) type PublicShares = Vec<G2Affine>;

/// A party's public shares, and the opening that reveals and proves them.
pub(super) fn create(
    context: &Digest,
    party: Party,
    shares: &Shares,
    rng: &mut impl CryptoRng,
) -> (PublicShares, Vec<u8>) {
    let mut salt = [0; SALT_BYTES];
    rng.fill_bytes(&mut salt);
    let mut writer = Writer::new();
    writer.array(salt);
    let points = Purpose::ALL.map(|purpose| {
        let context = proof_context(context, purpose, party);
        let share = &shares[purpose.index()];
        let (point, proof) = Proof::create_with(&context, share, generator_g2_times, rng);
        let point = G2Affine::from(point);
        proof.write(writer.array(point.to_compressed()));
        point
    });
    (points.to_vec(), writer.finish())
}

/// The commitment to an opening.
pub(super) fn commitment(context: &Digest, party: Party, opening: &[u8]) -> Digest {
    let mut transcript = Transcript::new("keygen-commitment");
    transcript.field(context).number(party.number()).field(opening).digest()
}

/// Checks an opening against its commitment, then its points and their proofs.
pub(super) fn check(
    context: &Digest,
    party: Party,
    opening: &[u8],
    committed: &Digest,
) -> Result<PublicShares, Fault> {
    if commitment(context, party, opening) != *committed {
        return Err(Fault::Opening);
    }
    Reader::whole(opening, |reader| {
        reader.take(SALT_BYTES)?;
        let points = Purpose::ALL.into_iter().map(|purpose| {
            let point = decode_g2(reader.array()?)?;
            let context = proof_context(context, purpose, party);
            Proof::read(reader)?
                .verify_with(&context, &point.into(), generator_g2_times)
                .then_some(point)
                .ok_or(Fault::Proof(purpose))
        });
        points.collect()
    })
}

fn proof_context(context: &Digest, purpose: Purpose, prover: Party) -> Digest {
    let mut transcript = Transcript::new("keygen-proof");
    transcript.field(context).number(purpose.index()).number(prover.number()).digest()
}
