//! The secret that ties credentials to one holder and gives the pseudonyms.

use quorate_curve::{G1Affine, G1Projective, G2_BYTES, Scalar, challenge_scalar, map_to_g1};
use quorate_wire::{Transcript, typescript};
use quorate_zk::pedersen::Opening;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

/// The length of a secret seed, of a holder or of a blinding.
#[typescript]
pub const SEED_BYTES: usize = 32;

/// A wallet's one secret. Every credential signs it, and no issuer or verifier sees it.
#[derive(Zeroize, ZeroizeOnDrop)]
pub struct HolderSecret([u8; SEED_BYTES]);

impl HolderSecret {
    /// From uniform bytes.
    pub fn from_seed(seed: &[u8; SEED_BYTES]) -> Self {
        Self(*seed)
    }

    /// The commitment to the secret that an account enrols with a committee. It is the same each
    /// time, and unlinkable across committees.
    pub fn commitment(&self, committee: &[u8; G2_BYTES]) -> G1Affine {
        self.opening(committee).commit().into()
    }

    pub(crate) fn scalar(&self) -> Zeroizing<Scalar> {
        challenge_scalar(Transcript::new("credential/holder-secret").field(self.0)).into()
    }

    pub(crate) fn opening(&self, committee: &[u8; G2_BYTES]) -> Opening {
        let mut transcript = Transcript::new("credential/enrolment-blinding");
        let blinding = challenge_scalar(transcript.field(self.0).field(committee));
        Opening { value: *self.scalar(), blinding }
    }
}

/// The point that the secret multiplies to give a pseudonym. The wallet hashes it itself, since two
/// verifiers that could name one point would link the holder.
pub(crate) fn pseudonym_base(
    committee: &[u8; G2_BYTES],
    origin: &str,
    scope: &str,
) -> G1Projective {
    let mut transcript = Transcript::new("credential/pseudonym-base");
    map_to_g1(&transcript.field(committee).field(origin).field(scope).output())
}
