//! The wallet's side of enrolment and of a request for a credential.

use quorate_credential::{
    Contents, ContentsFields, HolderSecret, Question, QuestionFields, SEED_BYTES,
};
use quorate_threshold::committee::{Committee, Purpose};
use quorate_threshold::enrolment::reservation::Reservation;
use quorate_threshold::enrolment::{Certificate, Enrolment};
use quorate_threshold::issuance::credential::{self, Issued};
use quorate_threshold::issuance::{Error, RequestKind};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Handle, Outcome, Step, binding, handles, system_rng};
use quorate_wire::{Reader, Wire, Writer};

use crate::issuance::{RouteFields, failure};

/// The credential that a wallet wants issued.
#[derive(Wire)]
pub struct CredentialOrder<'a> {
    /// The credential itself, or its copy.
    kind: RequestKind,
    /// Of the holder's secret.
    seed: &'a [u8; SEED_BYTES],
    /// The name of the type.
    name: &'a str,
    /// The secret seed of the blinding.
    blinding: &'a [u8; SEED_BYTES],
    contents: ContentsFields<'a>,
    /// The certificate of the account's enrolment.
    enrolment: Option<&'a [u8]>,
    /// For each signer, what it is shown beyond what the definition requires.
    #[wire(max = MAX_PARTIES)]
    questions: Vec<QuestionFields>,
}

/// An enrolment that has begun, with the requests to each issuer that make and that end its reservation.
#[derive(Wire)]
pub struct EnrolmentRequests {
    handle: Handle,
    reserve: Vec<Vec<u8>>,
    release: Vec<Vec<u8>>,
}

/// One issuer's answer in a round of enrolment.
#[derive(Wire)]
pub struct EnrolmentReply<'a> {
    issuer: usize,
    reply: &'a [u8],
}

/// Starts a request for a credential. The step has the request for each signer.
#[binding(credentialRequest)]
pub fn credential_request(
    committee: Handle,
    order: CredentialOrder,
    route: RouteFields,
) -> Outcome<Step> {
    let route = route.check()?;
    let request = |committee: &mut Committee| {
        let definition = committee.roster().credential(order.name).ok_or(Error::UnknownType)?;
        let certificate = order.enrolment.map(|bytes| Reader::whole(bytes, Certificate::read));
        let extras = order.questions.into_iter().map(|fields| Question::new(fields, definition));
        let kind = order.kind;
        let order = credential::Order {
            definition,
            secret: &HolderSecret::from_seed(order.seed),
            blinding: order.blinding,
            contents: Contents::new(&order.contents, definition)?,
            certificate: certificate.transpose()?,
            extras: extras.collect::<Result<_, _>>()?,
        };
        order.request_as(kind, committee, &route, &mut system_rng())
    };
    handles::with(committee, request)?.map(Step::new).map_err(failure)
}

/// Combines the replies to a request for a credential into a verified signature.
#[binding(credentialFinish)]
pub fn credential_finish(pending: Handle, replies: Vec<&[u8]>) -> Outcome<Issued> {
    let pending: credential::Pending = handles::take(pending)?;
    pending.finish(&replies).map_err(failure)
}

/// Starts an enrolment of the holder's secret.
#[binding(enrolmentRequest)]
pub fn enrolment_request(
    committee: Handle,
    seed: &[u8; SEED_BYTES],
    valid_for: u32,
    route: RouteFields,
) -> Outcome<EnrolmentRequests> {
    let (secret, RouteFields { now, issuers }) = (HolderSecret::from_seed(seed), route);
    handles::with(committee, |committee: &mut Committee| {
        let commitment = secret.commitment(&committee.public_key(Purpose::Bbs).to_compressed());
        let reservation = Reservation::new(Enrolment::new(commitment, now, valid_for.into()), now);
        let reserve = issuers.iter().map(|issuer| reservation.reserve(committee, issuer.token));
        let release = issuers.iter().map(|issuer| reservation.release(committee, issuer.token));
        let handle = handles::insert(reservation);
        EnrolmentRequests { handle, reserve: reserve.collect(), release: release.collect() }
    })
}

/// The request to commit, if these grants are enough.
#[binding(enrolmentCommit)]
pub fn enrolment_commit(
    committee: Handle,
    reservation: Handle,
    grants: Vec<EnrolmentReply>,
) -> Outcome<Option<Vec<u8>>> {
    let reservation = handles::with(reservation, |reservation: &mut Reservation| *reservation)?;
    let grants = by_party(grants)?;
    handles::with(committee, |committee: &mut Committee| reservation.commit(committee, &grants))
}

/// The certificate, if these acknowledgements make one.
#[binding(enrolmentCertify)]
pub fn enrolment_certify(
    committee: Handle,
    reservation: Handle,
    replies: Vec<EnrolmentReply>,
) -> Outcome<Option<Vec<u8>>> {
    let enrolment = handles::with(reservation, |it: &mut Reservation| it.enrolment)?;
    let replies = by_party(replies)?;
    let certificate = handles::with(committee, |c: &mut Committee| enrolment.certify(c, &replies))?;
    Ok(certificate.map(|certificate| certificate.write(&mut Writer::new()).finish()))
}

fn by_party(replies: Vec<EnrolmentReply<'_>>) -> Outcome<Vec<(Party, &[u8])>> {
    replies.into_iter().map(|each| Ok((Party::new(each.issuer)?, each.reply))).collect()
}
