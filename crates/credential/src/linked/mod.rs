//! Proofs about the hidden messages of one or more BBS proofs.
//!
//! Each message that a fact speaks of gets a Pedersen commitment `V = m*G + b*H`. A Schnorr proof
//! that reuses the BBS proof's nonce, challenge and response for `m` shows that `V` holds the signed
//! message; a pseudonym or a ticket's tag is tied to it the same way. The facts are then proved of commitments.
//!
//! In version 2, a few bounds are proved by their digits instead, straight from the BBS responses.
//!
//! The statement, all commitments, all proofs of facts and all first messages are hashed into one
//! digest. The BBS proofs take that as their presentation header, so it precedes every challenge.

mod prover;
mod verifier;

use std::ops::Sub;
use std::rc::Rc;

pub(crate) use prover::{Linker, Secrets};
use quorate_curve::{G1Affine, G1Projective, Scalar, normalize};
use quorate_wire::{Digest, Transcript, Wire};
use quorate_zk::range::{MAX_BITS, Width};
pub(crate) use verifier::verify;

use crate::Error;
use crate::revocation::List;

/// For all lists together, not counting the first value of each.
const MAX_LISTED: usize = 1024;

/// Beyond this many bits in all, digits would take much more room than a Bulletproof.
const MAX_DIGIT_BITS: usize = 128;

/// The format of a presentation's proof. Release 0.1.0 knows only the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Wire)]
pub enum ProofVersion {
    /// Bounds are proved by a Bulletproof.
    One = 1,
    /// Bounds are proved by their digits, unless there are many.
    Two = 2,
}

/// One message of one BBS proof. It comes from the definition, never from the prover.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot {
    pub part: usize,
    pub position: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    AtLeast,
    AtMost,
}

impl Side {
    /// How far `value` lies on this side of `bound`.
    fn distance<C: Sub<Output = C>>(self, value: C, bound: C) -> C {
        match self {
            Self::AtLeast => value - bound,
            Self::AtMost => bound - value,
        }
    }
}

pub(crate) enum Fact {
    /// The distance from the bound, on that side, fits the width. Since widths are far below the
    /// group order, that rules out a value which wraps.
    Bound(Slot, Side, i64, Width),
    OneOf(Slot, Vec<Scalar>),
    Same(Slot, Slot),
    /// The message is the one in the holder's enrolled commitment.
    Enrolled(Slot, G1Affine),
    /// The message is no root of the list's polynomial.
    NotRoot(Slot, Rc<List>),
}

/// `point` is `base` times the sum of some messages, all of one BBS proof.
pub(crate) struct Multiple {
    pub slots: Vec<Slot>,
    pub base: G1Projective,
    pub point: G1Affine,
}

pub(crate) struct Statement {
    /// A hash of all that the facts and the multiple follow from.
    context: Digest,
    facts: Vec<Fact>,
    multiple: Option<Multiple>,
    /// Those that get a commitment, in order of first mention.
    slots: Vec<Slot>,
    /// The bounds that are proved by digits. They are not among `facts`.
    bounds: Vec<(Slot, Side, i64, Width)>,
}

/// The facts as claims on commitments, or for the prover, on their openings.
struct Claims<'a, C> {
    ranges: Vec<(C, Width)>,
    lists: Vec<(C, &'a [Scalar])>,
    exclusions: Vec<(C, &'a List)>,
}

impl Statement {
    pub fn new(
        version: ProofVersion,
        context: Digest,
        mut facts: Vec<Fact>,
        multiple: Option<Multiple>,
    ) -> Result<Self, Error> {
        let bound = |fact: &Fact| match *fact {
            Fact::Bound(slot, side, bound, width) => Some((slot, side, bound, width)),
            _ => None,
        };
        let mut bounds = Vec::from_iter(facts.iter().filter_map(bound));
        let bits: usize = bounds.iter().map(|(.., width)| width.bits()).sum();
        if version == ProofVersion::Two && bits <= MAX_DIGIT_BITS {
            facts.retain(|fact| bound(fact).is_none());
        } else {
            bounds.clear();
        }
        let (mut slots, mut listed) = (Vec::new(), 0);
        for fact in &facts {
            let (first, second) = match *fact {
                Fact::OneOf(slot, ref list) => {
                    listed += list.len().saturating_sub(1);
                    (slot, slot)
                }
                Fact::Same(first, second) => (first, second),
                Fact::Bound(slot, ..) | Fact::Enrolled(slot, _) | Fact::NotRoot(slot, _) => {
                    (slot, slot)
                }
            };
            for slot in [first, second] {
                if !slots.contains(&slot) {
                    slots.push(slot);
                }
            }
        }
        if bits > MAX_BITS || listed > MAX_LISTED {
            return Err(Error::TooManyPredicates);
        }
        Ok(Self { context, facts, multiple, slots, bounds })
    }

    /// Each run of bounds on one part has a proof by digits, under that part's challenge.
    fn bounds_by_part(&self) -> impl Iterator<Item = &[(Slot, Side, i64, Width)]> {
        self.bounds.chunk_by(|one, next| one.0.part == next.0.part)
    }

    /// Prover and verifier run the same steps, one on openings and the other on points.
    fn claims<'a, C: Clone + Sub<Output = C>>(
        &'a self,
        committed: &[C],
        constant: impl Fn(i64) -> C,
        enrolled: impl Fn(&G1Affine) -> Option<C>,
    ) -> Option<Claims<'a, C>> {
        const ZERO: &[Scalar] = &[<Scalar as quorate_curve::Field>::ZERO];
        let of =
            |slot: &Slot| self.slots.iter().position(|s| s == slot).map(|k| committed[k].clone());
        let mut claims = Claims { ranges: Vec::new(), lists: Vec::new(), exclusions: Vec::new() };
        for fact in &self.facts {
            match fact {
                Fact::Bound(slot, side, bound, width) => {
                    claims.ranges.push((side.distance(of(slot)?, constant(*bound)), *width))
                }
                Fact::OneOf(slot, list) => claims.lists.push((of(slot)?, list)),
                Fact::Same(first, second) => claims.lists.push((of(first)? - of(second)?, ZERO)),
                Fact::Enrolled(slot, point) => {
                    claims.lists.push((of(slot)? - enrolled(point)?, ZERO))
                }
                Fact::NotRoot(slot, list) => claims.exclusions.push((of(slot)?, list)),
            }
        }
        Some(claims)
    }

    /// What the proofs of facts are bound to. `commitments` are compressed points.
    fn fact_context(&self, commitments: &[u8]) -> Digest {
        Transcript::new("credential/facts").field(self.context).field(commitments).digest()
    }

    /// `first_messages` has one point per commitment, then one for the multiple. `digits` has the
    /// digest of each proof by digits.
    fn header(
        &self,
        fact_context: &Digest,
        proofs: &[&[u8]],
        first_messages: &[G1Projective],
        digits: &[Digest],
    ) -> Digest {
        let mut transcript = Transcript::new("credential/linked");
        transcript.field(fact_context).number(proofs.len());
        for proof in proofs {
            transcript.field(proof);
        }
        if let Some(multiple) = &self.multiple {
            transcript.field(multiple.base.to_compressed()).field(multiple.point.to_compressed());
        }
        transcript.field(compress(first_messages));
        digits.iter().fold(&mut transcript, Transcript::field).digest()
    }
}

fn compress(points: &[G1Projective]) -> Vec<u8> {
    normalize(points).iter().flat_map(G1Affine::to_compressed).collect()
}
