//! A committee in one process, with every message open to tampering.

use std::collections::BTreeMap;

use quorate_bbs::{Scheme, Signature, Suite};
use quorate_testing::TestRng;
use quorate_threshold::committee::{Committee, Roster};
use quorate_threshold::issuance::credential::CredentialView;
use quorate_threshold::issuance::revocation::RevocationSubject;
use quorate_threshold::issuance::{
    Addressee, Checked, Committed, Error, MaskOffer, Opened, Replica, RequestKind, Route, Signer,
    evaluation, raw,
};
use quorate_threshold::sharing::Party;
use quorate_threshold::{link, local};

pub const NOW: u64 = 1_800_000_000;
pub const MESSAGES: [&[u8]; 3] = [b"secret", b"Ada", b""];

pub fn party(number: usize) -> Party {
    Party::new(number).expect("the number is in range")
}

pub fn replica(issuer: usize, number: u8) -> Replica {
    Replica { party: party(issuer), number }
}

pub fn order(scheme: Scheme, hidden: &[usize]) -> raw::RawOrder<'_> {
    raw::RawOrder {
        scheme,
        suite: Suite::Sha256,
        header: b"header",
        messages: MESSAGES.into(),
        hidden: hidden.into(),
        blinding: &[7; 32],
    }
}

pub fn route(set: &[usize], expires: u64) -> Route<'static> {
    let addressee = |&number: &usize| Addressee {
        party: party(number),
        replica: 1,
        token: "token",
        mask_offer: None,
    };
    Route { signers: set.iter().map(addressee).collect(), expires }
}

pub fn slices(list: &[Vec<u8>]) -> Vec<&[u8]> {
    list.iter().map(Vec::as_slice).collect()
}

pub fn replace(request: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = request.windows(old.len()).position(|window| window == old).expect("it is there");
    [&request[..start], new, &request[start + old.len()..]].concat()
}

/// Where a message is on its way: its round from 1, its sender and its receiver.
pub type Hop = (usize, usize, usize);

pub struct Network {
    pub committee: Committee,
    pub signers: Vec<Signer>,
    /// The mask offer that each signer will use next.
    pub mask_offers: BTreeMap<usize, MaskOffer>,
    pub rng: TestRng,
}

impl Network {
    pub fn unlinked(threshold: usize, size: usize, seed: u64) -> Self {
        Self::of(&local::local_roster(threshold, size), seed)
    }

    pub fn of(roster: &Roster, seed: u64) -> Self {
        let mut rng = quorate_testing::rng(seed);
        let members = local::run_roster(roster, &mut rng, |_, _| ()).into_iter();
        let signers: Vec<_> = members
            .map(|member| {
                Signer::new(member.expect("all are honest"), 1).expect("each has a replica 1")
            })
            .collect();
        Self {
            committee: signers[0].committee().clone(),
            signers,
            mask_offers: BTreeMap::new(),
            rng,
        }
    }

    pub fn new(threshold: usize, size: usize) -> Self {
        let mut network = Self::unlinked(threshold, size, 1);
        network.link_all(&Vec::from_iter(1..=size));
        network
    }

    pub fn link_all(&mut self, set: &[usize]) {
        for (k, &a) in set.iter().enumerate() {
            for &b in &set[k + 1..] {
                self.link(a, b, |_, _| ()).expect("honest signers link");
            }
        }
    }

    /// `tamper` sees the flights from `b` to `a`, numbered from 1.
    pub fn link(
        &mut self,
        a: usize,
        b: usize,
        tamper: impl Fn(usize, &mut Vec<u8>),
    ) -> Result<(), Error> {
        let rng = &mut self.rng;
        let (x, from_a) = link::open(&self.signers[a - 1], replica(b, 1), b"channel", rng)?;
        let (y, mut from_b) = link::open(&self.signers[b - 1], replica(a, 1), b"channel", rng)?;
        tamper(1, &mut from_b);
        let ((x, from_a), (y, mut from_b)) = (x.receive(&from_b, rng)?, y.receive(&from_a, rng)?);
        tamper(2, &mut from_b);
        let ((x, from_a), (y, mut from_b)) = (x.receive(&from_b, rng)?, y.receive(&from_a, rng)?);
        tamper(3, &mut from_b);
        for (stage, end, trees) in [(x, a, from_b), (y, b, from_a)] {
            let link = stage.finish(&mut self.signers[end - 1], &trees)?;
            self.signers[end - 1].attach(&link)?;
        }
        Ok(())
    }

    pub fn request(
        &mut self,
        order: &raw::RawOrder,
        set: &[usize],
    ) -> (raw::Pending, Vec<Vec<u8>>) {
        order
            .request(&self.committee, &route(set, NOW + 60), &mut self.rng)
            .expect("the order is valid")
    }

    pub fn check(&self, signer: usize, request: &[u8]) -> Result<Checked, Error> {
        let addressed = self.signers[signer - 1].admit(request, NOW)?;
        match addressed.request.kind() {
            RequestKind::Evaluation => evaluation::check(&addressed),
            RequestKind::Revocation => {
                Ok(RevocationSubject::check(&self.committee, &addressed, NOW)?.1)
            }
            RequestKind::Copy => {
                let (view, checked) =
                    CredentialView::check(&self.committee, &addressed, None, NOW)?;
                checked.for_copy(&self.committee, &[0; 64], &slices(&view.values))
            }
            _ => Ok(raw::Subject::check(&self.committee, &addressed)?.1),
        }
    }

    pub fn start(
        &mut self,
        signer: usize,
        request: &[u8],
        account: &str,
    ) -> Result<(Committed, Vec<Vec<u8>>), Error> {
        let checked = self.check(signer, request)?;
        self.signers[signer - 1].start(
            checked,
            account,
            self.mask_offers.remove(&signer),
            NOW,
            &mut self.rng,
        )
    }

    /// Runs both exchanges, and gives the replies or the first error with the signer that met it.
    pub fn replies(
        &mut self,
        set: &[usize],
        requests: &[Vec<u8>],
        tamper: impl Fn(Hop, &mut Vec<u8>),
    ) -> Result<Vec<Vec<u8>>, (usize, Error)> {
        let deliver = |round, sent: &[Vec<Vec<u8>>], to: usize| -> Vec<Vec<u8>> {
            let message = |from: usize| {
                let mut message = sent[from][to - usize::from(to > from)].clone();
                tamper((round, set[from], set[to]), &mut message);
                message
            };
            (0..set.len()).filter(|&from| from != to).map(message).collect()
        };
        let start = |(&number, request): (_, &Vec<u8>)| {
            self.start(number, request, "ada").map_err(|error| (number, error))
        };
        let (committed, firsts): (Vec<_>, Vec<_>) =
            set.iter().zip(requests).map(start).collect::<Result<_, _>>()?;
        let open = |(k, state): (usize, Committed)| {
            let signer = &mut self.signers[set[k] - 1];
            let opened = state.open(signer, &slices(&deliver(1, &firsts, k)), &mut self.rng);
            opened.map_err(|error| (set[k], error))
        };
        let (opened, seconds): (Vec<_>, Vec<_>) =
            committed.into_iter().enumerate().map(open).collect::<Result<_, _>>()?;
        let finish = |(k, state): (usize, Opened)| {
            let reply =
                state.finish(&mut self.signers[set[k] - 1], &slices(&deliver(2, &seconds, k)));
            reply.map_err(|error| (set[k], error))
        };
        opened.into_iter().enumerate().map(finish).collect()
    }

    pub fn sign(&mut self, order: &raw::RawOrder, set: &[usize]) -> Result<Signature, Error> {
        let (pending, requests) = self.request(order, set);
        let replies = self.replies(set, &requests, |_, _| ()).map_err(|(_, error)| error)?;
        pending.finish(&slices(&replies))
    }
}
