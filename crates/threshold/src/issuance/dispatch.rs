//! The wallet's side of any request: addressing it, and reconstruction (steps 12 and 17).

use quorate_curve::{Field, G1Projective, Group, Scalar, sum_secret};
use quorate_ot::Multiplication;
use quorate_wire::{Digest, Reader};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::reply::Reply;
use super::{Error, Request, RequestKind, mask};
use crate::committee::{Committee, Purpose};
use crate::sharing::Party;

/// Who a request goes to.
pub struct Route<'a> {
    /// The signers, ascending.
    pub signers: Vec<Addressee<'a>>,
    /// When the request expires, in Unix seconds.
    pub expires: u64,
}

/// One signer of a request.
pub struct Addressee<'a> {
    /// Its number.
    pub party: Party,
    /// Which of its replicas gets the request.
    pub replica: u8,
    /// The wallet's sign-in token for it; empty if it has none.
    pub token: &'a str,
    /// Its [`MaskOffer`](super::MaskOffer). With one from every signer, e stays secret from them all.
    pub mask_offer: Option<&'a [u8]>,
}

impl Route<'_> {
    pub(super) fn is_masked(&self) -> bool {
        self.signers.iter().any(|signer| signer.mask_offer.is_some())
    }
}

/// What is asked of the signers.
pub(super) struct Work<'a> {
    pub kind: RequestKind,
    pub purpose: Purpose,
    pub subject: &'a [u8],
    /// What the wallet adds to e, on a masked route.
    pub e0: Zeroizing<Scalar>,
}

/// A request that has been sent.
pub(super) struct Dispatch {
    request: Request,
    e0: Zeroizing<Scalar>,
    /// One for each signer, on a masked route.
    multiplications: Vec<Multiplication>,
}

/// The signing base divided by x + e, if the signers were honest. It is yet to be verified.
pub(super) struct Quotient {
    pub point: G1Projective,
    /// The signers' e, plus e0.
    pub e: Scalar,
    /// The signers' part of s; zero but in BBS+.
    pub s: Scalar,
}

impl Dispatch {
    /// Gives the request for each signer. `evidence` gets a signer's place on the route, and the
    /// value to bind its proofs to.
    pub fn send<R: CryptoRng>(
        committee: &Committee,
        route: &Route,
        work: Work,
        mut evidence: impl FnMut(usize, &Digest, &mut R) -> Result<Vec<u8>, Error>,
        rng: &mut R,
    ) -> Result<(Self, Vec<Vec<u8>>), Error> {
        let request = Request::new(committee, route, &work, rng)?;
        let e0 = if request.masked { work.e0 } else { Scalar::ZERO.into() };
        let (mut multiplications, mut requests) = (Vec::new(), Vec::new());
        for (index, &Addressee { party, token, mask_offer, .. }) in route.signers.iter().enumerate()
        {
            let evidence = evidence(index, &request.binding(party, token), rng)?;
            let mut bytes = Vec::new();
            if request.masked {
                let multiplication;
                (multiplication, bytes) =
                    mask::start(&request, party, mask_offer.ok_or(Error::NoMaskOffer)?, &e0, rng)?;
                multiplications.push(multiplication);
            }
            requests.push(request.address(token, &evidence, &bytes)?);
        }
        Ok((Self { request, e0, multiplications }, requests))
    }

    /// Combines the replies, given in the order of the signers.
    pub fn combine(self, replies: &[&[u8]]) -> Result<Quotient, Error> {
        let Self { request, e0, multiplications } = self;
        let signers = request.signers();
        if replies.len() != signers.len() {
            return Err(Error::WrongMessageCount);
        }
        let decode = |(&signer, bytes): (_, &&[u8])| {
            Reader::whole(bytes, |reader| Reply::read(reader, request.masked))
                .map_err(|fault| Error::MalformedMessage(signer, fault))
        };
        let (replies, responses): (Vec<_>, Vec<_>) =
            signers.iter().zip(replies).map(decode).collect::<Result<_, _>>()?;
        let &Reply { e, s, .. } = replies.first().ok_or(Error::WrongMessageCount)?;
        if replies.iter().any(|reply| (reply.e, reply.s) != (e, s)) {
            return Err(Error::RepliesDisagree);
        }
        let mut u = Zeroizing::new(replies.iter().map(|reply| reply.u).sum::<Scalar>());
        for ((multiplication, response), &signer) in
            multiplications.into_iter().zip(responses.iter().flatten()).zip(signers)
        {
            *u += *multiplication.finish(response).map_err(|_| Error::BadResponse(signer))?;
        }
        let inverse = u.invert().into_option().ok_or(Error::WrongResult)?;
        let sum = replies.iter().fold(G1Projective::identity(), |sum, reply| sum + reply.r_point);
        if sum.is_identity().into() {
            return Err(Error::WrongResult);
        }
        Ok(Quotient { point: sum_secret([(sum.into(), inverse)]), e: e + *e0, s })
    }
}
