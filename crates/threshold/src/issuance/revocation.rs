//! Requests for the signature on an order or a head. One issuer acts as the wallet.

use quorate_bbs::blind::{Holder, SigningBase};
use quorate_bbs::{Context, PublicKey};
use quorate_credential::revocation::{Head, Statement, check_version};
use quorate_curve::Scalar;
use quorate_wire::{Malformed, Wire, decode, encode};
use rand_core::CryptoRng;

use super::dispatch::{Dispatch, Quotient, Work};
use super::session::Task;
use super::{Addressed, Checked, Error, RequestKind, Route};
use crate::committee::{Committee, Purpose};
use crate::revocation::RevocationOrder;

/// The most seconds between a new head's time and a signer's clock.
const MAX_SKEW: u64 = 60;

/// What is to be signed.
#[derive(Wire)]
pub enum RevocationSubject {
    /// A signer must also find that its own orders give this list.
    Head(Head),
    /// A signer must also have its operator's approval, for the account's current generation.
    Order(RevocationOrder),
}

/// An issuer that waits for the replies to one request.
pub struct Pending {
    dispatch: Dispatch,
    context: Context,
    holder: Holder,
    bytes: Vec<u8>,
}

impl RevocationSubject {
    /// Makes the request, which is the same for each signer.
    pub fn request(
        &self,
        committee: &Committee,
        route: &Route,
        rng: &mut impl CryptoRng,
    ) -> Result<(Pending, Vec<Vec<u8>>), Error> {
        let (context, bytes) = self.statement(committee)?;
        let holder = Holder::plain(&context, &[context.message_scalar(&bytes)])?;
        let (kind, e0) = (RequestKind::Revocation, Scalar::default().into());
        let work = Work { kind, purpose: Purpose::Bbs, subject: &encode(self), e0 };
        let (dispatch, requests) =
            Dispatch::send(committee, route, work, |_, _, _| Ok(Vec::new()), rng)?;
        Ok((Pending { dispatch, context, holder, bytes }, requests))
    }

    /// Checks a request of [`RequestKind::Revocation`], as far as needs no records.
    pub fn check(
        committee: &Committee,
        addressed: &Addressed,
        now: u64,
    ) -> Result<(Self, Checked), Error> {
        let Addressed { request, token, evidence, .. } = addressed;
        if (request.kind(), request.purpose()) != (RequestKind::Revocation, Purpose::Bbs) {
            return Err(Error::WrongKey);
        }
        if request.masked || !token.is_empty() || !evidence.is_empty() {
            return Err(Malformed("a mask, a token or evidence for an order or a head").into());
        }
        let subject = decode(request.subject())?;
        match &subject {
            Self::Order(order) => order.check_new(committee.roster(), now)?,
            Self::Head(head) if head.time.abs_diff(now) > MAX_SKEW => return Err(Error::Expired),
            Self::Head(head) => check_version(head.version)?,
        }
        let (context, bytes) = subject.statement(committee)?;
        let base = SigningBase::plain(&context, &[context.message_scalar(&bytes)])?;
        Ok((subject, addressed.checked(Task::Sign(base))))
    }

    fn statement(&self, committee: &Committee) -> Result<(Context, Vec<u8>), Error> {
        let (statement, bytes) = match self {
            Self::Head(head) => (Statement::Head, encode(head)),
            Self::Order(order) => (Statement::Order, encode(order)),
        };
        Ok((statement.context(&PublicKey::from_point(*committee.public_key(Purpose::Bbs)))?, bytes))
    }
}

impl Pending {
    /// The signed bytes, and then their verified signature.
    pub fn finish(self, replies: &[&[u8]]) -> Result<Vec<u8>, Error> {
        let Quotient { point, e, s } = self.dispatch.combine(replies)?;
        let signature = self.holder.finish(&self.context, point, e, s);
        Ok([self.bytes, signature.map_err(|_| Error::WrongResult)?.to_bytes()].concat())
    }
}
