//! The first round, which fixes the new epoch's number and its members' link keys.

use quorate_wire::{Digest, Malformed, Reader, Transcript, Writer};

use crate::ceremony::{Error, Fault, Handover, Nonce};
use crate::committee::Heading;
use crate::sharing::Party;

/// What a node knows of the numbers that epochs have had.
#[derive(Clone, Copy, Default)]
pub struct Epochs {
    /// The highest that it has acknowledged or adopted, or 0.
    pub highest: u32,
    /// How far a peer may claim to be ahead. Unbounded, one claim could use up all numbers.
    pub tolerance: u32,
}

pub(super) struct Greeting {
    pub(super) nonce: Nonce,
    pub(super) highest: u32,
    /// Only from a new member.
    pub(super) link: Option<[u8; 32]>,
}

impl Greeting {
    pub(super) fn read(reader: &mut Reader, is_member: bool) -> Result<Self, Malformed> {
        Ok(Self {
            nonce: *reader.array()?,
            highest: reader.u32()?,
            link: is_member.then(|| reader.array().copied()).transpose()?,
        })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.array(self.nonce).u32(self.highest);
        self.link.iter().fold(&mut writer, Writer::array).finish()
    }
}

/// The hash that names this run.
pub(super) fn context(plan: &Digest, greetings: &[Greeting]) -> Digest {
    let mut transcript = Transcript::new("reshare-context");
    transcript.field(plan);
    for greeting in greetings {
        transcript.field(greeting.encode());
    }
    transcript.digest()
}

/// The new certificate's heading, given all participants' greetings in order.
pub(super) fn heading(
    plan: &Handover,
    epochs: Epochs,
    greetings: &[Greeting],
) -> Result<Heading, Error> {
    let parent = plan.parent();
    let limit = epochs.highest.max(parent.epoch()).saturating_add(epochs.tolerance);
    let earlier = || plan.participants().iter().chain(parent.roster().members());
    let mut epoch = 0;
    let mut identities = Vec::new();
    for (party, greeting) in Party::up_to(greetings.len()).zip(greetings) {
        let highest = greeting.highest.max(parent.epoch());
        let next = highest.checked_add(1).filter(|_| highest <= limit);
        epoch = epoch.max(next.ok_or(Error::Epoch(party, highest))?);

        let Some(link) = &greeting.link else { continue };
        if earlier().any(|member| member.identity.link_key() == link) {
            return Err(Error::Cheated(party, Fault::StaleLinkKey));
        }
        let renewed = plan.participants()[party.index()].identity.with_link_key(link);
        identities.push(renewed.map_err(|fault| Error::Cheated(party, fault.into()))?);
    }
    // Of two members with one link key, either may have copied the other's.
    let roster = plan.roster().with_identities(identities).map_err(Error::Keys)?;
    Ok(Heading { epoch, parent: Some(*parent.digest()), roster })
}
