use quorate_channel::PublicIdentity;
use quorate_credential::Definition;
use quorate_wire::{Reader, Writer};

use super::Error;
use super::url::Endpoint;
use crate::sharing::{MAX_PARTIES, Party};

/// How many addresses a member may have besides its first.
pub const MAX_REPLICAS: usize = 7;

const MAX_DEFINITIONS: usize = 64;
/// Keeps a certificate well within what a channel or a committee file holds.
const MAX_DEFINITION_BYTES: usize = 1 << 16;

/// One issuer of a committee.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Where wallets and peers reach it.
    pub url: String,
    /// The addresses of its further processes, which are replicas 2 and up.
    pub replicas: Vec<String>,
    /// The keys by which they recognise it.
    pub identity: PublicIdentity,
}

impl Member {
    /// The address of each replica, from the first.
    fn urls(&self) -> impl Iterator<Item = &String> {
        [&self.url].into_iter().chain(&self.replicas)
    }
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
        check_addresses(&members)?;
        check_identities(&members)?;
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

    /// The same roster with these identities, one for each member.
    pub(crate) fn with_identities(&self, identities: Vec<PublicIdentity>) -> Result<Self, Error> {
        let mut renewed = self.clone();
        for (member, identity) in renewed.members.iter_mut().zip(identities) {
            member.identity = identity;
        }
        check_identities(&renewed.members).map(|()| renewed)
    }

    /// Reads and checks the threshold, the members and the definitions.
    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let threshold = reader.count()?;
        let members = Party::up_to(checked_size(reader.count()?)?).map(|party| {
            let url = reader.text()?.to_owned();
            let count = checked_replicas(party, reader.count()?)?;
            let replicas = (0..count).map(|_| reader.text().map(str::to_owned));
            let replicas = replicas.collect::<Result<_, _>>()?;
            let identity = PublicIdentity::from_bytes(reader.array()?)
                .map_err(|fault| Error::Identity(party, fault))?;
            Ok(Member { url, replicas, identity })
        });
        let roster = Self::new(threshold, members.collect::<Result<_, Error>>()?)?;
        roster.issuing(reader.list(MAX_DEFINITIONS, Definition::read)?)
    }

    /// Appends what [`Roster::read`] reads.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.count(self.threshold).list(&self.members, |writer, member| {
            writer.bytes(&member.url).list(&member.replicas, Writer::bytes);
            writer.array(member.identity.to_bytes())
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

    /// Refuses a type that `earlier` defines otherwise, as its credentials stay in circulation.
    pub(crate) fn check_types_kept(&self, earlier: &Self) -> Result<(), Error> {
        let changed =
            |new: &&Definition| earlier.credential(new.name()).is_some_and(|old| old != *new);
        match self.credentials.iter().find(changed) {
            Some(definition) => Err(Error::Redefined(definition.name().into())),
            None => Ok(()),
        }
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

    /// The first member that has the URL or the link key of `outsider`.
    pub(crate) fn clash_with(&self, outsider: &Member) -> Option<Party> {
        let endpoint = Endpoint::parse(&outsider.url);
        self.parties().zip(&self.members).find_map(|(party, member)| {
            let same_key = member.identity.link_key() == outsider.identity.link_key();
            (same_key || member.urls().any(|url| Endpoint::parse(url) == endpoint)).then_some(party)
        })
    }

    /// The members, in order.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The member with this number, if there is one.
    pub fn member(&self, party: Party) -> Option<&Member> {
        self.members.get(party.index())
    }
}

/// Checks that every address is valid, and that no two lead to the same place.
fn check_addresses(members: &[Member]) -> Result<(), Error> {
    let mut earlier: Vec<(Party, Endpoint)> = Vec::new();
    for (party, member) in Party::up_to(members.len()).zip(members) {
        checked_replicas(party, member.replicas.len())?;
        for (url, replica) in member.urls().zip(1..) {
            let endpoint = Endpoint::parse(url).map_err(|rule| match replica {
                1 => Error::Url(party, rule),
                _ => Error::ReplicaUrl(party, replica, rule),
            })?;
            match earlier.iter().find(|(_, other)| *other == endpoint) {
                Some(&(other, _)) if other == party => return Err(Error::RepeatedUrl(party)),
                Some(&(other, _)) => return Err(Error::SameUrl(other, party)),
                None => earlier.push((party, endpoint)),
            }
        }
    }
    Ok(())
}

fn check_identities(members: &[Member]) -> Result<(), Error> {
    let identities = Party::up_to(members.len()).zip(members.iter().map(|each| &each.identity));
    let identities: Vec<_> = identities.collect();
    for &(party, keys) in &identities {
        for &(other, theirs) in &identities[..party.index()] {
            // Either key alone would let one operator act as both members.
            if keys.signing_key() == theirs.signing_key() || keys.link_key() == theirs.link_key() {
                return Err(Error::SameIdentity(other, party));
            }
        }
    }
    Ok(())
}

fn checked_replicas(party: Party, count: usize) -> Result<usize, Error> {
    if count <= MAX_REPLICAS { Ok(count) } else { Err(Error::Replicas(party)) }
}

fn checked_size(size: usize) -> Result<usize, Error> {
    if (2..=MAX_PARTIES).contains(&size) { Ok(size) } else { Err(Error::Size(size)) }
}
