//! The issuer's side of enrolment.

use quorate_channel::Identity;
use quorate_curve::{G1_BYTES, decode_g1};
use quorate_threshold::committee::Committee;
use quorate_threshold::enrolment::Enrolment;
use quorate_threshold::enrolment::reservation::{EnrolmentStep, Reservation};
use quorate_wasm_shared::{Handle, Outcome, binding, handles};
use quorate_wire::Wire;

use crate::signing::with_signer;

/// A checked request of an enrolment.
#[derive(Wire)]
pub struct EnrolmentAdmission<'a> {
    step: EnrolmentStep,
    /// The account of a commit, or else the token.
    text: &'a str,
    reservation: ReservationFields,
}

/// A claim on an account. Times are in Unix seconds.
#[derive(Wire)]
pub struct ReservationFields {
    commitment: [u8; G1_BYTES],
    /// The end of the enrolment.
    until: u64,
    /// The end of the reservation.
    lapses: u64,
}

/// Checks a request.
#[binding(enrolmentAdmit)]
pub fn enrolment_admit(
    signer: Handle,
    request: &[u8],
    now: u64,
) -> Outcome<EnrolmentAdmission<'_>> {
    let (Reservation { enrolment: Enrolment { commitment, until }, lapses }, step, text) =
        with_signer(signer, |signer| Reservation::admit(signer.committee(), request, now))?;
    let reservation = ReservationFields { commitment: commitment.to_compressed(), until, lapses };
    Ok(EnrolmentAdmission { step, text, reservation })
}

/// The reply to a step that the caller has recorded for `account`.
#[binding(enrolmentReply)]
pub fn enrolment_reply(
    signer: Handle,
    identity: Handle,
    step: EnrolmentStep,
    reservation: ReservationFields,
    account: &str,
) -> Outcome<Vec<u8>> {
    let ReservationFields { commitment, until, lapses } = reservation;
    let enrolment = Enrolment { commitment: decode_g1(&commitment)?, until };
    let reply = |committee: &Committee, identity: &Identity| match step {
        EnrolmentStep::Reserve => {
            Reservation { enrolment, lapses }.grant(committee, identity, account)
        }
        EnrolmentStep::Commit => enrolment.acknowledge(committee, identity, account),
        EnrolmentStep::Release => Vec::new(),
    };
    handles::with(identity, |own| with_signer(signer, |it| Ok(reply(it.committee(), own))))?
}
