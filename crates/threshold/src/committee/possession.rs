//! A Schnorr signature on the certificate by a member's share of the BBS key.
//!
//! That key names the committee to wallets and verifiers. Without these signatures, anyone could
//! copy it into a certificate of their own and go by another committee's name.

use quorate_curve::{
    G2Affine, G2Projective, Group, Scalar, challenge_scalar, decode_scalar, generator_g2_times,
};
use quorate_wire::{Digest, Transcript};
use zeroize::Zeroizing;

/// The challenge and the response.
pub(super) type Possession = [[u8; 32]; 2];

pub(super) fn prove(digest: &Digest, share: &Scalar) -> Possession {
    // As in EdDSA, one nonce can only ever meet one challenge.
    let mut nonce = Transcript::new("possession-nonce");
    let nonce = Zeroizing::new(challenge_scalar(
        nonce.field(Zeroizing::new(share.to_bytes_be())).field(digest),
    ));
    let [point, first_message] = [share, &nonce].map(generator_g2_times);
    let challenge = challenge(digest, &point, &first_message);
    [challenge, *nonce + challenge * share].map(|scalar| scalar.to_bytes_be())
}

pub(super) fn verify(digest: &Digest, point: &G2Affine, proof: &[[u8; 32]]) -> bool {
    let [claimed, response] = proof else { return false };
    let (Ok(claimed), Ok(response)) = (decode_scalar(claimed), decode_scalar(response)) else {
        return false;
    };
    let first_message = G2Projective::generator() * response - point * claimed;
    challenge(digest, &point.into(), &first_message) == claimed
}

fn challenge(digest: &Digest, point: &G2Projective, first_message: &G2Projective) -> Scalar {
    let mut transcript = Transcript::new("possession");
    transcript.field(digest).field(point.to_compressed()).field(first_message.to_compressed());
    challenge_scalar(&transcript)
}
