//! A signer's side of one issuance (steps 9 to 11).
//!
//! Messages, sent and received, are listed by peer in ascending order. No state here can be
//! cloned or stored: two replies with one r and different e would reveal the key.

use std::collections::BTreeMap;

use quorate_bbs::blind::SigningBase;
use quorate_curve::{Field, G1Projective, Group, Scalar, random_nonzero_scalar, sum_secret};
use quorate_ot::Multiplication;
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::coin::Coin;
use super::message::{First, Header, Second};
use super::reply::Reply;
use super::{Error, MaskOffer, Replica, Request, Signer};
use crate::committee::Purpose;
use crate::link::Link;
use crate::sharing::{Party, lagrange_at_zero};

/// A request together with the point that it may have signed. Only the check of the request's own
/// subject and evidence gives one, under the key that the request names.
pub struct Checked {
    pub(super) request: Request,
    pub(super) mask: Vec<u8>,
    /// Absent if the policy may look at the request, but nobody may sign it.
    pub(super) task: Option<Task>,
}

pub(super) enum Task {
    Sign(SigningBase),
    /// The reply also gives the base.
    Copy(SigningBase),
    /// With this signer's share of the input.
    Evaluate(Zeroizing<Scalar>),
}

/// A signer that has sent exchange 1.
pub struct Committed(Session);

/// A signer that has sent exchange 2.
pub struct Opened {
    session: Session,
    commitments: BTreeMap<Party, Digest>,
    echo: Digest,
    /// The sum of c_ij: our shares of our mask times each peer's key input.
    products: Zeroizing<Scalar>,
}

struct Session {
    sid: Digest,
    purpose: Purpose,
    task: Task,
    coin: Coin,
    r: Zeroizing<Scalar>,
    /// r_i + β_i.
    mask_input: Zeroizing<Scalar>,
    /// x_i + α_i.
    key_input: Zeroizing<Scalar>,
    peers: Vec<Peer>,
    /// Our share of the wallet's e0 times our mask input, and our answer in that multiplication.
    for_wallet: (Zeroizing<Scalar>, Vec<u8>),
}

struct Peer {
    party: Party,
    replica: u8,
    link: Digest,
    multiplication: Multiplication,
}

impl Peer {
    fn link<'a>(&self, signer: &'a Signer) -> Result<&'a Link, Error> {
        let link = signer.link(Replica { party: self.party, number: self.replica })?;
        if link.id == self.link { Ok(link) } else { Err(Error::NoLink(self.party)) }
    }
}

impl Signer {
    /// Step 9. Starts on a request that this signer has authorised for `account`, and gives the
    /// messages of exchange 1. A masked request needs the mask offer that it was made for.
    pub fn start(
        &mut self,
        Checked { request, mask, task }: Checked,
        account: &str,
        mask_offer: Option<MaskOffer>,
        now: u64,
        rng: &mut impl CryptoRng,
    ) -> Result<(Committed, Vec<Vec<u8>>), Error> {
        let (own, purpose) = (self.party(), request.purpose());
        let task = task.ok_or(Error::NotEnrolled)?;
        self.claim(&request, now)?;
        let sid = Transcript::new("sid").field(request.digest()).field(account).digest();
        let links = request.replicas().iter().filter(|replica| replica.party != own);
        let links: Vec<_> = links.map(|&p| Ok((p, self.link(p)?))).collect::<Result<_, Error>>()?;
        let zero_share =
            |index| links.iter().map(|(_, l)| l.zero_term(&sid, index)).sum::<Scalar>();

        let share = lagrange_at_zero(request.signers(), own) * self.membership.share(purpose);
        let input_share = if let Task::Evaluate(share) = &task { **share } else { Scalar::ZERO };
        let key_input = Zeroizing::new(share + zero_share(0) + input_share);
        let r = Zeroizing::new(random_nonzero_scalar(rng));
        let mask_input = Zeroizing::new(*r + zero_share(1));
        // This fixes e0 before our share of e exists. The input is r_i + β_i, not the paper's r_i,
        // which makes the wallet look like one more signer with an offset on its key.
        let for_wallet = if request.masked {
            mask_offer.ok_or(Error::NoMaskOffer)?.answer(&request, &mask, &mask_input, rng)?
        } else {
            Default::default()
        };
        let coin = Coin::toss(purpose, rng);
        let commitment = coin.commitment(&sid, own);

        // We are Bob for the key input, so that it is fixed before any share of e is open.
        let (peers, messages) = (links.into_iter())
            .map(|(Replica { party, number: replica }, link)| {
                let (multiplication, extension) = link.bob.start(&sid, &key_input, rng);
                let header = Header { setup: link.bob.setup_id(), sid: &sid };
                let message = First::encode(&header, &commitment, &extension);
                (Peer { party, replica, link: link.id, multiplication }, message)
            })
            .unzip();
        let session =
            Session { sid, purpose, task, coin, r, mask_input, key_input, peers, for_wallet };
        Ok((Committed(session), messages))
    }
}

impl Session {
    /// Parses one message from each peer, all before any check runs.
    fn parse<T>(
        &self,
        signer: &Signer,
        messages: &[&[u8]],
        decode: impl Fn(&Link, Party, &[u8]) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        if messages.len() != self.peers.len() {
            return Err(Error::WrongMessageCount);
        }
        let parse =
            |(peer, message): (&Peer, &&[u8])| decode(peer.link(signer)?, peer.party, message);
        self.peers.iter().zip(messages).map(parse).collect()
    }
}

impl Committed {
    /// Step 10. Takes exchange 1 from every peer and gives the messages of exchange 2.
    pub fn open(
        self,
        signer: &mut Signer,
        messages: &[&[u8]],
        rng: &mut impl CryptoRng,
    ) -> Result<(Opened, Vec<Vec<u8>>), Error> {
        let Self(session) = self;
        let (sid, own) = (&session.sid, signer.party());
        let firsts = session.parse(signer, messages, |link, peer, message| {
            First::decode(&Header { setup: link.alice.setup_id(), sid }, peer, message)
        })?;

        let mut commitments = BTreeMap::from([(own, session.coin.commitment(sid, own))]);
        commitments.extend(session.peers.iter().zip(&firsts).map(|(p, f)| (p.party, f.commitment)));
        let mut echo = Transcript::new("coin-echo");
        let echo = commitments.values().fold(echo.field(sid), Transcript::field).digest();

        let mut products = Zeroizing::new(Scalar::ZERO);
        let mut answers = Vec::with_capacity(firsts.len());
        for (peer, first) in session.peers.iter().zip(&firsts) {
            let alice = &peer.link(signer)?.alice;
            let (product, response) =
                match alice.respond(sid, &first.extension, &session.mask_input, rng) {
                    Ok(answer) => answer,
                    Err(check) => return Err(signer.convict(peer.party, check)),
                };
            *products += *product;
            let header = Header { setup: alice.setup_id(), sid };
            answers.push(Second::encode(&header, &session.coin, &echo, &response));
        }
        Ok((Opened { session, commitments, echo, products }, answers))
    }
}

impl Opened {
    /// Step 11. Takes exchange 2 from every peer and, if all checks pass, gives the reply.
    pub fn finish(self, signer: &mut Signer, messages: &[&[u8]]) -> Result<Vec<u8>, Error> {
        let Self { session, commitments, echo, mut products } = self;
        let sid = &session.sid;
        let seconds = session.parse(signer, messages, |link, peer, message| {
            let header = Header { setup: link.bob.setup_id(), sid };
            Second::decode(&header, session.purpose, peer, message)
        })?;

        let (mut e, mut s) = (session.coin.e, session.coin.s);
        for (Peer { party, .. }, second) in session.peers.iter().zip(&seconds) {
            if commitments.get(party) != Some(&second.coin.commitment(sid, *party)) {
                return Err(Error::BadOpening(*party));
            }
            if second.echo != echo {
                return Err(Error::SplitBroadcast(*party));
            }
            e += second.coin.e;
            s += second.coin.s;
        }
        for (peer, second) in session.peers.into_iter().zip(&seconds) {
            let product = peer.multiplication.finish(&second.response);
            *products += *product.map_err(|check| signer.convict(peer.party, check))?;
        }

        let (masked_product, response) = &session.for_wallet;
        let u = *session.mask_input * (e + *session.key_input) + *products + **masked_product;
        let r_point = match &session.task {
            Task::Sign(base) | Task::Copy(base) => base.times(&session.r, &s),
            Task::Evaluate(_) => sum_secret([(G1Projective::generator().into(), *session.r)]),
        };
        let mut reply = Reply { e, s, r_point: r_point.into(), u }.encode(response);
        if let Task::Copy(base) = &session.task {
            reply.extend(super::copy::trailer(base));
        }
        Ok(reply)
    }
}
