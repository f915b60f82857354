//! The bindings that the modules of wallets and issuers both have.

use quorate_bbs::PublicKey;
use quorate_credential::revocation::SignedHead;
use quorate_threshold::committee::{CertificateFields, Committee, Error, read_ancestors};
use quorate_threshold::enrolment;
use quorate_wasm_shared::{ErrorCode, Failure, Outcome, binding};
use quorate_wire::Digest;

/// The certificate with these fields. It checks nothing.
#[binding(certificateEncode)]
pub fn certificate_encode(fields: CertificateFields) -> Outcome<Vec<u8>> {
    Ok(fields.to_certificate())
}

/// The fields of a certificate. It checks nothing but their shape.
#[binding(certificateDecode)]
pub fn certificate_decode(certificate: &[u8]) -> Outcome<CertificateFields> {
    CertificateFields::from_certificate(certificate).map_err(refused)
}

/// Checks a certificate completely, also as the successor of a trusted one, and returns its digest.
/// `ancestors` are trusted certificates before that one, newest first.
#[binding(certificateCheck)]
pub fn certificate_check(
    certificate: &[u8],
    parent: Option<&[u8]>,
    ancestors: Vec<&[u8]>,
) -> Outcome<Digest> {
    let ancestors = read_ancestors(&ancestors).map_err(refused)?;
    Ok(*Committee::decode_in_chain(certificate, parent, &ancestors).map_err(refused)?.digest())
}

/// How many issuers must acknowledge an enrolment.
#[binding(enrolmentQuorum)]
pub fn enrolment_quorum(threshold: usize, size: usize) -> Outcome<usize> {
    Ok(enrolment::quorum_of(threshold, size))
}

/// Checks that the committee with this BBS key signed a head, and that it is usable at `time`.
#[binding(headCheck)]
pub fn head_check(committee: &[u8], head: SignedHead, time: u64) -> Outcome<()> {
    let checked = PublicKey::from_bytes(committee).map_err(Into::into);
    let checked = checked.and_then(|key| head.check(&key, time));
    checked.map_err(|error| Failure::sentence(ErrorCode::InvalidList, error))
}

/// The `QuorateError` for a certificate that is not valid.
pub fn refused(error: Error) -> Failure {
    let (code, remedy) = match error {
        Error::Version(_) => (ErrorCode::UnsupportedVersion, "Update Quorate."),
        _ => (ErrorCode::InvalidCommittee, "Get an unchanged copy from the committee's operators."),
    };
    Failure::new(code, format_args!("The committee file is refused: {error}. {remedy}"))
}
