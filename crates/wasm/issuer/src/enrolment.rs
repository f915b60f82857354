//! The issuer's side of enrolment.

use quorate_channel::Identity;
use quorate_curve::{G1_BYTES, decode_g1};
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

impl ReservationFields {
    fn check(self) -> Outcome<Reservation> {
        let enrolment = Enrolment { commitment: decode_g1(&self.commitment)?, until: self.until };
        Ok(Reservation { enrolment, lapses: self.lapses })
    }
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

/// The reply to a reservation that the caller has recorded for `account`.
#[binding(enrolmentGrant)]
pub fn enrolment_grant(
    signer: Handle,
    identity: Handle,
    reservation: ReservationFields,
    account: &str,
) -> Outcome<Vec<u8>> {
    let reservation = reservation.check()?;
    handles::with(identity, |identity: &mut Identity| {
        with_signer(signer, |signer| Ok(reservation.grant(signer.committee(), identity, account)))
    })?
}

/// The reply to a commit that the caller has recorded for `account`.
#[binding(enrolmentAcknowledge)]
pub fn enrolment_acknowledge(
    signer: Handle,
    identity: Handle,
    reservation: ReservationFields,
    account: &str,
) -> Outcome<Vec<u8>> {
    let Reservation { enrolment, .. } = reservation.check()?;
    handles::with(identity, |identity: &mut Identity| {
        with_signer(signer, |signer| {
            Ok(enrolment.acknowledge(signer.committee(), identity, account))
        })
    })?
}
