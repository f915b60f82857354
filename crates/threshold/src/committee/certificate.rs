use quorate_channel::Identity;
use quorate_curve::{G2Affine, Scalar};
use quorate_wire::Digest;

use super::succession::{Approval, Parent, check_approvals};
use super::{
    CertificateFields, Error, PublicKeys, Purpose, Roster, RosterFields, Signature, possession,
};
use crate::sharing::Party;

/// The epoch that key generation starts.
pub(crate) const FIRST_EPOCH: u32 = 1;

/// What precedes the keys in a certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Heading {
    pub(crate) epoch: u32,
    pub(crate) parent: Option<Digest>,
    pub(crate) roster: Roster,
}

impl Heading {
    pub(super) fn new(
        epoch: u32,
        parent: Option<Digest>,
        roster: RosterFields,
    ) -> Result<Self, Error> {
        if epoch < FIRST_EPOCH {
            return Err(Error::Epoch);
        }
        if parent.is_none() != (epoch == FIRST_EPOCH) {
            return Err(Error::Lineage);
        }
        Ok(Self { epoch, parent, roster: Roster::from_fields(roster)? })
    }

    /// A certificate with these keys, and no signatures or approvals yet.
    fn fields(&self, keys: &PublicKeys) -> CertificateFields {
        let (epoch, parent, roster, keys) =
            (self.epoch, self.parent, self.roster.fields(), keys.fields());
        CertificateFields { epoch, parent, roster, keys, signatures: vec![], approvals: vec![] }
    }
}

/// Everything in a certificate but the signatures and approvals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Statement {
    heading: Heading,
    keys: PublicKeys,
    digest: Digest,
}

impl Statement {
    pub(crate) fn new(heading: Heading, keys: PublicKeys) -> Self {
        let digest = heading.fields(&keys).digest();
        Self { heading, keys, digest }
    }

    pub(crate) fn epoch(&self) -> u32 {
        self.heading.epoch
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
        let (member, share) =
            (self.heading.roster.member(party)?, self.keys.share(Purpose::Bbs, party)?);
        Some(
            member.identity.verify(&self.digest, by_identity)
                && possession::verify(&self.digest, share, by_share.as_chunks().0),
        )
    }

    /// Adds the members' signatures in roster order, or names the first who did not sign. The
    /// approvals are taken as they are, since only the parent's roster can judge them.
    pub(crate) fn certify(
        self,
        mut signatures: Vec<Signature>,
        approvals: Vec<Approval>,
    ) -> Result<Committee, Party> {
        for party in self.heading.roster.parties() {
            let signature = signatures.get(party.index());
            if signature.and_then(|signature| self.is_signed(party, signature)) != Some(true) {
                return Err(party);
            }
        }
        signatures.truncate(self.heading.roster.size());
        Ok(Committee { statement: self, signatures, approvals })
    }
}

/// A committee whose certificate has passed every check.
///
/// That shows that the members named in it agree on it. Whether they are the right members is for
/// whoever supplies the certificate to know, or for [`Committee::decode_in_chain`] to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committee {
    statement: Statement,
    signatures: Vec<Signature>,
    approvals: Vec<Approval>,
}

impl Committee {
    /// Reads a certificate and checks its roster, its keys and the signatures of all members.
    pub fn decode(certificate: &[u8]) -> Result<Self, Error> {
        let fields = CertificateFields::from_certificate(certificate)?;
        let heading = Heading::new(fields.epoch, fields.parent, fields.roster)?;
        let keys = PublicKeys::from_fields(&fields.keys, &heading.roster)?;
        let approvals =
            if fields.parent.is_some() { check_approvals(&fields.approvals)? } else { vec![] };
        Statement::new(heading, keys)
            .certify(fields.signatures, approvals)
            .map_err(Error::Signature)
    }

    /// The same, and if a trusted `parent` is given, checks that it is its approved successor and
    /// keeps the types of its `ancestors`, newest first.
    pub fn decode_in_chain(
        certificate: &[u8],
        parent: Option<&[u8]>,
        ancestors: &[Roster],
    ) -> Result<Self, Error> {
        let committee = Self::decode(certificate)?;
        if let Some(parent) = parent {
            Parent::read(parent)?.check_successor(&committee, ancestors)?;
        }
        Ok(committee)
    }

    /// The certificate.
    pub fn encode(&self) -> Vec<u8> {
        let Statement { heading, keys, .. } = &self.statement;
        let signatures = self.signatures.clone();
        let approvals = self.approvals.iter().map(Approval::fields).collect();
        CertificateFields { signatures, approvals, ..heading.fields(keys) }.to_certificate()
    }

    /// Which sharing of the keys this is, counted from 1.
    pub fn epoch(&self) -> u32 {
        self.statement.heading.epoch
    }

    /// The digest of the epoch whose members passed the keys on, unless this is the first.
    pub fn parent(&self) -> Option<&Digest> {
        self.statement.heading.parent.as_ref()
    }

    pub(super) fn keys(&self) -> &PublicKeys {
        &self.statement.keys
    }

    pub(super) fn approvals(&self) -> &[Approval] {
        &self.approvals
    }

    /// The members and the threshold.
    pub fn roster(&self) -> &Roster {
        &self.statement.heading.roster
    }

    /// How many members it takes to sign.
    pub fn threshold(&self) -> usize {
        self.roster().threshold()
    }

    /// The public key X for one purpose.
    pub fn public_key(&self, purpose: Purpose) -> &G2Affine {
        self.statement.keys.key(purpose)
    }

    /// The public share P(j) of a member, or `None` if no member has that number.
    pub fn public_share(&self, purpose: Purpose, party: Party) -> Option<&G2Affine> {
        self.statement.keys.share(purpose, party)
    }

    /// The hash of everything but signatures and approvals. It names this committee in this epoch.
    pub fn digest(&self) -> &Digest {
        self.statement.digest()
    }
}
