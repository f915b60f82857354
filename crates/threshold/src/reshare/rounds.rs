//! The states of one participant. Each takes the peers' messages of one round and is consumed.

use quorate_channel::LinkKey;
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::dealing::{Dealing, Tally, commitment};
use super::greeting::{self, Epochs, Greeting};
use crate::ceremony::{
    Checked, Configuration, Difference, Error, Handover, Message, Nonce, Round, Seat, Session,
};
use crate::committee::{Heading, Membership, PublicKeys, Secret, Statement};

/// A participant that has sent its greeting.
pub struct Greeted {
    plan: Box<Handover>,
    seat: Seat,
    configuration: Configuration,
    epochs: Epochs,
    greeting: Greeting,
    old: Option<Box<Membership>>,
    link: Option<LinkKey>,
}

impl Greeted {
    /// A dealer needs its stored `secret` of the parent epoch; anyone else's is ignored.
    pub(crate) fn begin(
        plan: Box<Handover>,
        seat: Seat,
        secret: Option<&[u8]>,
        epochs: Epochs,
        rng: &mut impl CryptoRng,
    ) -> Result<(Self, Vec<Message>), Error> {
        let old = plan.dealer(seat.party).map(|dealer| {
            let old = secret.and_then(|held| Membership::restore(plan.parent().clone(), held).ok());
            old.filter(|old| old.party() == dealer).map(Box::new).ok_or(Error::NoShare)
        });
        let old = old.transpose()?;
        let link = plan.is_member(seat.party).then(|| LinkKey::random(rng));
        let mut nonce = Nonce::default();
        rng.fill_bytes(&mut nonce);
        let greeting =
            Greeting { nonce, highest: epochs.highest, link: link.as_ref().map(LinkKey::public) };
        let configuration = Configuration {
            threshold: plan.roster().threshold(),
            digest: plan.configuration(),
            difference: Difference::Plan,
        };
        let outbox = seat.greet(&configuration, &greeting.encode());
        Ok((Self { plan, seat, configuration, epochs, greeting, old, link }, outbox))
    }

    /// Fixes the epoch and the link keys. A dealer draws its polynomials and commits to them.
    pub fn commit(
        self,
        greetings: &[Message],
        rng: &mut impl CryptoRng,
    ) -> Result<(Committed, Vec<Message>), Error> {
        let Self { plan, seat, configuration, epochs, greeting, old, link } = self;
        let greetings = seat.greetings(&configuration, greetings, |peer, reader| {
            Greeting::read(reader, plan.is_member(peer))
        })?;
        let greetings = seat.with_own(greetings, greeting);
        let heading = greeting::heading(&plan, epochs, &greetings)?;
        let context = greeting::context(&configuration.digest, &greetings);

        let dealing = old.map(|old| Dealing::draw(&plan, &old, rng));
        let own = dealing.as_ref().map(|own| commitment(&context, seat.party, own.opening()));
        let session = Session { seat, context };
        let outbox = session.broadcast(Round::Commitment, own.as_slice().as_flattened());
        Ok((Committed { plan, session, heading, link, dealing, commitment: own }, outbox))
    }
}

/// A participant that has named the run, and committed to its polynomials if it deals.
pub struct Committed {
    plan: Box<Handover>,
    session: Session,
    heading: Heading,
    link: Option<LinkKey>,
    dealing: Option<Dealing>,
    commitment: Option<Digest>,
}

impl Committed {
    /// With every commitment in hand, echoes them all. A dealer opens its own and deals.
    pub fn deal(self, commitments: &[Message]) -> Result<(Dealt, Vec<Message>), Error> {
        let Self { plan, session, heading, link, dealing, commitment } = self;
        let commitments = session.receive(Round::Commitment, commitments, |peer, reader| {
            plan.dealer(peer).map(|_| reader.array().copied()).transpose()
        })?;
        let commitments = session.seat.with_own(commitments, commitment);
        let mut echo = Transcript::new("reshare-echo");
        echo.field(session.context);
        let echo = commitments.iter().flatten().fold(&mut echo, Transcript::field).digest();

        let deal_for = |recipient| {
            let member = plan.is_member(recipient).then_some(recipient);
            dealing.as_ref().map(|dealing| dealing.deal(member)).unwrap_or_default()
        };
        let outbox = session.seat.send(Round::Deal, &session.context, |peer| {
            Zeroizing::new([&echo[..], &deal_for(peer)].concat())
        });
        let own_deal = deal_for(session.seat.party);
        Ok((Dealt { plan, session, heading, link, commitments, echo, own_deal }, outbox))
    }
}

/// A participant that has sent its echo. A dealer has erased its polynomials.
pub struct Dealt {
    plan: Box<Handover>,
    session: Session,
    heading: Heading,
    link: Option<LinkKey>,
    commitments: Vec<Option<Digest>>,
    echo: Digest,
    own_deal: Zeroizing<Vec<u8>>,
}

impl Dealt {
    /// Checks echoes, openings, degrees and constant terms, and a member its own points as well.
    pub fn check(self, deals: &[Message]) -> Result<Checked, Error> {
        let Self { plan, session, heading, link, commitments, echo, own_deal } = self;
        let own = session.seat.party;
        let deals = session.receive(Round::Deal, deals, |peer, reader| {
            Ok((peer, reader.array()?, plan.dealer(peer).map_or(&[][..], |_| reader.rest())))
        })?;
        if let Some(&(peer, ..)) = deals.iter().find(|(_, theirs, _)| **theirs != echo) {
            return Err(Error::SplitBroadcast(peer));
        }
        let mut tally = Tally::new(&plan, own);
        for (party, _, deal) in session.seat.with_own(deals, (own, &echo, &own_deal)) {
            let Some(dealer) = plan.dealer(party) else { continue };
            let is_committed = |opening: &[u8]| {
                commitments[party.index()] == Some(commitment(&session.context, party, opening))
            };
            let added = tally.add(&plan, dealer, deal, is_committed);
            added.map_err(|fault| Error::Cheated(party, fault))?;
        }
        // The constant terms are the weighted shares of a checked parent, so they sum to its keys.
        let (public, shares) = tally.finish(heading.roster.size());
        let keys =
            PublicKeys::from_shares(heading.roster.threshold(), public).map_err(Error::Keys)?;
        let secret = shares.zip(link).map(|(shares, link)| Secret::new(shares, link));
        Ok(Checked { session, statement: Statement::new(heading, keys), secret, plan: Some(plan) })
    }
}
