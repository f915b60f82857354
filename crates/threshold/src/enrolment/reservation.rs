//! The step before an enrolment binds. It keeps a wallet that cannot reach a quorum, or two that
//! enrol at once, from binding an account at only some issuers.

use quorate_channel::Identity;
use quorate_wire::{Digest, Malformed, Reader, Transcript, Wire, Writer};

use super::{
    Account, Enrolment, collect, is_quorum, read_handle, read_signatures, reply, write_signatures,
};
use crate::committee::Committee;
use crate::issuance::{Error, MAX_LIFETIME, MAX_TOKEN_BYTES};
use crate::sharing::Party;

const VERSION: u8 = 2;

/// A claim on an account for an enrolment, which lapses within minutes.
#[derive(Clone, Copy)]
pub struct Reservation {
    /// What is to be committed.
    pub enrolment: Enrolment,
    /// In Unix seconds.
    pub lapses: u64,
}

/// What a request asks of an issuer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Wire)]
pub enum EnrolmentStep {
    /// To hold the account of a token, unless another commitment has it.
    Reserve,
    /// To give that up early.
    Release,
    /// To bind an account, which a quorum has reserved.
    Commit,
}

impl Reservation {
    /// It lasts half of what issuers allow, so that their clocks may be off by as much either way.
    pub fn new(enrolment: Enrolment, now: u64) -> Self {
        Self { enrolment, lapses: now.saturating_add(MAX_LIFETIME / 2) }
    }

    /// The request that one issuer grant it.
    pub fn reserve(&self, committee: &Committee, token: &str) -> Vec<u8> {
        self.request(committee, EnrolmentStep::Reserve, token).finish()
    }

    /// The request that one issuer forget it.
    pub fn release(&self, committee: &Committee, token: &str) -> Vec<u8> {
        self.request(committee, EnrolmentStep::Release, token).finish()
    }

    /// The request to every issuer to bind the account, if a quorum of the replies grant one account.
    pub fn commit(&self, committee: &Committee, grants: &[(Party, &[u8])]) -> Option<Vec<u8>> {
        let (account, signatures) =
            collect(committee, grants, |each| self.digest(committee, each))?;
        let mut writer = self.request(committee, EnrolmentStep::Commit, account.name);
        writer.optional(account.handle.map(|handle| handle.to_bytes_be()), Writer::array);
        Some(write_signatures(&mut writer, &signatures).finish())
    }

    /// Checks any of those requests. But for a commit, the token stands in for the account's name.
    pub fn admit<'a>(
        committee: &Committee,
        request: &'a [u8],
        now: u64,
    ) -> Result<(Self, EnrolmentStep, Account<'a>), Error> {
        let (digest, step, reservation, account, grants) = Reader::whole(request, |reader| {
            reader.version(VERSION)?;
            let (digest, step) = (reader.array()?, reader.value()?);
            let (reservation, name) = (Self::read(reader)?, reader.text()?);
            let (handle, grants) = match step {
                EnrolmentStep::Commit => (reader.optional(read_handle)?, read_signatures(reader)?),
                _ => (None, Vec::new()),
            };
            Ok::<_, Malformed>((digest, step, reservation, Account { name, handle }, grants))
        })?;
        let Self { enrolment, lapses } = reservation;
        if digest != committee.digest() {
            return Err(Error::OtherCommittee);
        }
        if account.name.len() > MAX_TOKEN_BYTES {
            return Err(Error::TooLarge("the token's length", MAX_TOKEN_BYTES));
        }
        if !enrolment.is_timely(committee, now) || lapses <= now || lapses > now + MAX_LIFETIME {
            return Err(Error::Expired);
        }
        if step == EnrolmentStep::Commit
            && !is_quorum(committee, &reservation.digest(committee, account), &grants)
        {
            return Err(Error::NotEnrolled);
        }
        Ok((reservation, step, account))
    }

    /// An issuer's reply to [`EnrolmentStep::Reserve`]. It is of no use as an acknowledgement.
    pub fn grant(&self, committee: &Committee, identity: &Identity, account: Account) -> Vec<u8> {
        reply(identity, &self.digest(committee, account), account)
    }

    fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { enrolment: Enrolment::read(reader)?, lapses: reader.u64()? })
    }

    fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.enrolment.write(writer).u64(self.lapses)
    }

    fn request(&self, committee: &Committee, step: EnrolmentStep, text: &str) -> Writer {
        let mut writer = Writer::new();
        self.write(writer.u8(VERSION).array(committee.digest()).value(&step)).bytes(text);
        writer
    }

    fn digest(&self, committee: &Committee, account: Account) -> Digest {
        let mut transcript = Transcript::new("enrolment/reservation");
        account
            .digest(transcript.field(committee.digest()), &self.write(&mut Writer::new()).finish())
    }
}
