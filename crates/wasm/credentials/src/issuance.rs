//! The wallet's side of threshold issuance.

use quorate_bbs::{MAX_MESSAGES, Scheme, Suite};
use quorate_threshold::committee::{Committee, Purpose};
use quorate_threshold::issuance::{Error, raw};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Failure, Outcome, Secret, handles, system_rng};
use quorate_wire::{Malformed, Reader, Writer};
use wasm_bindgen::prelude::wasm_bindgen;

pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Subject(error) => return crate::bbs::failure(error),
        Error::TooLarge(..) => "limit-exceeded",
        Error::ReservedHeader => "invalid-argument",
        Error::MalformedMessage(..) | Error::RepliesDisagree | Error::WrongResult => "misbehaviour",
        _ => "internal",
    };
    let mut sentence = format!("{error}.");
    sentence[..1].make_ascii_uppercase();
    let failure = Failure::new(code, sentence);
    match error.culprit() {
        Some(culprit) => failure.by(culprit.number()),
        None => failure,
    }
}

/// Who a request goes to, and until when it is valid.
struct Addressees<'a> {
    expires: u64,
    /// Each signer with its token.
    signers: Vec<(Party, &'a str)>,
}

impl<'a> Addressees<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let signer = |reader: &mut Reader<'a>| Ok((Party::new(reader.count()?)?, reader.text()?));
        Ok(Self {
            expires: reader.u64()?,
            signers: reader.list::<_, Malformed>(MAX_PARTIES, signer)?,
        })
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
    let Addressees { expires, signers } = Reader::whole(signers, Addressees::read)?;
    Reader::whole(&order, |reader| {
        let order = raw::Order {
            scheme: Scheme::from_code(reader.u8()?)?,
            suite: Suite::from_code(reader.u8()?)?,
            header: reader.bytes()?,
            messages: &reader.list(MAX_MESSAGES, Reader::bytes)?,
            hidden: &reader.list(MAX_MESSAGES, Reader::count)?,
        };
        let (pending, requests) = handles::with(committee, |committee: &mut Committee| {
            order.request(committee, &signers, expires, &mut system_rng())
        })?
        .map_err(failure)?;
        Ok(Writer::new().u32(handles::insert(pending)).list(requests, Writer::bytes).finish())
    })
}

/// Combines the replies to a request for raw messages into a verified signature.
#[wasm_bindgen(js_name = rawFinish)]
pub fn raw_finish(pending: u32, replies: &[u8]) -> Outcome<Vec<u8>> {
    let pending: raw::Pending = handles::take(pending)?;
    let replies = Reader::whole(replies, |reader| reader.list(MAX_PARTIES, Reader::bytes))?;
    Ok(pending.finish(&replies).map_err(failure)?.to_bytes())
}
