//! A signer's reply, and the wallet's reconstruction from all of them (steps 12 and 17).

use quorate_curve::{
    Field, G1Affine, G1Projective, Group, Scalar, decode_g1, decode_scalar, sum_secret,
};
use quorate_wire::{Malformed, Reader, Writer};
use zeroize::Zeroizing;

use super::{Error, Request};

const VERSION: u8 = 1;

/// Unlike the paper's reply it holds no public key: signers could mark a wallet with a special one.
pub(super) struct Reply {
    pub e: Scalar,
    pub s: Scalar,
    pub r_point: G1Affine,
    pub u: Scalar,
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.u8(VERSION).array(self.e.to_bytes_be()).array(self.s.to_bytes_be());
        writer.array(self.r_point.to_compressed()).array(self.u.to_bytes_be()).finish()
    }

    fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        reader.version(VERSION)?;
        Ok(Self {
            e: decode_scalar(reader.array()?)?,
            s: decode_scalar(reader.array()?)?,
            // The pairing equation does not notice a small-order part, which would mark the wallet.
            r_point: decode_g1(reader.array()?)?,
            u: decode_scalar(reader.array()?)?,
        })
    }
}

/// The signing base divided by x + e, if the signers were honest. It is yet to be verified.
pub struct Quotient {
    /// ΣR_i / Σu_i.
    pub point: G1Projective,
    /// The signature's e.
    pub e: Scalar,
    /// The signers' part of s; zero for BBS.
    pub s: Scalar,
}

impl Quotient {
    /// Combines the replies to `request`, given in the order of its signers.
    pub fn combine(request: &Request, replies: &[&[u8]]) -> Result<Self, Error> {
        if replies.len() != request.signers().len() {
            return Err(Error::WrongMessageCount);
        }
        let decode = |(&signer, bytes): (_, &&[u8])| {
            Reader::whole(bytes, Reply::read)
                .map_err(|fault| Error::MalformedMessage(signer, fault))
        };
        let replies: Vec<_> =
            request.signers().iter().zip(replies).map(decode).collect::<Result<_, _>>()?;
        let &Reply { e, s, .. } = replies.first().ok_or(Error::WrongMessageCount)?;
        if replies.iter().any(|reply| (reply.e, reply.s) != (e, s)) {
            return Err(Error::RepliesDisagree);
        }
        let u = Zeroizing::new(replies.iter().map(|reply| reply.u).sum::<Scalar>());
        let inverse = u.invert().into_option().ok_or(Error::WrongResult)?;
        let sum = replies.iter().fold(G1Projective::identity(), |sum, reply| sum + reply.r_point);
        if sum.is_identity().into() {
            return Err(Error::WrongResult);
        }
        Ok(Self { point: sum_secret([(sum.into(), inverse)]), e, s })
    }
}
