//! Strong blindness (section 5.1): the wallet adds a secret e0 to e through one more multiplication
//! with each signer, which turns shares of r·(x + e) into shares of r·(x + e + e0).
//!
//! The wallet is Bob, and its message travels in the request. That is more than a saving of rounds:
//! a wallet that could supply e0 after seeing e would choose their sum, and so repeat it.

use quorate_curve::Scalar;
use quorate_ot::{AliceSetup, BOB_SETUP_BYTES, Bob, EXTENSION_BYTES, Extension, Multiplication};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Error, Request, Signer};
use crate::sharing::Party;

const VERSION: u8 = 1;

/// The wallet's seed trees and its first message of the multiplier.
pub(super) const MASK_BYTES: usize = BOB_SETUP_BYTES + EXTENSION_BYTES;

/// A signer's half of a base OT, which it sends a wallet ahead of one request.
///
/// It fixes the signer's OT secret, and each check on a wallet's message tests a guess at that. So
/// the first use consumes it, and a failed check ends that request and needs no ban.
pub struct MaskOffer(AliceSetup);

fn pair(committee: &Digest, signer: Party, nonce: &[u8; 32]) -> Digest {
    Transcript::new("wallet-pair").field(committee).number(signer.number()).field(nonce).digest()
}

impl MaskOffer {
    /// The state, and the message for a wallet.
    pub fn new(signer: &Signer, rng: &mut impl CryptoRng) -> (Self, Vec<u8>) {
        let mut nonce = [0; 32];
        rng.fill_bytes(&mut nonce);
        let (setup, points) =
            AliceSetup::begin(&pair(signer.committee().digest(), signer.party(), &nonce), rng);
        (Self(setup), Writer::new().u8(VERSION).array(nonce).array(points).finish())
    }

    /// The signer's share of e0 times `input`, and its answer to the wallet.
    pub(super) fn answer(
        self,
        request: &Request,
        mask: &[u8],
        input: &Scalar,
        rng: &mut impl CryptoRng,
    ) -> Result<(Zeroizing<Scalar>, Vec<u8>), Error> {
        let (trees, extension) = Reader::whole(mask, |reader| {
            Ok::<_, Malformed>((reader.take(BOB_SETUP_BYTES)?, Extension::parse(reader.rest())?))
        })?;
        let alice = self.0.finish(trees).map_err(|_| Error::BadMask)?;
        alice.respond(request.digest(), &extension, input, rng).map_err(|_| Error::BadMask)
    }
}

/// The wallet's side with one signer: its state, and the bytes for the request.
pub(super) fn start(
    request: &Request,
    signer: Party,
    mask_offer: &[u8],
    e0: &Scalar,
    rng: &mut impl CryptoRng,
) -> Result<(Multiplication, Vec<u8>), Error> {
    let (nonce, points) = Reader::whole(mask_offer, |reader| {
        reader.version(VERSION)?;
        Ok((reader.array()?, reader.rest()))
    })
    .map_err(|fault| Error::MalformedMessage(signer, fault))?;
    let (bob, trees) = Bob::set_up(&pair(&request.committee, signer, nonce), points, rng)
        .map_err(|error| Error::from_ot(signer, error))?;
    let (multiplication, extension) = bob.start(request.digest(), e0, rng);
    Ok((multiplication, [trees, extension].concat()))
}
