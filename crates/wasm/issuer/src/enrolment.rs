//! The issuer's side of enrolment.

use quorate_channel::Identity;
use quorate_threshold::enrolment::Enrolment;
use quorate_wasm_shared::{Outcome, binding, handles};
use quorate_wire::{Reader, Writer};

use crate::signing::with_signer;

/// Checks a request. Gives the token, then the enrolment: its commitment and its end.
#[binding(enrolmentAdmit)]
pub fn enrolment_admit(signer: u32, request: &[u8], now: f64) -> Outcome<Vec<u8>> {
    let (enrolment, token) =
        with_signer(signer, |s| Enrolment::admit(s.committee(), request, now as u64))?;
    Ok(enrolment.write(Writer::new().bytes(token)).finish())
}

/// The reply to an enrolment that the caller has recorded for `account`.
#[binding(enrolmentAcknowledge)]
pub fn enrolment_acknowledge(
    signer: u32,
    identity: u32,
    enrolment: &[u8],
    account: &str,
) -> Outcome<Vec<u8>> {
    let enrolment = Reader::whole(enrolment, Enrolment::read)?;
    handles::with(identity, |identity: &mut Identity| {
        with_signer(signer, |signer| {
            Ok(enrolment.acknowledge(signer.committee(), identity, account))
        })
    })?
}
