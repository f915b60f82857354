//! The schemes, the ciphersuites and the hashes that they select.

use std::num::NonZero;

use hash2curve::{ExpandMsg, ExpandMsgXmd, ExpandMsgXof, Expander};
use quorate_curve::{Scalar, scalar_from_wide_be};
use quorate_wire::Wire;
use sha2::Sha256;
use sha2::digest::consts::U16;
use shake::Shake256;
use zeroize::Zeroizing;

/// CFRG BBS, whose signature is (A, e), or BBS+, whose signature is (A, e, s). A key must serve one only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Wire)]
pub enum Scheme {
    /// The draft's `(A, e)`.
    Bbs = 0,
    /// The paper's `(A, e, s)`.
    BbsPlus = 1,
}

impl Scheme {
    /// Every scheme, in the order of their codes.
    pub const ALL: [Self; 2] = [Self::Bbs, Self::BbsPlus];

    /// The number of slots before the first message: one for `s`, or none.
    pub(crate) fn nonce_slots(self) -> usize {
        usize::from(self == Self::BbsPlus)
    }
}

/// A ciphersuite of the CFRG draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Wire)]
pub enum Suite {
    /// BLS12-381-SHA-256.
    #[wire(name = "BLS12-381-SHA-256")]
    Sha256 = 0,
    /// BLS12-381-SHAKE-256.
    #[wire(name = "BLS12-381-SHAKE-256")]
    Shake256 = 1,
}

impl Suite {
    /// Every suite, in the order of their codes.
    pub const ALL: [Self; 2] = [Self::Sha256, Self::Shake256];

    /// The draft's `ciphersuite_id`.
    pub(crate) fn id(self) -> &'static [u8] {
        match self {
            Self::Sha256 => b"BBS_BLS12381G1_XMD:SHA-256_SSWU_RO_",
            Self::Shake256 => b"BBS_BLS12381G1_XOF:SHAKE-256_SSWU_RO_",
        }
    }

    /// RFC 9380's `expand_message`. Both arguments come in pieces, and `tag` is not empty.
    pub(crate) fn expand<const N: usize>(self, message: &[&[u8]], tag: &[&[u8]]) -> [u8; N] {
        match self {
            Self::Sha256 => expand::<ExpandMsgXmd<Sha256>, N>(message, tag),
            Self::Shake256 => expand::<ExpandMsgXof<Shake256>, N>(message, tag),
        }
    }

    /// The draft's `hash_to_scalar`.
    pub(crate) fn hash_to_scalar(self, message: &[&[u8]], tag: &[&[u8]]) -> Scalar {
        scalar_from_wide_be(&Zeroizing::new(self.expand(message, tag)))
    }
}

/// `U16` is the security level in bytes.
fn expand<X: ExpandMsg<U16>, const N: usize>(message: &[&[u8]], tag: &[&[u8]]) -> [u8; N] {
    let length = const { NonZero::new(N as u16).expect("the output is not empty") };
    let mut bytes = [0; N];
    X::expand_message(message, tag, length)
        .expect("the tag is not empty and the output is short")
        .fill_bytes(&mut bytes)
        .expect("nothing has been read yet");
    bytes
}

/// What the draft calls an interface: a suite, and an `api_id` that starts every hash's tag.
#[derive(Clone, Copy)]
pub(crate) struct Interface {
    pub scheme: Scheme,
    pub suite: Suite,
}

impl Interface {
    /// The `api_id`, in two pieces.
    pub fn id(self) -> [&'static [u8]; 2] {
        let name: &[u8] = match self.scheme {
            Scheme::Bbs => b"H2G_HM2S_",
            Scheme::BbsPlus => b"H2G_HM2S_QUORATE_BBS_PLUS_",
        };
        [self.suite.id(), name]
    }

    /// `api_id || suffix`, in pieces.
    pub fn tag(self, suffix: &'static str) -> [&'static [u8]; 3] {
        let [suite, name] = self.id();
        [suite, name, suffix.as_bytes()]
    }

    /// The hash that gives the domain, `e` and the challenge.
    pub fn hash_to_scalar(self, message: &[&[u8]]) -> Scalar {
        self.suite.hash_to_scalar(message, &self.tag("H2S_"))
    }
}

/// The draft's encoding of a count, length or index.
pub(crate) fn integer(value: usize) -> [u8; 8] {
    (value as u64).to_be_bytes()
}
