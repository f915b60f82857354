//! The last round of either ceremony: the new members sign the certificate, and in a resharing
//! the dealers approve it.

use quorate_channel::Identity;
use quorate_wire::{Digest, Malformed, Reader, Transcript, Wire};
use zeroize::ZeroizeOnDrop;

use super::{Error, Fault, Handover, Message, Round, Session};
use crate::committee::{Approval, Committee, Purpose, Secret, Signature, Statement};
use crate::sharing::Party;

/// A participant that has found the new sharing valid, but has not yet said so.
pub struct Checked {
    pub(crate) session: Session,
    pub(crate) statement: Statement,
    /// A dealer that leaves has none.
    pub(crate) secret: Option<Secret>,
    /// Only in a resharing.
    pub(crate) plan: Option<Box<Handover>>,
}

impl Checked {
    /// A member signs the certificate's digest, and a dealer approves it.
    pub(crate) fn acknowledge(self, identity: &Identity) -> (Acknowledged, Vec<Message>) {
        let Self { session, statement, secret, plan } = &self;
        let dealer = plan.as_ref().and_then(|plan| plan.dealer(session.seat.party));
        let own = Acknowledgement {
            signature: secret.as_ref().map(|new| statement.sign(identity, new.share(Purpose::Bbs))),
            approval: dealer.map(|dealer| Approval::sign(dealer, identity, statement.digest())),
        };
        let outbox = session.broadcast(Round::Acknowledgement, &own.encode());
        (Acknowledged { checked: self, own: Box::new(own) }, outbox)
    }
}

/// A participant that has signed or approved the certificate.
pub struct Acknowledged {
    checked: Checked,
    own: Box<Acknowledgement>,
}

impl Acknowledged {
    /// A dealer that leaves stores no secret, under a digest that no certificate has. Its number
    /// keeps the dealer's later attempts above this one, which may yet be certified.
    pub(crate) fn pending(&self) -> PendingEpoch {
        let Checked { statement, secret, .. } = &self.checked;
        let (digest, secret) = match secret {
            Some(secret) => (*statement.digest(), secret.encode().to_vec()),
            None => (Transcript::new("approved-epoch").field(statement.digest()).digest(), vec![]),
        };
        PendingEpoch { epoch: statement.epoch(), digest, secret }
    }

    /// Completes the certificate, which takes every member's signature and dealer's approval.
    pub(crate) fn finish(self, acknowledgements: &[Message]) -> Result<Committee, Error> {
        let Checked { session, statement, plan, .. } = self.checked;
        let (own, plan) = (session.seat.party, plan.as_deref());
        let all = session.receive(Round::Acknowledgement, acknowledgements, |peer, reader| {
            Acknowledgement::read(reader, plan, peer)
        })?;
        let all = session.seat.with_own(all, *self.own);
        // A peer whose echo matched saw the same openings, so it has no other digest to sign.
        let blame = |party, fault| {
            if party == own { Error::NotListed(own) } else { Error::Cheated(party, fault) }
        };
        let is_valid = |approval: &Approval| {
            plan.is_some_and(|plan| approval.is_valid(plan.parent().roster(), statement.digest()))
        };
        let (mut signatures, mut approvals) = (Vec::new(), Vec::new());
        for (party, Acknowledgement { signature, approval }) in Party::up_to(all.len()).zip(all) {
            if !approval.as_ref().is_none_or(is_valid) {
                return Err(blame(party, Fault::Approval));
            }
            signatures.extend(signature);
            approvals.extend(approval);
        }
        approvals.sort_by_key(|approval| approval.issuer);
        statement
            .certify(signatures, approvals)
            .map_err(|party| blame(party, Fault::Acknowledgement))
    }
}

/// A member's secret for an epoch that it is about to acknowledge.
///
/// It must outlive a failed ceremony: a cheater can hold back the last signature and show the
/// certificate later. Only a certificate with a higher number makes it safe to drop.
#[derive(Wire, ZeroizeOnDrop)]
pub struct PendingEpoch {
    /// The new epoch.
    pub epoch: u32,
    /// The digest of its certificate.
    pub digest: Digest,
    /// With that certificate, it restores the membership.
    pub secret: Vec<u8>,
}

/// A member's signature and a dealer's approval.
struct Acknowledgement {
    signature: Option<Signature>,
    approval: Option<Approval>,
}

impl Acknowledgement {
    fn read(reader: &mut Reader, plan: Option<&Handover>, peer: Party) -> Result<Self, Malformed> {
        let is_member = plan.is_none_or(|plan| plan.is_member(peer));
        let signature = is_member.then(|| reader.value()).transpose()?;
        let dealer = plan.and_then(|plan| plan.dealer(peer));
        let approval = dealer.map(|issuer| Ok(Approval { issuer, signature: reader.value()? }));
        Ok(Self { signature, approval: approval.transpose()? })
    }

    fn encode(&self) -> Vec<u8> {
        let approval = self.approval.iter().flat_map(|approval| approval.signature);
        self.signature.into_iter().flatten().chain(approval).collect()
    }
}
