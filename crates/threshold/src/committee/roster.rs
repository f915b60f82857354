use quorate_channel::PublicIdentity;
use quorate_credential::{Definition, DefinitionFields};
use quorate_wire::{Malformed, typescript};

use super::catalogue::{Catalogue, broken, named};
use super::url::Endpoint;
use super::{Error, MemberFields, RosterFields, Version, W3cFields};
use crate::sharing::{MAX_PARTIES, Party};

/// How many addresses a member may have besides its first.
#[typescript(MAX_FURTHER_REPLICAS)]
pub const MAX_REPLICAS: usize = 7;

#[typescript]
const MAX_METADATA_BYTES: usize = 32 << 10;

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
    /// Its unchecked form.
    pub fn fields(&self) -> MemberFields {
        let Self { url, replicas, identity } = self.clone();
        MemberFields { url, replicas, identity: identity.to_bytes() }
    }

    /// The address of each replica, from the first.
    fn urls(&self) -> impl Iterator<Item = &String> {
        [&self.url].into_iter().chain(&self.replicas)
    }
}

/// Distinct members in order, how many of them it takes to sign, and what they issue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster {
    version: Version,
    threshold: usize,
    members: Vec<Member>,
    catalogue: Catalogue,
    metadata: String,
    w3c: W3cFields,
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
        let (catalogue, metadata) = Default::default();
        let w3c = W3cFields { reserves_headers: true, types: Vec::new() };
        Ok(Self { version: Version::Two, threshold, members, catalogue, metadata, w3c })
    }

    /// Adds the types of credential, in order of name, if some set of signers can issue each.
    pub fn issuing(self, credentials: Vec<Definition>) -> Result<Self, Error> {
        let marks = credentials.iter().map(|each| vec![false; each.attributes().len()]).collect();
        self.with_catalogue(Catalogue::new(credentials, Vec::new(), marks)?)
    }

    fn with_catalogue(self, catalogue: Catalogue) -> Result<Self, Error> {
        for definition in &catalogue.issued {
            let owners = std::collections::BTreeSet::from_iter(definition.owners());
            if owners.iter().any(|owner| !(1..=self.size()).contains(owner)) {
                return Err(broken(definition, "an attribute's owner is not an issuer's number"));
            }
            if owners.len() > self.threshold {
                let rule = "it has more owners than the threshold, and all of them must sign";
                return Err(broken(definition, rule));
            }
        }
        self.w3c.check(&catalogue)?;
        Ok(Self { catalogue, ..self })
    }

    /// The same roster with these identities, one for each member.
    pub(crate) fn with_identities(&self, identities: Vec<PublicIdentity>) -> Result<Self, Error> {
        let mut renewed = self.clone();
        for (member, identity) in renewed.members.iter_mut().zip(identities) {
            member.identity = identity;
        }
        check_identities(&renewed.members).map(|()| renewed)
    }

    /// Checks the threshold, the members and the definitions.
    pub fn from_fields(fields: RosterFields) -> Result<Self, Error> {
        let version = Version::new(fields.version)?;
        if version == Version::One && (fields.annex().is_some() || fields.w3c.reserves_headers) {
            return Err(Malformed("marks, metadata or retired types in version 1").into());
        }
        if fields.metadata.len() > MAX_METADATA_BYTES {
            return Err(Malformed("more than 32 KiB of names and providers").into());
        }
        let parties = Party::up_to(checked_size(fields.members.len())?);
        let members = parties.zip(fields.members).map(|(party, member)| {
            let identity = PublicIdentity::from_bytes(&member.identity)
                .map_err(|fault| Error::Identity(party, fault))?;
            Ok(Member { url: member.url, replicas: member.replicas, identity })
        });
        let roster = Self::new(fields.threshold, members.collect::<Result<_, Error>>()?)?;
        let check = |types: Vec<DefinitionFields>| {
            types.into_iter().map(Definition::new).collect::<Result<_, _>>()
        };
        let catalogue =
            Catalogue::new(check(fields.issued)?, check(fields.retired)?, fields.marks)?;
        let roster = Self { version, metadata: fields.metadata, w3c: fields.w3c, ..roster }
            .with_catalogue(catalogue)?;
        // Its successor could drop the type, and orders would then end before its cards do.
        if version == Version::One && roster.revocable().next().is_some() {
            return Err(Malformed("a revocable type in version 1").into());
        }
        Ok(roster)
    }

    /// What [`Roster::from_fields`] takes.
    pub fn fields(&self) -> RosterFields {
        let fields =
            |types: &[Definition]| types.iter().map(|each| each.fields().clone()).collect();
        RosterFields {
            version: self.version as u8,
            threshold: self.threshold,
            members: self.members.iter().map(Member::fields).collect(),
            issued: fields(&self.catalogue.issued),
            retired: fields(&self.catalogue.retired),
            marks: self.catalogue.marks.clone(),
            metadata: self.metadata.clone(),
            w3c: self.w3c.clone(),
        }
    }

    /// The format that it is written in.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The types of credential that are issued.
    pub fn credentials(&self) -> &[Definition] {
        &self.catalogue.issued
    }

    /// The issued and retired types that are revocable.
    pub fn revocable(&self) -> impl Iterator<Item = &Definition> {
        let Catalogue { issued, retired, .. } = &self.catalogue;
        issued.iter().chain(retired).filter(|definition| definition.is_revocable())
    }

    /// Whether credentials of this definition come with a W3C copy.
    pub fn has_copy(&self, definition: &Definition) -> bool {
        self.w3c.has(definition.type_and_version().0)
    }

    /// The issued type of this name.
    pub fn credential(&self, name: &str) -> Option<&Definition> {
        named(self.credentials(), name)
    }

    /// Refuses to redefine, forget or unmark a type, as its credentials stay in circulation. A
    /// parent of version 1 does not list the types that its `ancestors`, newest first, dropped.
    pub(crate) fn check_types_kept(&self, parent: &Self, ancestors: &[Self]) -> Result<(), Error> {
        match self.version {
            version if version < parent.version => Err(Error::Downgrade),
            Version::One => self.catalogue.check_agrees_with(&parent.catalogue),
            Version::Two => {
                let earlier = [parent].into_iter().chain(ancestors).map(|each| &each.catalogue);
                self.catalogue.check_keeps(&earlier.collect::<Vec<_>>())?;
                self.w3c.check_follows(&parent.w3c)
            }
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

pub(super) fn checked_replicas(party: Party, count: usize) -> Result<usize, Error> {
    if count <= MAX_REPLICAS { Ok(count) } else { Err(Error::Replicas(party)) }
}

pub(super) fn checked_size(size: usize) -> Result<usize, Error> {
    if (2..=MAX_PARTIES).contains(&size) { Ok(size) } else { Err(Error::Size(size)) }
}
