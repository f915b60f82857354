//! One holder secret per account.
//!
//! Each new secret would be a new pseudonym at every verifier. So an account first has a commitment
//! to its secret acknowledged, and each later request proves that it signs the committed secret.
//!
//! An issuer acknowledges one commitment per account at a time. Any two quorums share an honest
//! issuer, so two certificates for one account hold one commitment or cover different times. No
//! credential outlives its certificate, which lets a lost secret be replaced once that has run out.
//!
//! An acknowledgement binds for months, so an issuer gives one only for a [`reservation`] that a
//! quorum has granted. The argument above does not rest on that step.
//!
//! Where a type is revocable, all of this holds for one generation of an account, whose handle
//! each grant, acknowledgement and certificate covers.

pub mod reservation;

use quorate_channel::Identity;
use quorate_curve::{G1Affine, Scalar, decode_g1, decode_scalar};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};

use crate::committee::{Committee, Purpose};
use crate::issuance::MAX_LIFETIME;
use crate::sharing::{MAX_PARTIES, Party};

/// The versions of a reply or a certificate without a handle, and with one.
const PLAIN: u8 = 1;
const WITH_HANDLE: u8 = 2;
/// An enrolment outlasts the credential that it was made for by at most this many seconds, in which
/// more credentials can be had without a new one.
const MAX_SLACK: u64 = 30 * 24 * 3600;

/// How many issuers must acknowledge: more than (n + f) / 2, for f = t - 1 corrupt ones.
pub fn quorum_of(threshold: usize, size: usize) -> usize {
    size.midpoint(threshold.saturating_sub(1)) + 1
}

fn quorum(committee: &Committee) -> usize {
    quorum_of(committee.threshold(), committee.roster().size())
}

/// Of issuers, in ascending order.
type Signatures = Vec<(Party, [u8; 64])>;

/// Whom an issuer takes a wallet for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Account<'a> {
    /// As the policy gives it.
    pub name: &'a str,
    /// Of its current generation, in a committee that has a revocable type.
    pub handle: Option<Scalar>,
}

impl<'a> From<&'a str> for Account<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, handle: None }
    }
}

impl Account<'_> {
    /// Ends a transcript with the name, what is signed of the account, and any handle.
    fn digest(&self, transcript: &mut Transcript, signed: &[u8]) -> Digest {
        let handle = self.handle.map(|handle| handle.to_bytes_be());
        handle.iter().fold(transcript.field(self.name).field(signed), Transcript::field).digest()
    }
}

/// A commitment to a holder's secret, and until when it binds the account.
#[derive(Clone, Copy)]
pub struct Enrolment {
    /// The commitment.
    pub commitment: G1Affine,
    /// In Unix seconds.
    pub until: u64,
}

/// An enrolment with the acknowledgements of a quorum.
pub struct Certificate {
    /// What was acknowledged.
    pub enrolment: Enrolment,
    /// The handle that the quorum gave the account.
    pub handle: Option<Scalar>,
    signatures: Signatures,
}

impl Enrolment {
    /// One that covers a credential of `valid_for` seconds, asked for at `now` or a little later.
    pub fn new(commitment: G1Affine, now: u64, valid_for: u64) -> Self {
        let slack = valid_for.clamp(MAX_LIFETIME, MAX_SLACK);
        Self { commitment, until: now.saturating_add(valid_for + slack) }
    }

    /// Whether it lasts past `now`, and no longer than a credential of this committee needs.
    fn is_timely(&self, committee: &Committee, now: u64) -> bool {
        let longest = committee.roster().credentials().iter().map(|d| d.valid_for()).max();
        let latest = Self::new(self.commitment, now + MAX_LIFETIME, longest.unwrap_or(0)).until;
        now < self.until && self.until <= latest
    }

    /// An issuer's reply. It must first have recorded that the account has no other live commitment.
    pub fn acknowledge(
        &self,
        committee: &Committee,
        identity: &Identity,
        account: Account,
    ) -> Vec<u8> {
        reply(identity, &self.digest(committee, account), account)
    }

    /// The certificate, if a quorum of the replies are valid and name one account.
    pub fn certify(self, committee: &Committee, replies: &[(Party, &[u8])]) -> Option<Certificate> {
        let (account, signatures) =
            collect(committee, replies, |each| self.digest(committee, each))?;
        Some(Certificate { enrolment: self, handle: account.handle, signatures })
    }

    fn digest(&self, committee: &Committee, account: Account) -> Digest {
        let mut transcript = Transcript::new("enrolment");
        transcript.field(committee.public_key(Purpose::Bbs).to_compressed());
        account.digest(&mut transcript, &self.write(&mut Writer::new()).finish())
    }

    /// Reads the commitment and the time.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { commitment: decode_g1(reader.array()?)?, until: reader.u64()? })
    }

    /// Appends what [`Enrolment::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.array(self.commitment.to_compressed()).u64(self.until)
    }
}

impl Certificate {
    /// Whether a quorum acknowledged this for `account`, for as long as a credential would last.
    pub(crate) fn covers(&self, committee: &Committee, account: Account, expires: u64) -> bool {
        let digest = self.enrolment.digest(committee, account);
        self.handle == account.handle
            && expires <= self.enrolment.until
            && is_quorum(committee, &digest, &self.signatures)
    }

    /// Reads a certificate, without checking it.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        let (enrolment, handle) = read_versioned(reader, Enrolment::read)?;
        Ok(Self { enrolment, handle, signatures: read_signatures(reader)? })
    }

    /// Appends what [`Certificate::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        write_versioned(writer, self.handle, |writer| self.enrolment.write(writer));
        write_signatures(writer, &self.signatures)
    }
}

/// The version, a field, and the handle if the version has one.
fn read_versioned<'a, T>(
    reader: &mut Reader<'a>,
    field: impl FnOnce(&mut Reader<'a>) -> Result<T, Malformed>,
) -> Result<(T, Option<Scalar>), Malformed> {
    let version = reader.u8()?;
    if version != PLAIN {
        Reader::whole(&[version], |reader| reader.version(WITH_HANDLE))?;
    }
    Ok((field(reader)?, (version != PLAIN).then(|| read_handle(reader)).transpose()?))
}

fn write_versioned(
    writer: &mut Writer,
    handle: Option<Scalar>,
    field: impl FnOnce(&mut Writer) -> &mut Writer,
) -> &mut Writer {
    let version = if handle.is_some() { WITH_HANDLE } else { PLAIN };
    handle.map(|handle| handle.to_bytes_be()).iter().fold(field(writer.u8(version)), Writer::array)
}

fn read_handle(reader: &mut Reader) -> Result<Scalar, Malformed> {
    decode_scalar(reader.array()?)
}

fn reply(identity: &Identity, digest: &Digest, account: Account) -> Vec<u8> {
    let mut writer = Writer::new();
    write_versioned(&mut writer, account.handle, |writer| writer.bytes(account.name));
    writer.array(identity.sign(digest)).finish()
}

/// The account that a quorum of valid replies name, with their signatures.
fn collect<'a>(
    committee: &Committee,
    replies: &[(Party, &'a [u8])],
    digest: impl Fn(Account) -> Digest,
) -> Option<(Account<'a>, Signatures)> {
    let valid = replies.iter().filter_map(|&(party, reply)| {
        let (account, signature) = Reader::whole(reply, |reader| {
            let (name, handle) = read_versioned(reader, Reader::text)?;
            Ok::<_, Malformed>((Account { name, handle }, *reader.array()?))
        })
        .ok()?;
        let signature = (party, signature);
        is_signed(committee, &digest(account), &signature).then_some((account, signature))
    });
    let mut valid = Vec::from_iter(valid);
    valid.sort_by_key(|&(Account { name, handle }, (party, _))| {
        (name, handle.map(|handle| handle.to_bytes_be()), party)
    });
    valid.dedup_by_key(|&mut (account, (party, _))| (account, party));
    let agreeing = valid.chunk_by(|a, b| a.0 == b.0).find(|all| all.len() >= quorum(committee))?;
    Some((agreeing[0].0, agreeing.iter().map(|each| each.1).collect()))
}

fn is_quorum(committee: &Committee, digest: &Digest, signatures: &Signatures) -> bool {
    signatures.len() >= quorum(committee)
        && signatures.is_sorted_by(|a, b| a.0 < b.0)
        && signatures.iter().all(|signature| is_signed(committee, digest, signature))
}

fn read_signatures(reader: &mut Reader) -> Result<Signatures, Malformed> {
    reader.list(MAX_PARTIES, |reader| Ok((Party::new(reader.count()?)?, *reader.array()?)))
}

fn write_signatures<'w>(writer: &'w mut Writer, signatures: &Signatures) -> &'w mut Writer {
    writer.list(signatures, |writer, (party, bytes)| writer.count(party.number()).array(bytes))
}

fn is_signed(
    committee: &Committee,
    digest: &Digest,
    (party, signature): &(Party, [u8; 64]),
) -> bool {
    committee
        .roster()
        .member(*party)
        .is_some_and(|member| member.identity.verify(digest, signature))
}
