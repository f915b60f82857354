//! Names what a request would have signed, so that an issuer charges for it only once.
//!
//! A plain subject holds every message. In a blind one the commitment B' fixes them: to prove one
//! B' for two lists of messages, or under two headers, takes a relation among the generators. That
//! goes for BBS, where B' = r0·B, too, since the factor of P1 fixes r0.

use quorate_wire::{Digest, Transcript};

use super::{Error, Request, RequestKind, credential};
use crate::committee::Committee;

impl Request {
    /// Equal for two requests only if both, once checked, sign the same messages under the same key.
    /// The nonce, the signers, the epoch and an enrolment certificate do not change it.
    pub fn ticket(&self, committee: &Committee) -> Result<Digest, Error> {
        let signed = match self.kind() {
            RequestKind::Messages | RequestKind::Revocation => self.subject(),
            RequestKind::Credential => credential::signed_part(self.subject())?,
            // Nothing that a signer sees fixes the input.
            RequestKind::Evaluation => return Ok(*self.digest()),
        };
        let key = committee.public_key(self.purpose()).to_compressed();
        Ok(Transcript::new("ticket").field(key).field([self.kind() as u8]).field(signed).digest())
    }
}
