use quorate_wire::{Malformed, Reader, Writer};

use crate::committee::Committee;
use crate::sharing::Party;

/// One process of an issuer. An issuer's replicas hold the same shares, but each has its own links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Replica {
    /// The issuer.
    pub party: Party,
    /// Counted from 1, in the order of the issuer's addresses.
    pub number: u8,
}

impl Replica {
    pub(crate) fn is_in(self, committee: &Committee) -> bool {
        let member = committee.roster().member(self.party);
        member.is_some_and(|member| (1..=1 + member.replicas.len()).contains(&self.number.into()))
    }

    /// Reads the issuer's number and the replica's.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { party: Party::new(reader.count()?)?, number: reader.u8()? })
    }

    /// Appends what [`Replica::read`] reads.
    pub fn write(self, writer: &mut Writer) -> &mut Writer {
        writer.count(self.party.number()).u8(self.number)
    }
}
