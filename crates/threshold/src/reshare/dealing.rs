//! One dealer's contribution: Feldman sharings of its parts of the keys.

use quorate_curve::{
    G2_BYTES, G2Affine, G2Projective, Group, SCALAR_BYTES, decode_g2, decode_scalar, g2_times,
    generator_g2_times,
};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::ceremony::{Fault, Handover};
use crate::committee::{Membership, Purpose, Shares};
use crate::sharing::{Party, Polynomial, evaluate, lagrange_at_zero};

const SALT_BYTES: usize = 32;
const PURPOSES: usize = Purpose::ALL.len();

/// For each purpose, a polynomial's coefficients in G2, lowest first.
type Coefficients = [Vec<G2Projective>; PURPOSES];

/// A dealer's secret polynomials, and the opening that shows them in G2.
pub(super) struct Dealing {
    polynomials: [Polynomial; PURPOSES],
    opening: Vec<u8>,
}

impl Dealing {
    pub(super) fn draw(plan: &Handover, old: &Membership, rng: &mut impl CryptoRng) -> Self {
        let weight = lagrange_at_zero(plan.dealers(), old.party());
        let polynomials = Purpose::ALL.map(|purpose| {
            let part = Zeroizing::new(weight * old.share(purpose));
            Polynomial::sharing(&part, plan.roster().threshold(), rng)
        });
        let mut salt = [0; SALT_BYTES];
        rng.fill_bytes(&mut salt);
        let mut writer = Writer::new();
        writer.array(salt);
        for polynomial in &polynomials {
            writer.list(polynomial.public(), |writer, point| writer.array(point.to_compressed()));
        }
        Self { polynomials, opening: writer.finish() }
    }

    pub(super) fn opening(&self) -> &[u8] {
        &self.opening
    }

    /// The opening, and for a new member its points.
    pub(super) fn deal(&self, member: Option<Party>) -> Zeroizing<Vec<u8>> {
        let mut writer = Writer::with_capacity(4 + self.opening.len() + PURPOSES * SCALAR_BYTES);
        writer.bytes(&self.opening);
        if let Some(member) = member {
            for polynomial in &self.polynomials {
                writer.array(Zeroizing::new(polynomial.at(member).to_bytes_be()));
            }
        }
        Zeroizing::new(writer.finish())
    }
}

/// The commitment to the opening of the participant `party`.
pub(super) fn commitment(context: &Digest, party: Party, opening: &[u8]) -> Digest {
    let mut transcript = Transcript::new("reshare-commitment");
    transcript.field(context).number(party.number()).field(opening).digest()
}

/// The sum of the deals checked so far, as one participant sees it.
pub(super) struct Tally {
    coefficients: Coefficients,
    /// A new member's number and its points.
    own: Option<(Party, Shares)>,
}

impl Tally {
    pub(super) fn new(plan: &Handover, participant: Party) -> Self {
        let zero = vec![G2Projective::identity(); plan.roster().threshold()];
        Self {
            coefficients: Purpose::ALL.map(|_| zero.clone()),
            own: plan.is_member(participant).then(|| (participant, Shares::default())),
        }
    }

    /// Checks and adds the deal of `dealer`, by its number in the parent.
    pub(super) fn add(
        &mut self,
        plan: &Handover,
        dealer: Party,
        deal: &[u8],
        is_committed: impl FnOnce(&[u8]) -> bool,
    ) -> Result<(), Fault> {
        Reader::whole(deal, |reader| {
            let opening = reader.bytes()?;
            if !is_committed(opening) {
                return Err(Fault::Opening);
            }
            let opened = read_opening(opening, plan.roster().threshold())?;
            let weight = lagrange_at_zero(plan.dealers(), dealer);
            for (purpose, coefficients) in Purpose::ALL.into_iter().zip(opened) {
                let old = plan.parent().public_share(purpose, dealer);
                if old.map(|share| g2_times(&share.into(), &weight)) != Some(coefficients[0]) {
                    return Err(Fault::ConstantTerm(purpose));
                }
                if let Some((member, shares)) = &mut self.own {
                    let point = Zeroizing::new(decode_scalar(reader.array()?)?);
                    if generator_g2_times(&point) != evaluate(&coefficients, *member) {
                        return Err(Fault::Point(purpose));
                    }
                    shares[purpose.index()] += &*point;
                }
                for (sum, term) in self.coefficients[purpose.index()].iter_mut().zip(coefficients) {
                    *sum += term;
                }
            }
            Ok(())
        })
    }

    /// For each purpose the public shares of `size` members, and a member's own shares.
    pub(super) fn finish(self, size: usize) -> ([Vec<G2Affine>; PURPOSES], Option<Shares>) {
        let public = self.coefficients.map(|coefficients| {
            Party::up_to(size).map(|member| evaluate(&coefficients, member).into()).collect()
        });
        (public, self.own.map(|(_, shares)| shares))
    }
}

fn read_opening(opening: &[u8], threshold: usize) -> Result<Coefficients, Fault> {
    Reader::whole(opening, |reader| {
        reader.take(SALT_BYTES)?;
        let mut opened = Coefficients::default();
        for (purpose, coefficients) in Purpose::ALL.into_iter().zip(&mut opened) {
            // A longer list would raise the threshold unnoticed.
            if reader.count()? != threshold {
                return Err(Fault::Degree(purpose));
            }
            let points = reader.take(threshold * G2_BYTES)?.as_chunks().0.iter();
            let points = points.map(|bytes| decode_g2(bytes).map(G2Projective::from));
            *coefficients = points.collect::<Result<_, Malformed>>()?;
        }
        Ok(opened)
    })
}
