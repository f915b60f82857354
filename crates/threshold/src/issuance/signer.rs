//! One issuer's long-lived state: its shares, its links, its bans and the requests it has run.

use std::collections::{BTreeMap, BTreeSet};

use quorate_ot::Check;
use quorate_wire::Digest;

use super::{Addressed, Error, MAX_LIFETIME, Request};
use crate::committee::{Committee, Membership};
use crate::link::Link;
use crate::sharing::Party;

/// A member of a committee, ready to link to its peers and to sign with them.
///
/// Every OT check runs under `&mut self`, and a failure erases the link before the call returns.
/// So a cheating peer gets one verdict on one guess, however many sessions it has open.
pub struct Signer {
    pub(super) membership: Membership,
    links: BTreeMap<Party, Link>,
    banned: BTreeSet<Party>,
    /// Started requests by expiry. Running one twice would reuse its zero shares.
    started: BTreeSet<(u64, Digest)>,
    /// The latest time at which requests were forgotten. A clock set back cannot revive them.
    forgotten_until: u64,
}

impl Signer {
    /// A signer with no links yet.
    pub fn new(membership: Membership) -> Self {
        let (links, banned, started) = Default::default();
        Self { membership, links, banned, started, forgotten_until: 0 }
    }

    /// The committee that it signs for.
    pub fn committee(&self) -> &Committee {
        self.membership.committee()
    }

    /// Its number.
    pub fn party(&self) -> Party {
        self.membership.party()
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
    pub(super) fn claim(&mut self, request: &Request, now: u64) -> Result<(), Error> {
        self.check(request, now)?;
        while let Some(&(expires, _)) = self.started.first().filter(|(expires, _)| *expires <= now)
        {
            self.forgotten_until = expires;
            self.started.pop_first();
        }
        self.started.insert((request.expires, *request.digest()));
        Ok(())
    }

    /// Erases the link to a peer, which ends every session that uses it.
    pub fn unlink(&mut self, peer: Party) {
        self.links.remove(&peer);
    }

    pub(crate) fn may_link(&self, peer: Party) -> Result<(), Error> {
        if self.banned.contains(&peer) {
            Err(Error::Banned(peer))
        } else if peer == self.party() || peer.number() > self.committee().size() {
            Err(Error::NoLink(peer))
        } else {
            Ok(())
        }
    }

    pub(crate) fn attach(&mut self, peer: Party, link: Link) {
        self.links.insert(peer, link);
    }

    pub(super) fn link(&self, peer: Party) -> Result<&Link, Error> {
        self.may_link(peer)?;
        self.links.get(&peer).ok_or(Error::NoLink(peer))
    }

    /// A failed check tests a guess about our OT secret, and a few hundred give away the key.
    pub(crate) fn convict(&mut self, peer: Party, check: Check) -> Error {
        self.unlink(peer);
        self.banned.insert(peer);
        Error::FailedCheck(peer, check)
    }
}
