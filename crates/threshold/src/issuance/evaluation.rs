//! Oblivious evaluation of the [VRF](crate::vrf) (section 5.3).
//!
//! The wallet splits the input's scalar into a uniform share for each signer and e0, which goes
//! through the [multiplier](super::mask). The paper has each signer use its share as e, but step 11
//! needs one common e. So each adds its share to its key input instead, and the common e is zero.
//!
//! Were e0 the input itself, a signer could test a guess by shifting its input to the multiplier.

use quorate_curve::{G1Affine, G2Affine, Scalar, decode_scalar, random_scalar};
use quorate_wire::{Malformed, Reader};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::dispatch::{Dispatch, Work};
use super::session::Task;
use super::{Addressed, Checked, Error, RequestKind, Route};
use crate::committee::{Committee, Purpose};
use crate::vrf::{self, Evaluation};

/// A wallet that waits for the replies to one request.
pub struct Pending {
    dispatch: Dispatch,
    key: G2Affine,
    input: Zeroizing<Scalar>,
}

/// Makes the request for each signer. The route must have their mask offers.
pub fn request(
    committee: &Committee,
    input: &[u8],
    route: &Route,
    rng: &mut impl CryptoRng,
) -> Result<(Pending, Vec<Vec<u8>>), Error> {
    if !route.is_masked() {
        return Err(Error::NoMaskOffer);
    }
    let input = vrf::input_scalar(input);
    let shares = Zeroizing::new(Vec::from_iter(route.signers.iter().map(|_| random_scalar(rng))));
    let e0 = Zeroizing::new(*input - shares.iter().sum::<Scalar>());
    let work = Work { kind: RequestKind::Evaluation, purpose: Purpose::Vrf, subject: &[], e0 };
    let share = |index: usize, _: &_, _: &mut _| Ok(shares[index].to_bytes_be().to_vec());
    let (dispatch, requests) = Dispatch::send(committee, route, work, share, rng)?;
    Ok((Pending { dispatch, key: *committee.public_key(Purpose::Vrf), input }, requests))
}

impl Pending {
    /// Reconstructs the proof and verifies it under the key in the wallet's committee file.
    ///
    /// A signer can make this fail unless the input is one that it has guessed. So whatever it can
    /// see of a failure, a retry above all, answers that guess.
    pub fn finish(self, replies: &[&[u8]]) -> Result<Evaluation, Error> {
        let proof = G1Affine::from(self.dispatch.combine(replies)?.point);
        Evaluation::checked(&self.key, &self.input, &proof).ok_or(Error::WrongResult)
    }
}

/// Checks a request of [`RequestKind::Evaluation`]. The wallet picks e freely here, which under a
/// credential key would let it turn one signature into others, so no other key is ever used.
pub fn check(addressed: &Addressed) -> Result<Checked, Error> {
    let request = &addressed.request;
    if (request.kind(), request.purpose()) != (RequestKind::Evaluation, Purpose::Vrf) {
        return Err(Error::WrongKey);
    }
    if !request.masked || !request.subject().is_empty() {
        return Err(Malformed("an evaluation with a subject or without a mask").into());
    }
    let share = decode_scalar(Reader::whole(&addressed.evidence, Reader::array)?)?;
    Ok(addressed.checked(Task::Evaluate(share.into())))
}
