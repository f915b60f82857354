//! A wallet's request, from its envelope to what the policy may see.

use quorate_bbs::{Scheme, Suite};
use quorate_threshold::committee::Purpose;
use quorate_threshold::issuance::credential::CredentialView;
use quorate_threshold::issuance::{Addressed, RequestKind, evaluation, raw};
use quorate_wasm_shared::{Handle, Outcome, binding, handles};
use quorate_wire::{Digest, Wire};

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

/// A request whose proofs hold. One for an evaluation has neither view.
#[derive(Wire)]
pub struct CheckedRequest {
    handle: Handle,
    raw: Option<RawView>,
    credential: Option<CredentialView>,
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
    account: Option<String>,
    now: u64,
) -> Outcome<CheckedRequest> {
    let addressed: Addressed = handles::take(admitted)?;
    let (checked, raw, credential) =
        with_signer(signer, |signer| match addressed.request.kind() {
            RequestKind::Messages => {
                let (subject, checked) = raw::Subject::check(signer.committee(), &addressed)?;
                let raw::Subject { scheme, suite, header, messages, .. } = subject;
                let messages = messages.iter().map(|message| message.map(Vec::from)).collect();
                Ok((
                    checked,
                    Some(RawView { scheme, suite, header: header.into(), messages }),
                    None,
                ))
            }
            RequestKind::Evaluation => Ok((evaluation::check(&addressed)?, None, None)),
            RequestKind::Credential => {
                let (view, checked) =
                    CredentialView::check(signer.committee(), &addressed, account.as_deref(), now)?;
                Ok((checked, None, Some(view)))
            }
        })?;
    let handle = handles::insert((checked, account.unwrap_or_default()));
    Ok(CheckedRequest { handle, raw, credential })
}
