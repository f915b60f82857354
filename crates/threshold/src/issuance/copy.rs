//! The W3C copy of a credential: a second BBS signature, on that credential's values as RDF.
//!
//! Its request has the credential's subject and evidence, so it needs the same policy, enrolment and
//! charge. Each signer builds the header and messages itself, and ends its reply with their base B.
//! One signer is honest, so a wallet that checks the signature against B need not build them.

use quorate_bbs::blind::SigningBase;
use quorate_bbs::{Context, PublicKey, Scheme, Suite};
use quorate_curve::{
    Field, G1_BYTES, G1Affine, G2Affine, PreparedG2, Scalar, decode_g1, pairing_product_is_one,
    sum_secret,
};
use quorate_wire::{Malformed, Writer};

use super::dispatch::{Dispatch, Quotient};
use super::session::Task;
use super::{Checked, Error, RequestKind};
use crate::committee::{Committee, Purpose};

/// Of every header in `bbs-2023`. Raw signing refuses it.
pub const HEADER_BYTES: usize = 64;

impl Checked {
    /// Gives a checked request for a copy the header and messages that the signer made of its values.
    pub fn for_copy(
        self,
        committee: &Committee,
        header: &[u8; HEADER_BYTES],
        messages: &[&[u8]],
    ) -> Result<Self, Error> {
        if self.request.kind() != RequestKind::Copy {
            return Err(Error::WrongKey);
        }
        let key = PublicKey::from_point(*committee.public_key(Purpose::Bbs));
        let context = Context::new(Scheme::Bbs, Suite::Sha256, &key, header, messages.len())?;
        let scalars = Vec::from_iter(messages.iter().map(|each| context.message_scalar(each)));
        Ok(Self { task: Some(Task::Copy(SigningBase::plain(&context, &scalars)?)), ..self })
    }
}

/// What follows a signer's reply.
pub(super) fn trailer(base: &SigningBase) -> [u8; G1_BYTES] {
    base.times(&Scalar::ONE, &Scalar::ZERO).to_compressed()
}

pub(super) fn finish(
    dispatch: Dispatch,
    key: &G2Affine,
    replies: &[&[u8]],
) -> Result<Vec<u8>, Error> {
    let split = replies.iter().map(|reply| reply.split_last_chunk().ok_or(Error::WrongResult));
    let (replies, bases): (Vec<_>, Vec<_>) = split.collect::<Result<_, _>>()?;
    let Quotient { point, e, .. } = dispatch.combine(&replies)?;
    if bases.iter().any(|base| *base != bases[0]) {
        return Err(Error::RepliesDisagree);
    }
    let base = decode_g1(bases[0]).map_err(|_: Malformed| Error::WrongResult)?;
    let a = G1Affine::from(point);
    let rest = G1Affine::from(sum_secret([(a.into(), e)]) - base);
    let pairs = [(&a, &PreparedG2::new(key)), (&rest, PreparedG2::generator())];
    if e.is_zero().into() || !pairing_product_is_one(&pairs) {
        return Err(Error::WrongResult);
    }
    Ok(Writer::new().array(a.to_compressed()).array(e.to_bytes_be()).finish())
}
