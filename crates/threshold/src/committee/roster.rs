use quorate_channel::PublicIdentity;
use quorate_wire::{Reader, Writer};

use super::Error;
use super::url::Endpoint;
use crate::sharing::{MAX_PARTIES, Party};

/// One issuer of a committee.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Where wallets and peers reach it.
    pub url: String,
    /// The keys by which they recognise it.
    pub identity: PublicIdentity,
}

/// Distinct members in order, and how many of them it takes to sign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster {
    threshold: usize,
    members: Vec<Member>,
}

impl Roster {
    /// Checks that 2 <= t <= n <= 32 and that the members are valid and distinct.
    pub fn new(threshold: usize, members: Vec<Member>) -> Result<Self, Error> {
        let size = checked_size(members.len())?;
        if !(2..=size).contains(&threshold) {
            return Err(Error::Threshold { threshold, size });
        }
        let mut earlier: Vec<(Party, Endpoint, [u8; 64])> = Vec::with_capacity(size);
        for (party, member) in Party::up_to(size).zip(&members) {
            let endpoint = Endpoint::parse(&member.url).map_err(|rule| Error::Url(party, rule))?;
            let keys = member.identity.to_bytes();
            for (other, other_endpoint, other_keys) in &earlier {
                if endpoint == *other_endpoint {
                    return Err(Error::SameUrl(*other, party));
                }
                // Either key alone would let one operator act as both members.
                if keys[..32] == other_keys[..32] || keys[32..] == other_keys[32..] {
                    return Err(Error::SameIdentity(*other, party));
                }
            }
            earlier.push((party, endpoint, keys));
        }
        Ok(Self { threshold, members })
    }

    /// Reads the threshold and the list of members, with the checks of [`Roster::new`].
    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let threshold = reader.count()?;
        let members = Party::up_to(checked_size(reader.count()?)?).map(|party| {
            let url = reader.text()?.to_owned();
            let identity = PublicIdentity::from_bytes(reader.array()?)
                .map_err(|fault| Error::Identity(party, fault))?;
            Ok(Member { url, identity })
        });
        Self::new(threshold, members.collect::<Result<_, Error>>()?)
    }

    /// Appends what [`Roster::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.count(self.threshold).list(&self.members, |writer, member| {
            writer.bytes(&member.url).array(member.identity.to_bytes())
        })
    }

    /// How many members it takes to sign.
    pub fn threshold(&self) -> usize {
        self.threshold
    }

    /// How many members there are.
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The members' numbers, in order.
    pub fn parties(&self) -> impl ExactSizeIterator<Item = Party> + use<> {
        Party::up_to(self.size())
    }

    /// The member with this number, if there is one.
    pub fn member(&self, party: Party) -> Option<&Member> {
        self.members.get(party.index())
    }
}

fn checked_size(size: usize) -> Result<usize, Error> {
    if (2..=MAX_PARTIES).contains(&size) { Ok(size) } else { Err(Error::Size(size)) }
}
