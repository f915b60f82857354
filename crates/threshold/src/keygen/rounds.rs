//! The states of one party. Each takes the peers' messages of one round and is consumed.

use quorate_channel::Identity;
use quorate_curve::{SCALAR_BYTES, decode_scalar};
use quorate_wire::{Digest, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::opening::{self, PublicShares};
use crate::ceremony::{
    Checked, Configuration, Difference, Error, Message, Nonce, Round, Seat, Session, VERSION,
};
use crate::committee::{
    FIRST_EPOCH, Heading, PublicKeys, Purpose, Roster, Secret, Shares, Statement,
};
use crate::sharing::Polynomial;

/// A party that has sent its configuration and its nonce.
pub struct Greeted {
    seat: Seat,
    roster: Roster,
    configuration: Configuration,
    nonce: Nonce,
}

impl Greeted {
    pub(crate) fn begin(
        roster: Roster,
        seat: Seat,
        rng: &mut impl CryptoRng,
    ) -> (Self, Vec<Message>) {
        let digest = Transcript::new("keygen-configuration")
            .number(VERSION.into())
            .field(Purpose::ALL.map(|purpose| purpose as u8))
            .field(roster.fields().write(&mut Writer::new()).finish())
            .digest();
        let configuration =
            Configuration { threshold: roster.threshold(), digest, difference: Difference::Roster };
        let mut nonce = Nonce::default();
        rng.fill_bytes(&mut nonce);
        let outbox = seat.greet(&configuration, &nonce);
        (Self { seat, roster, configuration, nonce }, outbox)
    }

    /// Steps 1 and 2: draws a polynomial for each purpose and deals its points.
    pub fn deal(
        self,
        greetings: &[Message],
        rng: &mut impl CryptoRng,
    ) -> Result<(Dealt, Vec<Message>), Error> {
        let Self { seat, roster, configuration, nonce } = self;
        let nonces =
            seat.greetings(&configuration, greetings, |_, reader| reader.array().copied())?;
        let context = Transcript::new("keygen-context")
            .field(configuration.digest)
            .field(seat.with_own(nonces, nonce).as_flattened())
            .digest();

        let polynomials = Purpose::ALL.map(|_| Polynomial::random(roster.threshold(), rng));
        let outbox = seat.send(Round::Deal, &context, |peer| {
            let mut writer = Writer::with_capacity(polynomials.len() * SCALAR_BYTES);
            for polynomial in &polynomials {
                writer.array(Zeroizing::new(polynomial.at(peer).to_bytes_be()));
            }
            Zeroizing::new(writer.finish())
        });
        let mut shares = Shares::default();
        for (share, polynomial) in shares.iter_mut().zip(&polynomials) {
            *share = *polynomial.at(seat.party);
        }
        Ok((Dealt { session: Session { seat, context }, roster, shares }, outbox))
    }
}

/// A party that has dealt its polynomials and kept only its own points.
pub struct Dealt {
    session: Session,
    roster: Roster,
    shares: Shares,
}

impl Dealt {
    /// Step 3: sums the points into shares, and commits to their public forms and proofs.
    pub fn commit(
        self,
        deals: &[Message],
        rng: &mut impl CryptoRng,
    ) -> Result<(Committed, Vec<Message>), Error> {
        let Self { session, roster, mut shares } = self;
        session.receive(Round::Deal, deals, |_, reader| {
            for share in shares.iter_mut() {
                *share += &*Zeroizing::new(decode_scalar(reader.array()?)?);
            }
            Ok(())
        })?;
        let (context, party) = (&session.context, session.seat.party);
        let (public_shares, opening) = opening::create(context, party, &shares, rng);
        let commitment = opening::commitment(context, party, &opening);
        let outbox = session.broadcast(Round::Commitment, &commitment);
        Ok((Committed { session, roster, shares, public_shares, opening, commitment }, outbox))
    }
}

/// A party that has committed to its public shares.
pub struct Committed {
    session: Session,
    roster: Roster,
    shares: Shares,
    public_shares: PublicShares,
    opening: Vec<u8>,
    commitment: Digest,
}

impl Committed {
    /// Step 4: with every commitment in hand, opens its own and echoes them all.
    pub fn open(self, commitments: &[Message]) -> Result<(Opened, Vec<Message>), Error> {
        let Self { session, roster, shares, public_shares, opening, commitment } = self;
        let commitments =
            session.receive(Round::Commitment, commitments, |_, reader| reader.array().copied())?;
        let commitments = session.seat.with_own(commitments, commitment);
        let echo = Transcript::new("keygen-echo")
            .field(session.context)
            .field(commitments.as_flattened())
            .digest();
        let outbox = session.broadcast(Round::Opening, &[&echo[..], &opening].concat());
        Ok((Opened { session, roster, shares, public_shares, commitments, echo }, outbox))
    }
}

/// A party that has revealed its public shares.
pub struct Opened {
    session: Session,
    roster: Roster,
    shares: Shares,
    public_shares: PublicShares,
    commitments: Vec<Digest>,
    echo: Digest,
}

impl Opened {
    /// Steps 5 and 6: checks echoes, openings, points, proofs and degrees, and derives the keys.
    pub fn check(self, openings: &[Message], identity: &Identity) -> Result<Checked, Error> {
        let Self { session, roster, shares, public_shares, commitments, echo } = self;
        let openings = session.receive(Round::Opening, openings, |peer, reader| {
            Ok((peer, reader.array()?, reader.rest()))
        })?;
        if let Some(&(peer, ..)) = openings.iter().find(|(_, theirs, _)| **theirs != echo) {
            return Err(Error::SplitBroadcast(peer));
        }
        let points = openings.into_iter().map(|(peer, _, opening)| {
            opening::check(&session.context, peer, opening, &commitments[peer.index()])
                .map_err(|fault| Error::Cheated(peer, fault))
        });
        let points = session.seat.with_own(points.collect::<Result<_, _>>()?, public_shares);
        let by_purpose =
            Purpose::ALL.map(|purpose| points.iter().map(|own| own[purpose.index()]).collect());
        let keys = PublicKeys::from_shares(roster.threshold(), by_purpose).map_err(Error::Keys)?;
        let heading = Heading { epoch: FIRST_EPOCH, parent: None, roster };
        let secret = Some(Secret::new(shares, identity.link_key()));
        Ok(Checked { session, statement: Statement::new(heading, keys), secret, plan: None })
    }
}
