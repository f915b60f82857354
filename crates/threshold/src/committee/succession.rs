//! How trust passes from one epoch to the next.

use quorate_channel::Identity;
use quorate_wire::{Digest, Transcript};

use super::{ApprovalFields, CertificateFields, Committee, Error, Heading, KeyFields, Roster};
use crate::sharing::Party;

/// No parent has a lower threshold.
const MIN_APPROVALS: usize = 2;

/// The consent of a member of the parent epoch to one successor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Approval {
    /// Its number in the parent.
    pub(crate) issuer: Party,
    pub(crate) signature: [u8; 64],
}

impl Approval {
    pub(crate) fn sign(issuer: Party, identity: &Identity, successor: &Digest) -> Self {
        Self { issuer, signature: identity.sign(&approved(successor)) }
    }

    pub(crate) fn is_valid(&self, parent: &Roster, successor: &Digest) -> bool {
        let member = parent.member(self.issuer);
        member.is_some_and(|member| member.identity.verify(&approved(successor), &self.signature))
    }

    pub(super) fn fields(&self) -> ApprovalFields {
        ApprovalFields { issuer: self.issuer.number(), signature: self.signature }
    }
}

/// Has its own tag, so that signing as a new member never counts as consent to the change.
fn approved(successor: &Digest) -> Digest {
    Transcript::new("committee-approval").field(successor).digest()
}

/// Checks all that can be checked without the parent.
pub(super) fn check_approvals(fields: &[ApprovalFields]) -> Result<Vec<Approval>, Error> {
    let approvals = (fields.iter())
        .map(|each| Ok(Approval { issuer: Party::new(each.issuer)?, signature: each.signature }));
    let approvals = approvals.collect::<Result<Vec<_>, Error>>()?;
    if !approvals.is_sorted_by(|earlier, later| earlier.issuer < later.issuer) {
        return Err(Error::ApprovalOrder);
    }
    check_enough(&approvals, MIN_APPROVALS).map(|()| approvals)
}

fn check_enough(approvals: &[Approval], needed: usize) -> Result<(), Error> {
    let given = approvals.len();
    if given < needed { Err(Error::TooFewApprovals { given, needed }) } else { Ok(()) }
}

/// The rosters of trusted certificates.
pub fn read_ancestors(certificates: &[&[u8]]) -> Result<Vec<Roster>, Error> {
    certificates.iter().map(|certificate| Ok(Parent::read(certificate)?.heading.roster)).collect()
}

/// A certificate that is already trusted, so that its points and signatures need no decoding.
pub(super) struct Parent {
    heading: Heading,
    keys: Vec<KeyFields>,
    digest: Digest,
}

impl Parent {
    pub(super) fn read(certificate: &[u8]) -> Result<Self, Error> {
        let fields = CertificateFields::from_certificate(certificate)?;
        let digest = fields.digest();
        let heading = Heading::new(fields.epoch, fields.parent, fields.roster)?;
        Ok(Self { heading, keys: fields.keys, digest })
    }

    pub(super) fn check_successor(
        &self,
        successor: &Committee,
        ancestors: &[Roster],
    ) -> Result<(), Error> {
        let Heading { epoch, roster, .. } = &self.heading;
        if successor.parent() != Some(&self.digest) {
            return Err(Error::OtherParent);
        }
        if successor.epoch() <= *epoch {
            return Err(Error::NotLater);
        }
        if let Some(purpose) = successor.keys().first_other_than(&self.keys) {
            return Err(Error::KeyChanged(purpose));
        }
        successor.roster().check_types_kept(roster, ancestors)?;
        check_enough(successor.approvals(), roster.threshold())?;
        match successor.approvals().iter().find(|each| !each.is_valid(roster, successor.digest())) {
            Some(approval) => Err(Error::Approval(approval.issuer)),
            None => Ok(()),
        }
    }
}
