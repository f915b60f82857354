//! The issuer's side of enrolment.

use quorate_channel::Identity;
use quorate_curve::{G1_BYTES, SCALAR_BYTES, decode_g1, decode_scalar};
use quorate_threshold::committee::Committee;
use quorate_threshold::enrolment::reservation::{EnrolmentStep, Reservation};
use quorate_threshold::enrolment::{Account, Enrolment};
use quorate_wasm_shared::{Handle, Outcome, binding, handles};
use quorate_wire::Wire;

use crate::signing::with_signer;

/// A checked request of an enrolment.
#[derive(Wire)]
pub struct EnrolmentAdmission<'a> {
    step: EnrolmentStep,
    /// What a quorum granted, in a commit. Otherwise its name is the token.
    account: AccountFields<'a>,
    reservation: ReservationFields,
}

/// Whom an issuer takes a wallet for.
#[derive(Wire)]
pub struct AccountFields<'a> {
    name: &'a str,
    /// Of its current generation, in a committee that has a revocable type.
    handle: Option<[u8; SCALAR_BYTES]>,
}

impl<'a> AccountFields<'a> {
    pub(crate) fn check(self) -> Outcome<Account<'a>> {
        Ok(Account {
            name: self.name,
            handle: self.handle.as_ref().map(decode_scalar).transpose()?,
        })
    }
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
    let (
        Reservation { enrolment: Enrolment { commitment, until }, lapses },
        step,
        Account { name, handle },
    ) = with_signer(signer, |signer| Reservation::admit(signer.committee(), request, now))?;
    let reservation = ReservationFields { commitment: commitment.to_compressed(), until, lapses };
    let account = AccountFields { name, handle: handle.map(|handle| handle.to_bytes_be()) };
    Ok(EnrolmentAdmission { step, account, reservation })
}

/// The reply to a step that the caller has recorded for `account`.
#[binding(enrolmentReply)]
pub fn enrolment_reply(
    signer: Handle,
    identity: Handle,
    step: EnrolmentStep,
    reservation: ReservationFields,
    account: AccountFields,
) -> Outcome<Vec<u8>> {
    let account = account.check()?;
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
