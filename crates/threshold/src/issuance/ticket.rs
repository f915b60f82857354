//! Names what a request would have signed, so that an issuer charges for it only once.
//!
//! A plain subject holds every message. In a blind one the commitment B' fixes them: to prove one
//! B' for two lists of messages, or under two headers, takes a relation among the generators. That
//! goes for BBS, where B' = r0·B, too, since the factor of P1 fixes r0.

use quorate_wire::{Digest, Reader, Transcript};

use super::{Error, Request, RequestKind, credential};
use crate::committee::Committee;

impl Request {
    /// Equal for two requests only if both, once checked, sign the same messages under the same key,
    /// or their copy. The nonce, the signers, the epoch and an enrolment certificate do not change it.
    pub fn ticket(&self, committee: &Committee) -> Result<Digest, Error> {
        let (mut kind, mut purpose) = (self.kind(), self.purpose());
        let signed = match kind {
            RequestKind::Messages | RequestKind::Revocation => self.subject(),
            RequestKind::Credential => credential::signed_part(self.subject())?,
            // A credential and its copy are one charge.
            RequestKind::Copy => {
                let signed = credential::signed_part(self.subject())?;
                let (name, ..) = Reader::whole(signed, credential::read_signed)?;
                let definition = committee.roster().credential(name).ok_or(Error::UnknownType)?;
                (kind, purpose) = (RequestKind::Credential, definition.scheme().into());
                signed
            }
            // Nothing that a signer sees fixes the input.
            RequestKind::Evaluation => return Ok(*self.digest()),
        };
        let key = committee.public_key(purpose).to_compressed();
        Ok(Transcript::new("ticket").field(key).field([kind as u8]).field(signed).digest())
    }
}
