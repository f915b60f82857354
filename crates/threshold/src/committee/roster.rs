use quorate_channel::PublicIdentity;
use quorate_credential::Definition;
use quorate_wire::{Reader, Writer};

use super::Error;
use super::url::Endpoint;
use crate::sharing::{MAX_PARTIES, Party};

const MAX_DEFINITIONS: usize = 64;
/// Keeps a certificate well within what a channel or a committee file holds.
const MAX_DEFINITION_BYTES: usize = 1 << 16;

/// One issuer of a committee.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Where wallets and peers reach it.
    pub url: String,
    /// The keys by which they recognise it.
    pub identity: PublicIdentity,
}

/// Distinct members in order, how many of them it takes to sign, and what they issue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster {
    threshold: usize,
    members: Vec<Member>,
    credentials: Vec<Definition>,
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
        Ok(Self { threshold, members, credentials: Vec::new() })
    }

    /// Adds the types of credential, in order of name, if some set of signers can issue each.
    pub fn issuing(self, credentials: Vec<Definition>) -> Result<Self, Error> {
        let mut encoding = Writer::new();
        let mut length = 0;
        for (index, definition) in credentials.iter().enumerate() {
            let owners = std::collections::BTreeSet::from_iter(definition.owners());
            length += definition.write(&mut encoding).finish().len();
            let rule = if index > 0 && credentials[index - 1].name() >= definition.name() {
                "each type must be listed once, in order of name"
            } else if owners.iter().any(|owner| !(1..=self.size()).contains(owner)) {
                "an attribute's owner is not an issuer's number"
            } else if owners.len() > self.threshold {
                "it has more owners than the threshold, and all of them must sign"
            } else if length > MAX_DEFINITION_BYTES {
                "all definitions together may take 64 KiB"
            } else {
                continue;
            };
            return Err(
                quorate_credential::Error::Definition(definition.name().into(), rule).into()
            );
        }
        Ok(Self { credentials, ..self })
    }

    /// Reads and checks the threshold, the members and the definitions.
    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let threshold = reader.count()?;
        let members = Party::up_to(checked_size(reader.count()?)?).map(|party| {
            let url = reader.text()?.to_owned();
            let identity = PublicIdentity::from_bytes(reader.array()?)
                .map_err(|fault| Error::Identity(party, fault))?;
            Ok(Member { url, identity })
        });
        let roster = Self::new(threshold, members.collect::<Result<_, Error>>()?)?;
        roster.issuing(reader.list(MAX_DEFINITIONS, Definition::read)?)
    }

    /// Appends what [`Roster::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.count(self.threshold).list(&self.members, |writer, member| {
            writer.bytes(&member.url).array(member.identity.to_bytes())
        });
        writer.list(&self.credentials, |writer, definition| definition.write(writer))
    }

    /// The types of credential.
    pub fn credentials(&self) -> &[Definition] {
        &self.credentials
    }

    /// The type of this name.
    pub fn credential(&self, name: &str) -> Option<&Definition> {
        self.credentials.iter().find(|definition| definition.name() == name)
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
