//! The wallet's side of enrolment and of a request for a credential.

use quorate_credential::{Contents, HolderSecret, Question};
use quorate_threshold::committee::{Committee, Purpose};
use quorate_threshold::enrolment::{self, Certificate, Enrolment};
use quorate_threshold::issuance::{Error, credential};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Outcome, Secret, binding, handles, messages, step, system_rng};
use quorate_wire::{Malformed, Reader, Writer};

use crate::issuance::{failure, read_addressees, read_route};

/// Starts a request for a credential. `order` is the holder's seed, the type, the seed of the
/// blinding, the contents, an optional certificate, and a question for each signer. Gives a step.
#[binding(credentialRequest)]
pub fn credential_request(committee: u32, order: Secret, route: &[u8]) -> Outcome<Vec<u8>> {
    let route = read_route(route)?;
    let request = |committee: &mut Committee| {
        Reader::whole(&order, |reader| {
            let secret = &HolderSecret::from_seed(reader.array()?);
            let definition =
                committee.roster().credential(reader.text()?).ok_or(Error::UnknownType)?;
            let order = credential::Order {
                definition,
                secret,
                blinding: reader.array()?,
                contents: Contents::read(reader, definition)?,
                certificate: reader.optional(Certificate::read)?,
                extras: reader.list(MAX_PARTIES, |reader| Question::read(reader, definition))?,
            };
            order.request(committee, &route, &mut system_rng())
        })
    };
    handles::with(committee, request)?.map(step).map_err(failure)
}

/// Combines the replies to a request for a credential into a verified signature.
#[binding(credentialFinish)]
pub fn credential_finish(pending: u32, packed: &[u8]) -> Outcome<Vec<u8>> {
    let pending: credential::Pending = handles::take(pending)?;
    Ok(pending.finish(&messages(packed)?).map_err(failure)?.to_bytes())
}

/// How many issuers must acknowledge an enrolment.
#[binding(enrolmentQuorum)]
pub fn enrolment_quorum(committee: u32) -> Outcome<usize> {
    handles::with(committee, |committee: &mut Committee| enrolment::quorum(committee))
}

/// Starts an enrolment of the holder's secret at the time that `issuers` gives. Gives a step.
#[binding(enrolmentRequest)]
pub fn enrolment_request(
    committee: u32,
    seed: Secret,
    valid_for: u32,
    issuers: &[u8],
) -> Outcome<Vec<u8>> {
    let (now, issuers) = read_addressees(issuers)?;
    let secret = HolderSecret::from_seed(Reader::whole(&seed, Reader::array)?);
    handles::with(committee, |committee: &mut Committee| {
        let commitment = secret.commitment(&committee.public_key(Purpose::Bbs).to_compressed());
        let enrolment = Enrolment::new(commitment, now, valid_for.into());
        step((
            enrolment,
            issuers.iter().map(|issuer| enrolment.request(committee, issuer.token)).collect(),
        ))
    })
}

/// The certificate, if these replies make one. Each follows its issuer's number.
#[binding(enrolmentCertify)]
pub fn enrolment_certify(
    committee: u32,
    enrolment: u32,
    packed: &[u8],
) -> Outcome<Option<Vec<u8>>> {
    let enrolment = handles::with(enrolment, |enrolment: &mut Enrolment| *enrolment)?;
    let replies = Reader::whole(packed, |reader| {
        reader.list(MAX_PARTIES, |reader| {
            Ok::<_, Malformed>((Party::new(reader.count()?)?, reader.bytes()?))
        })
    })?;
    let certificate = handles::with(committee, |c: &mut Committee| enrolment.certify(c, &replies))?;
    Ok(certificate.map(|certificate| certificate.write(&mut Writer::new()).finish()))
}
