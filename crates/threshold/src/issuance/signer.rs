//! One issuer's long-lived state: its shares, its links, its bans and the requests it has run.

use std::collections::{BTreeMap, BTreeSet};

use quorate_ot::Check;
use quorate_wire::Digest;

use super::{Addressed, Error, MAX_LIFETIME, Replica, Request};
use crate::committee::{Committee, Membership};
use crate::link::Link;
use crate::sharing::Party;

/// A member of a committee, ready to link to its peers and to sign with them.
///
/// Every OT check runs under `&mut self`, and a failure erases that peer's links before the call
/// returns. So a cheating peer gets one verdict on one guess, however many sessions it has open. A
/// caller that attaches one link to several signers must keep that rule among them.
pub struct Signer {
    pub(super) membership: Membership,
    replica: Replica,
    links: BTreeMap<Replica, Link>,
    banned: BTreeSet<Party>,
    /// Started requests by expiry. Running one twice would reuse its zero shares.
    started: BTreeSet<(u64, Digest)>,
    /// The latest time at which requests were forgotten. A clock set back cannot revive them.
    forgotten_until: u64,
}

impl Signer {
    /// One of a member's replicas, counted from 1, with no links yet.
    pub fn new(membership: Membership, replica: u8) -> Result<Self, Error> {
        let replica = Replica { party: membership.party(), number: replica };
        if !replica.is_in(membership.committee()) {
            return Err(Error::WrongReplica);
        }
        let (links, banned, started) = Default::default();
        Ok(Self { membership, replica, links, banned, started, forgotten_until: 0 })
    }

    /// The committee that it signs for.
    pub fn committee(&self) -> &Committee {
        self.membership.committee()
    }

    /// Its number.
    pub fn party(&self) -> Party {
        self.membership.party()
    }

    pub(crate) fn membership(&self) -> &Membership {
        &self.membership
    }

    pub(crate) fn replica(&self) -> Replica {
        self.replica
    }

    /// Parses a request and runs the cheap checks of its envelope. `now` is in Unix seconds.
    pub fn admit(&self, request: &[u8], now: u64) -> Result<Addressed, Error> {
        let addressed = Addressed::decode(request, self.party())?;
        self.check(&addressed.request, now)?;
        Ok(addressed)
    }

    fn check(&self, request: &Request, now: u64) -> Result<(), Error> {
        if request.committee != *self.committee().digest() {
            return Err(Error::OtherCommittee);
        }
        request.check_signers(self.committee())?;
        if !request.signers().contains(&self.party()) {
            return Err(Error::BadSignerSet);
        }
        if !request.replicas().contains(&self.replica) {
            return Err(Error::WrongReplica);
        }
        let earliest = now.max(self.forgotten_until);
        if request.expires <= earliest || request.expires > now.saturating_add(MAX_LIFETIME) {
            return Err(Error::Expired);
        }
        if self.started.contains(&(request.expires, *request.digest())) {
            return Err(Error::Replayed);
        }
        Ok(())
    }

    /// Checks the request again, since the policy took time, and marks it as used.
    pub fn claim(&mut self, request: &Request, now: u64) -> Result<(), Error> {
        self.check(request, now)?;
        while let Some(&(expires, _)) = self.started.first().filter(|(expires, _)| *expires <= now)
        {
            self.forgotten_until = expires;
            self.started.pop_first();
        }
        self.started.insert((request.expires, *request.digest()));
        Ok(())
    }

    /// Erases the link to a peer's replica, which ends every session that uses it.
    pub fn unlink(&mut self, peer: Replica) {
        self.links.remove(&peer);
    }

    pub(crate) fn may_link(&self, peer: Replica) -> Result<(), Error> {
        if self.banned.contains(&peer.party) {
            Err(Error::Banned(peer.party))
        } else if peer.party == self.party() || !peer.is_in(self.committee()) {
            Err(Error::NoLink(peer.party))
        } else {
            Ok(())
        }
    }

    /// Takes a link that this replica finished in this epoch, in place of any older one.
    pub fn attach(&mut self, link: &[u8]) -> Result<(), Error> {
        let link = Link::decode(self, link)?;
        self.may_link(link.peer())?;
        self.links.insert(link.peer(), link);
        Ok(())
    }

    pub(super) fn link(&self, peer: Replica) -> Result<&Link, Error> {
        self.may_link(peer)?;
        self.links.get(&peer).ok_or(Error::NoLink(peer.party))
    }

    /// A failed check tests a guess about our OT secret, and a few hundred give away the key.
    pub(crate) fn convict(&mut self, peer: Party, check: Check) -> Error {
        self.links.retain(|replica, _| replica.party != peer);
        self.banned.insert(peer);
        Error::FailedCheck(peer, check)
    }
}
