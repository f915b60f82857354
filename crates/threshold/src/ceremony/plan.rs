//! What operators approve before a ceremony.

use quorate_wire::{Digest, Transcript, Wire, Writer};

use crate::committee::{self, Committee, Member, Roster, RosterFields, Version};
use crate::sharing::{MAX_PARTIES, Party};

/// Why a plan cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// The new roster breaks a rule.
    #[error(transparent)]
    Roster(#[from] committee::Error),
    /// The parent's certificate is not valid.
    #[error("in the parent committee, {0}")]
    Parent(committee::Error),
    /// Key generation has no shares to pass on.
    #[error("dealers and transfers need a parent committee")]
    NoParent,
    /// The dealers are not in the one order allowed.
    #[error("each dealer must be listed once, in ascending order")]
    DealerOrder,
    /// The parent has no member with a dealer's number.
    #[error("dealer {0} is not an issuer of the parent committee")]
    UnknownDealer(usize),
    /// The dealers' shares do not determine the keys.
    #[error("it takes at least {needed} dealers, the parent's threshold, not {given}")]
    TooFewDealers {
        /// The number of dealers.
        given: usize,
        /// The parent's threshold.
        needed: usize,
    },
    /// A dealer that stays is listed with another link key than in the parent.
    #[error("dealer {0} must be listed with the identity that it has in the parent committee")]
    DealerIdentity(Party),
    /// The members and the dealers that leave are too many together.
    #[error("the new issuers and the dealers that leave may be {MAX_PARTIES} in all, not {0}")]
    TooManyParticipants(usize),
    /// A dealer that leaves could not be told from a new member during the ceremony.
    #[error("dealer {0} leaves, but has the same url or link key as new issuer {1}")]
    Clash(Party, Party),
    /// Only a refresh may keep the format in which a type can be dropped without a trace.
    #[error("only a refresh can make a certificate of version 1")]
    OldVersion,
    /// An attribute would pass to another operator, and the plan does not say so.
    #[error(
        "issuer {owner} owns {attribute:?} of {credential:?}, and that number would pass to \
         another operator. Let the owner keep its number, or name the transfer: \
         --transfer {owner}, or transfers: [{owner}] in code"
    )]
    Transfer {
        /// The owner's number.
        owner: usize,
        /// The name of the type.
        credential: String,
        /// The name of the attribute.
        attribute: String,
    },
    /// The transfers are not in the one order allowed.
    #[error("each transfer must be the number of a new issuer, listed once, in ascending order")]
    TransferOrder,
}

/// A [`Plan`] before its checks.
#[derive(Wire)]
pub struct PlanFields<'a> {
    /// The new members and types.
    pub roster: RosterFields,
    /// For a resharing, the certificate of the epoch whose keys are passed on.
    pub parent: Option<&'a [u8]>,
    /// The numbers in the parent of those who pass them on, ascending.
    pub dealers: Vec<usize>,
    /// The numbers of the owners whose attributes may pass to another operator, ascending.
    pub transfers: Vec<usize>,
}

/// A checked proposal for a ceremony.
#[derive(Clone, Debug)]
pub enum Plan {
    /// New keys for this roster.
    Keygen(Roster),
    /// New shares of existing keys.
    Reshare(Box<Handover>),
}

impl Plan {
    /// Checks a plan, including the whole of the parent's certificate.
    pub fn new(fields: PlanFields) -> Result<Self, PlanError> {
        let PlanFields { roster, parent, dealers, transfers } = fields;
        let roster = Roster::from_fields(roster)?;
        let Some(certificate) = parent else {
            if !dealers.is_empty() || !transfers.is_empty() {
                return Err(PlanError::NoParent);
            }
            let is_current = roster.version() == Version::Two;
            return is_current.then_some(Self::Keygen(roster)).ok_or(PlanError::OldVersion);
        };
        let parent = Committee::decode(certificate).map_err(PlanError::Parent)?;
        Ok(Self::Reshare(Box::new(Handover::new(parent, &dealers, roster, transfers)?)))
    }

    /// The fingerprint that operators compare.
    pub fn digest(&self) -> Digest {
        match self {
            Self::Keygen(roster) => fingerprint(&mut transcript(roster), roster, &[]),
            Self::Reshare(handover) => handover.digest(),
        }
    }

    /// The new members, and then the dealers that leave.
    pub fn participants(&self) -> &[Member] {
        match self {
            Self::Keygen(roster) => roster.members(),
            Self::Reshare(handover) => handover.participants(),
        }
    }
}

/// The plan of a resharing: which members of an epoch pass its keys on, and to whom.
#[derive(Clone, Debug)]
pub struct Handover {
    parent: Committee,
    /// Numbers in the parent, ascending.
    dealers: Vec<Party>,
    roster: Roster,
    /// The numbers whose attributes may pass to another operator, ascending.
    transfers: Vec<usize>,
    participants: Vec<Member>,
    /// For each dealer, its number as a participant.
    dealer_numbers: Vec<Party>,
}

impl Handover {
    /// Checks that `dealers`, by their numbers in `parent`, can pass its keys on to `roster`.
    /// The owners with the numbers in `transfers` may be other operators than before.
    pub fn new(
        parent: Committee,
        dealers: &[usize],
        roster: Roster,
        transfers: Vec<usize>,
    ) -> Result<Self, PlanError> {
        if !transfers.is_sorted_by(|earlier, later| earlier < later)
            || !transfers.iter().all(|number| (1..=roster.size()).contains(number))
        {
            return Err(PlanError::TransferOrder);
        }
        if !dealers.is_sorted_by(|earlier, later| earlier < later) {
            return Err(PlanError::DealerOrder);
        }
        let known = dealers.iter().map(|&number| {
            let dealer = parent.roster().parties().find(|party| party.number() == number);
            dealer.ok_or(PlanError::UnknownDealer(number))
        });
        let dealers = known.collect::<Result<Vec<_>, _>>()?;
        if dealers.len() < parent.threshold() {
            let (given, needed) = (dealers.len(), parent.threshold());
            return Err(PlanError::TooFewDealers { given, needed });
        }
        if roster.version() == Version::One && roster != *parent.roster() {
            return Err(PlanError::OldVersion);
        }

        let mut participants = roster.members().to_vec();
        let mut dealer_numbers = Vec::new();
        for &dealer in &dealers {
            let old = &parent.roster().members()[dealer.index()];
            let stays = |new: &Member| new.identity.signing_key() == old.identity.signing_key();
            match roster.members().iter().position(stays) {
                Some(index) if participants[index].identity == old.identity => {
                    dealer_numbers.push(index + 1)
                }
                Some(_) => return Err(PlanError::DealerIdentity(dealer)),
                None => {
                    if let Some(member) = roster.clash_with(old) {
                        return Err(PlanError::Clash(dealer, member));
                    }
                    participants.push(old.clone());
                    dealer_numbers.push(participants.len());
                }
            }
        }
        let dealer_numbers = dealer_numbers.into_iter().map(Party::new).collect::<Result<_, _>>();
        let dealer_numbers =
            dealer_numbers.map_err(|_| PlanError::TooManyParticipants(participants.len()))?;
        let plan = Self { parent, dealers, roster, transfers, participants, dealer_numbers };
        plan.check_history(&[]).map(|()| plan)
    }

    /// Checks that types and owners are kept, from the parent and its `ancestors`, newest first.
    pub fn check_history(&self, ancestors: &[Roster]) -> Result<(), PlanError> {
        let parent = self.parent.roster();
        self.roster.check_types_kept(parent, ancestors)?;
        for definition in self.roster.credentials() {
            let (name, _) = definition.type_and_version();
            let last = [parent].into_iter().chain(ancestors).find_map(|roster| {
                let issued =
                    roster.credentials().iter().find(|old| old.type_and_version().0 == name);
                Some((roster, issued?))
            });
            let Some((last, issued)) = last else { continue };
            for attribute in issued.attributes() {
                let Some(owner) = attribute.owner else { continue };
                let [old, new] = [last, &self.roster].map(|roster| {
                    roster.members().get(owner - 1).map(|member| member.identity.signing_key())
                });
                if old != new && !self.transfers.contains(&owner) {
                    let (credential, attribute) =
                        (definition.name().into(), attribute.name.clone());
                    return Err(PlanError::Transfer { owner, credential, attribute });
                }
            }
        }
        Ok(())
    }

    /// Whether all members deal, and nothing changes but their shares and link keys.
    pub fn is_refresh(&self) -> bool {
        self.roster == *self.parent.roster() && self.dealers.len() == self.roster.size()
    }

    /// The epoch whose keys are passed on.
    pub fn parent(&self) -> &Committee {
        &self.parent
    }

    /// The new members, with the link keys that they have until the ceremony ends.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The new members, and then the dealers that leave. Messages go by numbers in this list.
    pub fn participants(&self) -> &[Member] {
        &self.participants
    }

    /// A participant's number in the parent, if it deals.
    pub fn dealer(&self, participant: Party) -> Option<Party> {
        self.dealer_numbers
            .iter()
            .position(|&number| number == participant)
            .map(|index| self.dealers[index])
    }

    pub(crate) fn dealers(&self) -> &[Party] {
        &self.dealers
    }

    pub(crate) fn is_member(&self, participant: Party) -> bool {
        self.roster.member(participant).is_some()
    }

    /// Covers the parent's digest and not its bytes, since honest nodes may hold one epoch with
    /// different signatures.
    pub(crate) fn digest(&self) -> Digest {
        let dealers: Vec<u8> = self.dealers.iter().map(|dealer| dealer.number() as u8).collect();
        let mut transcript = transcript(&self.roster);
        transcript.field(self.parent.digest()).field(dealers);
        fingerprint(&mut transcript, &self.roster, &self.transfers)
    }

    /// What participants compare in their greetings. The fingerprint leaves the version out.
    pub(crate) fn configuration(&self) -> Digest {
        match self.roster.version() {
            Version::One => self.digest(),
            Version::Two => Transcript::new("reshare-configuration").field(self.digest()).digest(),
        }
    }
}

fn transcript(roster: &Roster) -> Transcript {
    let mut transcript = Transcript::new("ceremony-plan");
    transcript.field(roster.fields().write_terms(&mut Writer::new()).finish());
    transcript
}

/// Adds a field only where there is something to say, so a stored proposal keeps its fingerprint.
fn fingerprint(transcript: &mut Transcript, roster: &Roster, transfers: &[usize]) -> Digest {
    let annex = roster.fields().annex();
    if annex.is_some() || !transfers.is_empty() {
        let mut writer = Writer::new();
        writer.optional(annex, Writer::bytes).list(transfers.iter().copied(), Writer::count);
        transcript.field(writer.finish());
    }
    transcript.digest()
}
