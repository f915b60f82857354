//! The wallet's side of threshold issuance.

use quorate_bbs::{MAX_MESSAGES, Scheme, Suite};
use quorate_threshold::committee::{Committee, Purpose};
use quorate_threshold::issuance::{Addressee, Error, MAX_LIFETIME, Replica, Route, raw};
use quorate_threshold::sharing::MAX_PARTIES;
use quorate_wasm_shared::{Failure, Outcome, Secret, binding, handles, messages, step, system_rng};
use quorate_wire::{Malformed, Reader};

pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Subject(error) => return crate::bbs::failure(error),
        Error::Credential(error) => return crate::presentation::failure(error),
        Error::TooLarge(..) => "limit-exceeded",
        Error::ReservedHeader => "invalid-argument",
        Error::MalformedMessage(..)
        | Error::BadResponse(_)
        | Error::RepliesDisagree
        | Error::WrongResult => "misbehaviour",
        _ => "internal",
    };
    let failure = Failure::sentence(code, &error);
    match error.culprit() {
        Some(culprit) => failure.by(culprit.number()),
        None => failure,
    }
}

/// Reads the time by the issuers' clocks, then each one's number, replica, token and optional greeting.
pub(crate) fn read_addressees(bytes: &[u8]) -> Result<(u64, Vec<Addressee<'_>>), Malformed> {
    Reader::whole(bytes, |reader| {
        let now = reader.u64()?;
        let addressees = reader.list(MAX_PARTIES, |reader| {
            let Replica { party, number: replica } = Replica::read(reader)?;
            Ok::<_, Malformed>(Addressee {
                party,
                replica,
                token: reader.text()?,
                greeting: reader.optional(Reader::bytes)?,
            })
        });
        Ok((now, addressees?))
    })
}

/// A request stays valid for half as long as issuers accept, which allows for clocks that differ.
pub(crate) fn read_route(bytes: &[u8]) -> Result<Route<'_>, Malformed> {
    let (now, signers) = read_addressees(bytes)?;
    Ok(Route { signers, expires: now + MAX_LIFETIME / 2 })
}

/// The digest of a committee's certificate, which its issuers greet with.
#[binding(committeeDigest)]
pub fn committee_digest(committee: u32) -> Outcome<Vec<u8>> {
    handles::with(committee, |committee: &mut Committee| committee.digest().to_vec())
}

/// A committee's public key for one purpose.
#[binding(committeeKey)]
pub fn committee_key(committee: u32, purpose: u8) -> Outcome<Vec<u8>> {
    let purpose = Purpose::from_code(purpose)?;
    handles::with(committee, |c: &mut Committee| c.public_key(purpose).to_compressed().to_vec())
}

/// Starts a request for raw messages. `order` is the scheme, suite, header, messages, hidden
/// positions and the seed of the blinding. Gives a handle, then the request for each signer.
#[binding(rawRequest)]
pub fn raw_request(committee: u32, order: Secret, route: &[u8]) -> Outcome<Vec<u8>> {
    let route = read_route(route)?;
    Reader::whole(&order, |reader| {
        let order = raw::Order {
            scheme: Scheme::from_code(reader.u8()?)?,
            suite: Suite::from_code(reader.u8()?)?,
            header: reader.bytes()?,
            messages: &reader.list(MAX_MESSAGES, Reader::bytes)?,
            hidden: &reader.list(MAX_MESSAGES, Reader::count)?,
            blinding: reader.array()?,
        };
        handles::with(committee, |committee: &mut Committee| {
            order.request(committee, &route, &mut system_rng())
        })?
        .map(step)
        .map_err(failure)
    })
}

/// Combines the replies to a request for raw messages into a verified signature.
#[binding(rawFinish)]
pub fn raw_finish(pending: u32, packed: &[u8]) -> Outcome<Vec<u8>> {
    let pending: raw::Pending = handles::take(pending)?;
    Ok(pending.finish(&messages(packed)?).map_err(failure)?.to_bytes())
}
