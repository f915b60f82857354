//! The wallet's side of threshold issuance.

use quorate_bbs::{MAX_MESSAGES, Scheme, Suite};
use quorate_threshold::committee::{Committee, Purpose};
use quorate_threshold::issuance::{Error, MAX_LIFETIME, raw};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Failure, Outcome, Secret, handles, messages, step, system_rng};
use quorate_wire::{Malformed, Reader};
use wasm_bindgen::prelude::wasm_bindgen;

pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Subject(error) => return crate::bbs::failure(error),
        Error::Credential(error) => return crate::presentation::failure(error),
        Error::TooLarge(..) => "limit-exceeded",
        Error::ReservedHeader => "invalid-argument",
        Error::MalformedMessage(..) | Error::RepliesDisagree | Error::WrongResult => "misbehaviour",
        _ => "internal",
    };
    let failure = Failure::sentence(code, &error);
    match error.culprit() {
        Some(culprit) => failure.by(culprit.number()),
        None => failure,
    }
}

/// How many seconds a request stays valid: half of what issuers accept, for clocks that differ.
pub(crate) const REQUEST_LIFETIME: u64 = MAX_LIFETIME / 2;

/// Who a request goes to, and when.
pub(crate) struct Addressees<'a> {
    /// The time by the issuers' clocks, in Unix seconds.
    pub now: u64,
    /// Each signer with its token.
    pub signers: Vec<(Party, &'a str)>,
}

impl<'a> Addressees<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let signer = |reader: &mut Reader<'a>| Ok((Party::new(reader.count()?)?, reader.text()?));
        Ok(Self { now: reader.u64()?, signers: reader.list::<_, Malformed>(MAX_PARTIES, signer)? })
    }
}

/// The digest of a committee's certificate, which its issuers greet with.
#[wasm_bindgen(js_name = committeeDigest)]
pub fn committee_digest(committee: u32) -> Outcome<Vec<u8>> {
    handles::with(committee, |committee: &mut Committee| committee.digest().to_vec())
}

/// A committee's public key for one purpose.
#[wasm_bindgen(js_name = committeeKey)]
pub fn committee_key(committee: u32, purpose: u8) -> Outcome<Vec<u8>> {
    let purpose = Purpose::from_code(purpose)?;
    handles::with(committee, |c: &mut Committee| c.public_key(purpose).to_compressed().to_vec())
}

/// Starts a request for raw messages. `order` is the scheme, suite, header, messages and hidden
/// positions. Gives a handle, then the request for each signer.
#[wasm_bindgen(js_name = rawRequest)]
pub fn raw_request(committee: u32, order: Secret, signers: &[u8]) -> Outcome<Vec<u8>> {
    let Addressees { now, signers } = Reader::whole(signers, Addressees::read)?;
    Reader::whole(&order, |reader| {
        let order = raw::Order {
            scheme: Scheme::from_code(reader.u8()?)?,
            suite: Suite::from_code(reader.u8()?)?,
            header: reader.bytes()?,
            messages: &reader.list(MAX_MESSAGES, Reader::bytes)?,
            hidden: &reader.list(MAX_MESSAGES, Reader::count)?,
        };
        handles::with(committee, |committee: &mut Committee| {
            order.request(committee, &signers, now + REQUEST_LIFETIME, &mut system_rng())
        })?
        .map(step)
        .map_err(failure)
    })
}

/// Combines the replies to a request for raw messages into a verified signature.
#[wasm_bindgen(js_name = rawFinish)]
pub fn raw_finish(pending: u32, packed: &[u8]) -> Outcome<Vec<u8>> {
    let pending: raw::Pending = handles::take(pending)?;
    Ok(pending.finish(&messages(packed)?).map_err(failure)?.to_bytes())
}
