//! The one codec of certificates. It checks nothing but their shape.
//!
//! | Field | Encoding |
//! |---|---|
//! | version | 1 byte |
//! | epoch | 4 bytes |
//! | parent | 0 in epoch 1; later 1, then the digest of the epoch before |
//! | threshold, n | 4 bytes each |
//! | n members | the URL as text, a list of up to 7 replicas' URLs, an identity of 64 bytes |
//! | credential definitions | their count, then each |
//! | from version 2, retired definitions | their count, then each |
//! | from version 2, marks | a flag for each attribute of each of those definitions: whether nobody checks it |
//! | from version 2, metadata | text, which may be empty |
//! | from version 2, W3C copies | a flag for the reserved headers, and a list of types as text |
//! | for each [`Purpose`] | the key X, then P(1) to P(n), 96 bytes each |
//! | n signatures on the digest of all the above | Ed25519, then Schnorr by the BBS share: 128 bytes each |
//! | approvals, only with a parent | their count, then by ascending number in the parent: that number in 4 bytes, Ed25519 in 64 |

use quorate_channel::IDENTITY_BYTES;
use quorate_credential::DefinitionFields;
use quorate_curve::G2_BYTES;
use quorate_wire::{Digest, Malformed, Reader, Transcript, Wire, Writer, typescript};

use super::catalogue::{MAX_ISSUED, MAX_RETIRED};
use super::roster::{checked_replicas, checked_size};
use super::{Error, Purpose, Version, W3cFields};
use crate::sharing::{MAX_PARTIES, Party};

#[typescript]
const MEMBER_SIGNATURE_BYTES: usize = 128;
#[typescript]
const APPROVAL_BYTES: usize = 64;

/// An Ed25519 signature by a member's identity, then a proof that it holds its share.
pub(crate) type Signature = [u8; MEMBER_SIGNATURE_BYTES];

/// All that a certificate says, unchecked.
#[derive(Wire)]
pub struct CertificateFields {
    pub(super) epoch: u32,
    pub(super) parent: Option<Digest>,
    pub(super) roster: RosterFields,
    /// One for each purpose.
    pub(super) keys: Vec<KeyFields>,
    /// One for each member.
    pub(super) signatures: Vec<Signature>,
    /// Only with a parent.
    pub(super) approvals: Vec<ApprovalFields>,
}

/// A committee's members and types, unchecked.
#[derive(Wire)]
pub struct RosterFields {
    pub(super) version: u8,
    pub(super) threshold: usize,
    pub(super) members: Vec<MemberFields>,
    #[wire(max = MAX_ISSUED)]
    pub(super) issued: Vec<DefinitionFields>,
    #[wire(max = MAX_RETIRED)]
    pub(super) retired: Vec<DefinitionFields>,
    /// For each issued and then each retired type, whether each attribute is self-asserted.
    pub(super) marks: Vec<Vec<bool>>,
    /// Display names and sign-in providers, as JSON that only TypeScript reads.
    pub(super) metadata: String,
    pub(super) w3c: W3cFields,
}

/// One issuer, unchecked.
#[derive(Wire)]
pub struct MemberFields {
    pub(super) url: String,
    pub(super) replicas: Vec<String>,
    pub(super) identity: [u8; IDENTITY_BYTES],
}

/// A public key and each member's public share of it, unchecked.
#[derive(Wire)]
pub struct KeyFields {
    pub(super) public_key: [u8; G2_BYTES],
    pub(super) shares: Vec<[u8; G2_BYTES]>,
}

/// The consent of a member of the parent, by its number there, unchecked.
#[derive(Wire)]
pub struct ApprovalFields {
    pub(super) issuer: usize,
    pub(super) signature: [u8; APPROVAL_BYTES],
}

impl CertificateFields {
    /// Reads a certificate.
    pub fn from_certificate(certificate: &[u8]) -> Result<Self, Error> {
        Reader::whole(certificate, |reader| {
            let version = Version::new(reader.u8()?)?;
            let (epoch, parent): (_, Option<_>) = (reader.value()?, reader.value()?);
            let roster = RosterFields::read(reader, version)?;
            let size = roster.members.len();
            let keys = Purpose::ALL.iter().map(|_| {
                Ok(KeyFields { public_key: reader.value()?, shares: repeat(reader, size)? })
            });
            let keys = keys.collect::<Result<_, Malformed>>()?;
            let signatures = repeat(reader, size)?;
            let approvals =
                if parent.is_some() { reader.list(MAX_PARTIES, Reader::value)? } else { vec![] };
            Ok(Self { epoch, parent, roster, keys, signatures, approvals })
        })
    }

    /// What [`CertificateFields::from_certificate`] reads.
    pub fn to_certificate(&self) -> Vec<u8> {
        let mut writer = self.statement();
        writer.array(self.signatures.as_flattened());
        if self.parent.is_some() {
            writer.value(&self.approvals);
        }
        writer.finish()
    }

    /// The hash of everything but signatures and approvals.
    pub(super) fn digest(&self) -> Digest {
        Transcript::new("committee").field(self.statement().finish()).digest()
    }

    fn statement(&self) -> Writer {
        let mut writer = Writer::new();
        self.roster.write(writer.u8(self.roster.version).u32(self.epoch).value(&self.parent));
        for key in &self.keys {
            writer.array(key.public_key).array(key.shares.as_flattened());
        }
        writer
    }
}

impl RosterFields {
    /// Reads the part of a certificate from the threshold to the keys.
    pub fn read(reader: &mut Reader, version: Version) -> Result<Self, Error> {
        let (threshold, size) = (reader.count()?, checked_size(reader.count()?)?);
        let members = Party::up_to(size).map(|party| {
            let (url, count) = (reader.value()?, reader.count()?);
            let replicas = repeat(reader, checked_replicas(party, count)?)?;
            Ok(MemberFields { url, replicas, identity: reader.value()? })
        });
        let members = members.collect::<Result<_, Error>>()?;
        let issued: Vec<DefinitionFields> = reader.list(MAX_ISSUED, Reader::value)?;
        let has_annex = version > Version::One;
        let retired = if has_annex { reader.list(MAX_RETIRED, Reader::value)? } else { vec![] };
        let marks = issued.iter().chain(&retired).map(|DefinitionFields { attributes, .. }| {
            let count = attributes.len();
            if has_annex { repeat(reader, count) } else { Ok(vec![false; count]) }
        });
        let marks = marks.collect::<Result<_, _>>()?;
        let metadata = if has_annex { reader.value()? } else { String::new() };
        let w3c = if has_annex { reader.value()? } else { W3cFields::default() };
        let version = version as u8;
        Ok(Self { version, threshold, members, issued, retired, marks, metadata, w3c })
    }

    /// Appends what [`RosterFields::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.write_terms(writer);
        if self.version > Version::One as u8 { self.write_annex(writer) } else { writer }
    }

    /// Appends the part that all versions have.
    pub(crate) fn write_terms<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.count(self.threshold).value(&self.members).value(&self.issued)
    }

    /// The encoding of the retired types, marks, metadata and W3C types, if there are any.
    pub(crate) fn annex(&self) -> Option<Vec<u8>> {
        let is_marked = self.marks.iter().flatten().any(|&mark| mark);
        let is_used = is_marked || !self.retired.is_empty() || !self.metadata.is_empty();
        (is_used || !self.w3c.types.is_empty())
            .then(|| self.write_annex(&mut Writer::new()).finish())
    }

    fn write_annex<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        let marked = self.marks.iter().flatten().fold(writer.value(&self.retired), Writer::value);
        marked.value(&self.metadata).value(&self.w3c)
    }
}

/// A list whose count the encoding leaves out.
fn repeat<'a, T: Wire<'a>>(reader: &mut Reader<'a>, count: usize) -> Result<Vec<T>, Malformed> {
    (0..count).map(|_| reader.value()).collect()
}
