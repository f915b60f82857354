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

pub mod reservation;

use quorate_channel::Identity;
use quorate_curve::{G1Affine, decode_g1};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};

use crate::committee::{Committee, Purpose};
use crate::issuance::MAX_LIFETIME;
use crate::sharing::{MAX_PARTIES, Party};

const VERSION: u8 = 1;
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
        account: &str,
    ) -> Vec<u8> {
        reply(identity, &self.digest(committee, account), account)
    }

    /// The certificate, if a quorum of the replies are valid and name one account.
    pub fn certify(self, committee: &Committee, replies: &[(Party, &[u8])]) -> Option<Certificate> {
        let (_, signatures) = collect(committee, replies, |name| self.digest(committee, name))?;
        Some(Certificate { enrolment: self, signatures })
    }

    fn digest(&self, committee: &Committee, account: &str) -> Digest {
        let mut transcript = Transcript::new("enrolment");
        transcript.field(committee.public_key(Purpose::Bbs).to_compressed()).field(account);
        transcript.field(self.write(&mut Writer::new()).finish()).digest()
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
    pub(crate) fn covers(&self, committee: &Committee, account: &str, expires: u64) -> bool {
        let digest = self.enrolment.digest(committee, account);
        expires <= self.enrolment.until && is_quorum(committee, &digest, &self.signatures)
    }

    /// Reads a certificate, without checking it.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        reader.version(VERSION)?;
        Ok(Self { enrolment: Enrolment::read(reader)?, signatures: read_signatures(reader)? })
    }

    /// Appends what [`Certificate::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        write_signatures(self.enrolment.write(writer.u8(VERSION)), &self.signatures)
    }
}

fn reply(identity: &Identity, digest: &Digest, account: &str) -> Vec<u8> {
    Writer::new().u8(VERSION).bytes(account).array(identity.sign(digest)).finish()
}

/// The account that a quorum of valid replies name, with their signatures.
fn collect<'a>(
    committee: &Committee,
    replies: &[(Party, &'a [u8])],
    digest: impl Fn(&str) -> Digest,
) -> Option<(&'a str, Signatures)> {
    let valid = replies.iter().filter_map(|&(party, reply)| {
        let (account, signature) = Reader::whole(reply, |reader| {
            reader.version(VERSION)?;
            Ok::<_, Malformed>((reader.text()?, *reader.array()?))
        })
        .ok()?;
        let signature = (party, signature);
        is_signed(committee, &digest(account), &signature).then_some((account, signature))
    });
    let mut valid = Vec::from_iter(valid);
    valid.sort_by_key(|&(account, (party, _))| (account, party));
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
