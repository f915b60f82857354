//! The salt keeps outsiders from looking an account up in the list.
//!
//! It is the VRF's secret key times a point U whose logarithm nobody knows, so any t members of
//! any epoch come to the same one. No other point may ever be multiplied by a share in this way.

use std::collections::BTreeMap;

use quorate_curve::{
    G1_BYTES, G1Affine, PreparedG2, Scalar, challenge_scalar, decode_g1, map_to_g1,
    pairing_product_is_one, sum_secret,
};
use quorate_wire::{Malformed, Reader, Transcript};
use zeroize::Zeroizing;

use crate::committee::{Committee, Purpose};
use crate::issuance::{Error, Signer};
use crate::sharing::{Party, lagrange_at_zero};

type Point = Zeroizing<[u8; G1_BYTES]>;

/// The secret that all issuers derive handles from. It is never stored.
pub struct Salt(Point);

/// The valid shares of the salt that a member has so far.
pub struct SaltShares {
    base: G1Affine,
    shares: BTreeMap<Party, Point>,
}

impl Salt {
    /// The handle that the revocable cards of one generation of an account sign.
    pub fn handle(&self, account: &str, generation: u32) -> Scalar {
        let mut transcript = Transcript::new("revocation/handle");
        challenge_scalar(transcript.field(&self.0).field(account).field(generation.to_le_bytes()))
    }
}

impl SaltShares {
    /// Starts with the signer's own share, which it gives too: for its peers, and nobody else.
    pub fn new(signer: &Signer) -> (Self, Point) {
        let key = signer.committee().public_key(Purpose::Vrf).to_compressed();
        let base =
            G1Affine::from(map_to_g1(&Transcript::new("revocation/salt").field(key).output()));
        let own = sum_secret([(base.into(), *signer.membership().share(Purpose::Vrf))]);
        let own = Zeroizing::new(own.to_compressed());
        (Self { base, shares: BTreeMap::from([(signer.party(), own.clone())]) }, own)
    }

    /// Checks a peer's share against its public one. Gives the salt once there are enough.
    pub fn add(
        &mut self,
        committee: &Committee,
        peer: Party,
        share: &[u8],
    ) -> Result<Option<Salt>, Error> {
        let wrong = |fault| Error::MalformedMessage(peer, fault);
        let bytes = Reader::whole(share, Reader::array).map_err(wrong)?;
        let public = committee.public_share(Purpose::Vrf, peer).ok_or(Error::NoLink(peer))?;
        if !pairing_product_is_one(&[
            (&decode_g1(bytes).map_err(wrong)?, PreparedG2::generator()),
            (&-self.base, &PreparedG2::new(public)),
        ]) {
            return Err(wrong(Malformed("a false share of the salt")));
        }
        self.shares.insert(peer, Zeroizing::new(*bytes));
        if self.shares.len() < committee.threshold() {
            return Ok(None);
        }
        let set = Vec::from_iter(self.shares.keys().copied());
        let terms = (self.shares.iter())
            .map(|(&party, share)| Ok((decode_g1(share)?.into(), lagrange_at_zero(&set, party))));
        let salt = sum_secret(terms.collect::<Result<Vec<_>, Malformed>>()?);
        Ok(Some(Salt(salt.to_compressed().into())))
    }
}
