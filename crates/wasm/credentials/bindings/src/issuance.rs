//! The wallet's side of threshold issuance.

use quorate_threshold::committee::Committee;
use quorate_threshold::issuance::raw::{self, RawOrder};
use quorate_threshold::issuance::{Addressee, Error, MAX_LIFETIME, Route};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{
    ErrorCode, Failure, Handle, Outcome, Step, binding, handles, system_rng,
};
use quorate_wire::Wire;

pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Subject(error) => return quorate_bbs_bindings::failure(error),
        Error::Credential(error) => return crate::presentation::failure(error),
        Error::TooLarge(..) => ErrorCode::LimitExceeded,
        Error::ReservedHeader | Error::ReservedLength => ErrorCode::InvalidArgument,
        Error::MalformedMessage(..)
        | Error::BadResponse(_)
        | Error::RepliesDisagree
        | Error::WrongResult => ErrorCode::Misbehaviour,
        _ => ErrorCode::Internal,
    };
    Failure::sentence(code, &error).by(error.culprit().map(Party::number))
}

/// Who a request goes to.
#[derive(Wire)]
pub struct RouteFields<'a> {
    /// The time by the issuers' clocks, in Unix seconds.
    pub(crate) now: u64,
    #[wire(max = MAX_PARTIES)]
    pub(crate) issuers: Vec<AddresseeFields<'a>>,
}

#[derive(Wire)]
pub(crate) struct AddresseeFields<'a> {
    issuer: usize,
    replica: u8,
    /// Empty if there is none.
    pub(crate) token: &'a str,
    mask_offer: Option<&'a [u8]>,
}

impl<'a> RouteFields<'a> {
    /// A request stays valid for half as long as issuers accept, which allows for clocks that differ.
    pub(crate) fn check(&self) -> Outcome<Route<'a>> {
        let signers = self.issuers.iter().map(|each| {
            let AddresseeFields { issuer, replica, token, mask_offer } = *each;
            Ok(Addressee { party: Party::new(issuer)?, replica, token, mask_offer })
        });
        Ok(Route {
            signers: signers.collect::<Outcome<_>>()?,
            expires: self.now + MAX_LIFETIME / 2,
        })
    }
}

/// Starts a request for raw messages. The step has the request for each signer.
#[binding(rawRequest)]
pub fn raw_request(committee: Handle, order: RawOrder, route: RouteFields) -> Outcome<Step> {
    let route = route.check()?;
    let request = |committee: &mut Committee| order.request(committee, &route, &mut system_rng());
    handles::with(committee, request)?.map(Step::new).map_err(failure)
}

/// Combines the replies to a request for raw messages into a verified signature.
#[binding(rawFinish)]
pub fn raw_finish(pending: Handle, replies: Vec<&[u8]>) -> Outcome<Vec<u8>> {
    let pending: raw::Pending = handles::take(pending)?;
    Ok(pending.finish(&replies).map_err(failure)?.to_bytes())
}
