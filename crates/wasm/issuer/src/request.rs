//! A wallet's request, from its envelope to what the policy may see.

use quorate_bbs::{Scheme, Suite};
use quorate_threshold::committee::Purpose;
use quorate_threshold::issuance::credential::CredentialView;
use quorate_threshold::issuance::revocation::RevocationSubject;
use quorate_threshold::issuance::{Addressed, Checked, RequestKind, copy, evaluation, raw};
use quorate_wasm_shared::{Handle, Outcome, binding, handles};
use quorate_wire::{Digest, Wire};

use crate::enrolment::AccountFields;
use crate::signing::with_signer;

/// The envelope of a request that has passed the cheap checks.
#[derive(Wire)]
pub struct Admission {
    digest: Digest,
    /// Names what is to be signed.
    ticket: Digest,
    /// In Unix seconds.
    expires: u64,
    kind: RequestKind,
    key: Purpose,
    signers: Vec<usize>,
    /// Of each signer.
    replicas: Vec<usize>,
    token: Option<String>,
    handle: Handle,
}

/// A request whose proofs hold. It has the view of its kind, or for an evaluation none.
#[derive(Wire)]
pub struct CheckedRequest {
    handle: Handle,
    raw: Option<RawView>,
    credential: Option<CredentialView>,
    revocation: Option<RevocationSubject>,
}

/// What a signer sees of raw messages.
#[derive(Wire)]
struct RawView {
    scheme: Scheme,
    suite: Suite,
    header: Vec<u8>,
    /// Absent where one is hidden.
    messages: Vec<Option<Vec<u8>>>,
}

/// Checks a request's envelope.
#[binding(requestAdmit)]
pub fn request_admit(signer: Handle, request: &[u8], now: u64) -> Outcome<Admission> {
    let addressed = with_signer(signer, |signer| signer.admit(request, now))?;
    let Addressed { request, token, .. } = &addressed;
    Ok(Admission {
        digest: *request.digest(),
        ticket: with_signer(signer, |signer| request.ticket(signer.committee()))?,
        expires: request.expires(),
        kind: request.kind(),
        key: request.purpose(),
        signers: request.replicas().iter().map(|replica| replica.party.number()).collect(),
        replicas: request.replicas().iter().map(|replica| replica.number.into()).collect(),
        token: (!token.is_empty()).then(|| token.clone()),
        handle: handles::insert(addressed),
    })
}

/// Marks an admitted request as used. Signers that share links must all claim on the same one.
#[binding(requestClaim)]
pub fn request_claim(signer: Handle, admitted: Handle, now: u64) -> Outcome<()> {
    let addressed: Addressed = handles::take(admitted)?;
    with_signer(signer, |signer| signer.claim(&addressed.request, now))
}

/// Checks an admitted request's subject and proofs.
#[binding(requestCheck)]
pub fn request_check(
    signer: Handle,
    admitted: Handle,
    account: Option<AccountFields>,
    now: u64,
) -> Outcome<CheckedRequest> {
    let addressed: Addressed = handles::take(admitted)?;
    let account = account.map(AccountFields::check).transpose()?;
    let (mut raw, mut credential, mut revocation) = (None, None, None);
    let checked = with_signer(signer, |signer| match addressed.request.kind() {
        RequestKind::Messages => {
            let (subject, checked) = raw::Subject::check(signer.committee(), &addressed)?;
            let raw::Subject { scheme, suite, header, messages, .. } = subject;
            let messages = messages.iter().map(|message| message.map(Vec::from)).collect();
            raw = Some(RawView { scheme, suite, header: header.into(), messages });
            Ok(checked)
        }
        RequestKind::Evaluation => evaluation::check(&addressed),
        RequestKind::Credential | RequestKind::Copy => {
            let (view, checked) =
                CredentialView::check(signer.committee(), &addressed, account, now)?;
            credential = Some(view);
            Ok(checked)
        }
        RequestKind::Revocation => {
            let (subject, checked) = RevocationSubject::check(signer.committee(), &addressed, now)?;
            revocation = Some(subject);
            Ok(checked)
        }
    })?;
    let handle = handles::insert((checked, account.map_or("", |it| it.name).to_owned()));
    Ok(CheckedRequest { handle, raw, credential, revocation })
}

/// Gives a checked request for a W3C copy what is to be signed.
#[binding(requestCopy)]
pub fn request_copy(
    signer: Handle,
    checked: Handle,
    header: &[u8; copy::HEADER_BYTES],
    messages: Vec<&[u8]>,
) -> Outcome<Handle> {
    let (checked, account): (Checked, String) = handles::take(checked)?;
    let checked =
        with_signer(signer, |signer| checked.for_copy(signer.committee(), header, &messages))?;
    Ok(handles::insert((checked, account)))
}
