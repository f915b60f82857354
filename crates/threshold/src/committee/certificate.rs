use quorate_channel::Identity;
use quorate_curve::{G2Affine, Scalar};
use quorate_wire::{Digest, Reader, Transcript, Writer};

use super::{Error, PublicKeys, Purpose, Roster, possession};
use crate::sharing::Party;

const VERSION: u8 = 1;

/// The epoch that key generation starts.
pub(crate) const FIRST_EPOCH: u32 = 1;

/// An Ed25519 signature by a member's identity, then a proof that it holds its share.
pub(crate) type Signature = [u8; 128];

/// Everything in a certificate but the signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Statement {
    epoch: u32,
    roster: Roster,
    keys: PublicKeys,
    digest: Digest,
}

impl Statement {
    pub(crate) fn new(epoch: u32, roster: Roster, keys: PublicKeys) -> Self {
        let mut statement = Self { epoch, roster, keys, digest: Digest::default() };
        let encoding = statement.write(&mut Writer::new()).finish();
        statement.digest = Transcript::new("committee").field(encoding).digest();
        statement
    }

    /// What each member signs.
    pub(crate) fn digest(&self) -> &Digest {
        &self.digest
    }

    /// A member's signature. `share` is its share of the BBS key.
    pub(crate) fn sign(&self, identity: &Identity, share: &Scalar) -> Signature {
        let mut signature = [0; 128];
        signature[..64].copy_from_slice(&identity.sign(&self.digest));
        signature[64..].copy_from_slice(possession::prove(&self.digest, share).as_flattened());
        signature
    }

    fn is_signed(&self, party: Party, signature: &Signature) -> Option<bool> {
        let (by_identity, by_share) = signature.split_first_chunk()?;
        let (member, share) = (self.roster.member(party)?, self.keys.share(Purpose::Bbs, party)?);
        Some(
            member.identity.verify(&self.digest, by_identity)
                && possession::verify(&self.digest, share, by_share.as_chunks().0),
        )
    }

    /// Adds the members' signatures in roster order, or names the first who did not sign.
    pub(crate) fn certify(self, mut signatures: Vec<Signature>) -> Result<Committee, Party> {
        for party in self.roster.parties() {
            let signature = signatures.get(party.index());
            if signature.and_then(|signature| self.is_signed(party, signature)) != Some(true) {
                return Err(party);
            }
        }
        signatures.truncate(self.roster.size());
        Ok(Committee { statement: self, signatures })
    }

    fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.keys.write(self.roster.write(writer.u8(VERSION).u32(self.epoch)))
    }
}

/// A committee whose certificate has passed every check.
///
/// That shows that the members named in it agree on it. Whether they are the right members is for
/// whoever supplies the certificate to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committee {
    statement: Statement,
    signatures: Vec<Signature>,
}

impl Committee {
    /// Reads a certificate and checks its roster, its keys and the signatures of all members.
    pub fn decode(certificate: &[u8]) -> Result<Self, Error> {
        let (statement, signatures) = Reader::whole(certificate, |reader| {
            let version = reader.u8()?;
            if version != VERSION {
                return Err(Error::Version(version));
            }
            let epoch = reader.u32()?;
            if epoch < FIRST_EPOCH {
                return Err(Error::Epoch);
            }
            let roster = Roster::read(reader)?;
            let keys = PublicKeys::read(reader, &roster)?;
            let signatures =
                roster.parties().map(|_| reader.array().copied()).collect::<Result<_, _>>()?;
            Ok((Statement::new(epoch, roster, keys), signatures))
        })?;
        statement.certify(signatures).map_err(Error::Signature)
    }

    /// The certificate.
    pub fn encode(&self) -> Vec<u8> {
        self.statement.write(&mut Writer::new()).array(self.signatures.as_flattened()).finish()
    }

    /// Which sharing of the keys this is, counted from 1.
    pub fn epoch(&self) -> u32 {
        self.statement.epoch
    }

    /// The members and the threshold.
    pub fn roster(&self) -> &Roster {
        &self.statement.roster
    }

    /// How many members it takes to sign.
    pub fn threshold(&self) -> usize {
        self.roster().threshold()
    }

    /// How many members there are.
    pub fn size(&self) -> usize {
        self.roster().size()
    }

    /// The public key X for one purpose.
    pub fn public_key(&self, purpose: Purpose) -> &G2Affine {
        self.statement.keys.key(purpose)
    }

    /// The public share P(j) of a member, or `None` if no member has that number.
    pub fn public_share(&self, purpose: Purpose, party: Party) -> Option<&G2Affine> {
        self.statement.keys.share(purpose, party)
    }

    /// The hash of everything but the signatures, which names this committee in this epoch.
    pub fn digest(&self) -> &Digest {
        self.statement.digest()
    }
}
