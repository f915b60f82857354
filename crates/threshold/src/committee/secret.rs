use quorate_channel::LinkKey;
use quorate_curve::{SCALAR_BYTES, Scalar, decode_scalar};
use quorate_wire::{Reader, Writer};
use zeroize::Zeroizing;

use super::{Error, Purpose};

const VERSION: u8 = 1;
const LENGTH: usize = 1 + Purpose::ALL.len() * SCALAR_BYTES + 32;

/// One secret scalar for each purpose. Boxed, so that moving its owner leaves no copy behind.
pub(crate) type Shares = Box<Zeroizing<[Scalar; Purpose::ALL.len()]>>;

/// What a member stores for one epoch, and erases with it.
///
/// The encoding is a version byte, a big-endian share for each [`Purpose`], and the link key.
pub struct Secret {
    shares: Shares,
    link: LinkKey,
}

impl Secret {
    pub(crate) fn new(shares: Shares, link: LinkKey) -> Self {
        Self { shares, link }
    }

    /// Reads a stored secret.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Reader::whole(bytes, |reader| {
            let version = reader.u8()?;
            if version != VERSION {
                return Err(Error::Version(version));
            }
            let mut shares = Shares::default();
            for share in shares.iter_mut() {
                *share = decode_scalar(reader.array()?)?;
            }
            Ok(Self { shares, link: LinkKey::from_bytes(reader.array()?) })
        })
    }

    pub(crate) fn encode(&self) -> Zeroizing<Vec<u8>> {
        let mut writer = Writer::with_capacity(LENGTH);
        writer.u8(VERSION);
        for share in self.shares.iter() {
            writer.array(Zeroizing::new(share.to_bytes_be()));
        }
        Zeroizing::new(writer.array(self.link.as_bytes()).finish())
    }

    /// The member's link key in this epoch.
    pub fn link_key(&self) -> &LinkKey {
        &self.link
    }

    pub(crate) fn share(&self, purpose: Purpose) -> &Scalar {
        &self.shares[purpose.index()]
    }
}
