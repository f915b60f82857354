//! Showing credentials to a verifier.
//!
//! A presentation holds a standard CFRG proof for each credential, and linked
//! proofs that each is unexpired and not revoked, that all have one holder, and of whatever else was asked.

mod part;
mod revealed;

use std::rc::Rc;

pub use part::Part;
use part::{Equality, PartFields};
use quorate_bbs::{Proof, Prover, Signature};
use quorate_curve::{G1_BYTES, G1Affine, Scalar, decode_g1, decode_scalar, sum_secret};
use quorate_wire::{Digest, Malformed, Reader, Transcript, Wire, Writer, encode, typescript};
use quorate_zk::linear::Witness;
use quorate_zk::range::Width;
use rand_core::CryptoRng;
pub use revealed::{Revealed, RevealedFields};
use zeroize::Zeroizing;

use crate::holder::pseudonym_base;
pub use crate::linked::ProofVersion;
use crate::linked::{self, Fact, Linker, Multiple, Secrets, Side, Slot, Statement};
use crate::revocation::{List, SignedHead};
use crate::schema::{EXPIRY, SECRET, position};
use crate::ticket::{COUNTER, Ticket, TicketFields};
use crate::{Contents, Error, HolderSecret};

/// The most credentials in one presentation.
#[typescript]
pub const MAX_CREDENTIALS: usize = 4;
#[typescript]
const NONCE_BYTES: usize = 32;

/// A [`Query`] before its checks, in the order of its encoding.
#[derive(Wire)]
pub struct QueryFields {
    origin: String,
    nonce: [u8; NONCE_BYTES],
    /// The credentials must not have expired at this time, in Unix seconds.
    time: u64,
    /// The scope of the first credential's pseudonym, if one is asked for.
    scope: Option<String>,
    #[wire(max = MAX_CREDENTIALS)]
    parts: Vec<PartFields>,
    /// A limit on the holder's presentations, which rules out a pseudonym.
    ticket: Option<TicketFields>,
    /// For each part, the head of its committee's list, if the credential must not be on that.
    #[wire(max = MAX_CREDENTIALS)]
    heads: Vec<Option<SignedHead>>,
}

/// What a verifier asks, with the committee of each credential settled.
pub struct Query {
    /// A hash of the whole encoding.
    digest: Digest,
    origin: String,
    time: i64,
    scope: Option<String>,
    ticket: Option<Ticket>,
    /// What is asked of each credential.
    pub parts: Vec<Part>,
    lists: Vec<Rc<List>>,
    version: ProofVersion,
}

/// A credential, as its holder has it.
pub struct Held {
    /// What it says.
    pub contents: Contents,
    /// The committee's signature.
    pub signature: Signature,
}

impl Query {
    /// Checks that a query makes sense.
    pub fn new(fields: QueryFields) -> Result<Self, Error> {
        let QueryFields { origin, nonce, time: seconds, scope, parts: asked, ticket: terms, heads } =
            fields;
        let mut encoding = Writer::new();
        encoding.value(&origin).array(nonce).u64(seconds).value(&scope).value(&asked);
        let mut transcript = Transcript::new("credential/query");
        transcript.field(encoding.finish());
        let time = i64::try_from(seconds).map_err(|_| Malformed("a time out of range"))?;
        let mut parts = Vec::new();
        for (k, part) in asked.into_iter().enumerate() {
            let head = heads.get(k).and_then(Option::as_ref).map(|signed| &signed.head);
            parts.push(Part::new(part, head, parts.first())?);
        }
        let first: &Part = parts.first().ok_or(Malformed("a query for no credential"))?;
        let mut ticket = None;
        if let Some(terms) = terms {
            if scope.is_some() {
                return Err(Malformed("a ticket together with a pseudonym").into());
            }
            transcript.field(encode(&terms));
            ticket = Some(Ticket::new(&terms, &first.schema.committee, &origin, seconds)?);
        }
        if heads.iter().any(Option::is_some) {
            transcript.field("heads").field(encode(&heads));
        }
        let (digest, lists, version) = (transcript.digest(), Vec::new(), ProofVersion::Two);
        let query = Self { digest, origin, time, scope, ticket, parts, lists, version };
        Statement::new(version, query.digest, query.facts(), None)?;
        Ok(query)
    }

    /// Adds the files of the lists that the heads name. Only a proof needs them.
    pub fn with_lists(self, files: &[&[u8]]) -> Result<Self, Error> {
        let lists = files.iter().map(|file| List::from_bytes(file).map(Rc::new));
        Ok(Self { lists: lists.collect::<Result<_, _>>()?, ..self })
    }

    /// Sets the format of the proof, which is otherwise the newest.
    pub fn with_version(self, version: ProofVersion) -> Self {
        Self { version, ..self }
    }

    /// Whether a credential is unexpired and meets the predicates of the first part.
    pub fn accepts(&self, contents: &Contents) -> bool {
        let Part { schema, question, .. } = &self.parts[0];
        !self.has_expired(contents) && question.answer(&schema.definition, contents).is_ok()
    }

    /// Names the terms of the query's ticket. A holder must use each counter once for each name.
    pub fn ticket_base(&self) -> Option<[u8; G1_BYTES]> {
        self.ticket.as_ref().map(|ticket| ticket.base.to_compressed())
    }

    /// What presenting these credentials, one for each part, would reveal, besides a ticket's tag.
    pub fn reveal(&self, secret: &HolderSecret, held: &[Held]) -> Result<Revealed, Error> {
        if held.len() != self.parts.len() {
            return Err(Malformed("another number of credentials than was asked for").into());
        }
        let answer = |(part, Held { contents, .. }): (&Part, &Held)| {
            if self.has_expired(contents) {
                return Err(Error::Expired);
            }
            let differs = |Equality { own, first }: &&Equality| {
                contents.values[*own] != held[0].contents.values[*first]
            };
            if let Some(&Equality { own, .. }) = part.equal.iter().find(differs) {
                return Err(Error::Unsatisfied(
                    part.schema.definition.attributes()[own].name.clone(),
                ));
            }
            part.question.answer(&part.schema.definition, contents)
        };
        let answers = self.parts.iter().zip(held).map(answer).collect::<Result<_, _>>()?;
        let pseudonym = (self.pseudonym_base()).map(|base| {
            G1Affine::from(sum_secret([(base.into(), *secret.scalar())])).to_compressed()
        });
        Ok(Revealed { answers, pseudonym, tag: None })
    }

    /// Proves what [`Query::reveal`] gives. Each call gives bytes that cannot be linked to those of any other.
    pub fn present(
        &self,
        secret: &HolderSecret,
        held: &[Held],
        rng: &mut impl CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        self.prove(&self.reveal(secret, held)?, &self.messages(secret, held), held, None, rng)
    }

    /// As [`Query::present`], for a query with a ticket. It gives the tag of `counter` too.
    pub fn spend(
        &self,
        secret: &HolderSecret,
        held: &[Held],
        counter: u32,
        rng: &mut impl CryptoRng,
    ) -> Result<([u8; G1_BYTES], Vec<u8>), Error> {
        let ticket = self.ticket.as_ref().ok_or(Malformed("a counter without a ticket"))?;
        let counter = Zeroizing::new(Scalar::from(u64::from(counter)));
        let tag = ticket.tag(secret, &counter)?.to_compressed();
        let revealed = Revealed { tag: Some(tag), ..self.reveal(secret, held)? };
        Ok((tag, self.prove(&revealed, &self.messages(secret, held), held, Some(&counter), rng)?))
    }

    fn messages(&self, secret: &HolderSecret, held: &[Held]) -> Vec<Zeroizing<Vec<Scalar>>> {
        let parts = self.parts.iter().zip(held);
        parts.map(|(part, held)| part.schema.messages(secret, &held.contents)).collect()
    }

    pub(crate) fn prove(
        &self,
        revealed: &Revealed,
        messages: &[impl AsRef<[Scalar]>],
        held: &[Held],
        counter: Option<&Scalar>,
        rng: &mut impl CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let statement = self.statement(revealed)?;
        let mut provers = Vec::with_capacity(self.parts.len());
        for (k, part) in self.parts.iter().enumerate() {
            let positions = Vec::from_iter(
                part.standard_disclosure(&revealed.answers[k]).map(|(position, ..)| position),
            );
            let (context, signature) = (&part.schema.context, &held[k].signature);
            provers.push(Prover::commit(
                context,
                signature,
                messages[k].as_ref(),
                &positions,
                rng,
            )?);
        }
        let witness = counter.map(|counter| Witness::new(*counter, rng));
        let slot = |slot @ Slot { part, position }| match slot {
            COUNTER => counter.zip(witness.as_ref().map(Witness::nonce)),
            _ => Some((&messages[part].as_ref()[position], provers[part].nonce(position)?)),
        };
        let linker = Linker::commit(&statement, &Secrets { slot: &slot, enrolment: None }, rng)?;

        let proofs =
            Vec::from_iter(provers.into_iter().map(|prover| prover.respond(&linker.header)));
        let challenges = Vec::from_iter(proofs.iter().map(|proof| *proof.challenge()));
        let mut writer = Writer::new();
        writer.list(&proofs, |writer, proof| writer.bytes(proof.to_bytes()));
        writer.bytes(linker.respond(&challenges));
        if let Some(witness) = witness {
            writer.array(witness.respond(&challenges[COUNTER.part]).to_bytes_be());
        }
        Ok(writer.finish())
    }

    /// Checks a proof, and gives the presentation header of the CFRG proofs in it.
    pub fn verify(&self, revealed: &Revealed, proof: &[u8]) -> Result<Digest, Error> {
        let (encoded, linked, counter) = Reader::whole(proof, |reader| {
            let (encoded, linked) = (reader.list(MAX_CREDENTIALS, Reader::bytes)?, reader.bytes()?);
            let counter = self.ticket.as_ref().map(|_| decode_scalar(reader.array()?));
            Ok::<_, Malformed>((encoded, linked, counter.transpose()?))
        })?;
        if encoded.len() != self.parts.len() {
            return Err(Malformed("another number of proofs than of credentials").into());
        }
        for (part, answer) in self.parts.iter().zip(&revealed.answers) {
            part.question.check_answer(&part.schema.definition, answer)?;
        }
        let statement = self.statement(revealed)?;
        let parse = |(k, bytes): (usize, &[u8])| {
            let (part, answer) = (&self.parts[k], &revealed.answers[k]);
            let disclosed =
                part.standard_disclosure(answer).map(|(position, scalar, _)| (position, scalar));
            Proof::parse(&part.schema.context, &Vec::from_iter(disclosed), bytes)
        };
        let proofs = encoded.into_iter().enumerate().map(parse);
        let proofs = proofs.collect::<Result<Vec<_>, _>>().map_err(|_| Error::InvalidProof)?;
        let responses = |slot @ Slot { part, position }| {
            let response =
                if slot == COUNTER { counter.as_ref() } else { proofs[part].response(position) };
            Some((response?, proofs[part].challenge()))
        };
        linked::verify(&statement, linked, &responses, |header| {
            proofs.iter().try_for_each(|proof| proof.verify(header)).map(|()| *header)
        })
    }

    fn has_expired(&self, contents: &Contents) -> bool {
        contents.expires <= self.time.cast_unsigned()
    }

    fn pseudonym_base(&self) -> Option<quorate_curve::G1Projective> {
        let committee = &self.parts[0].schema.committee;
        self.scope.as_ref().map(|scope| pseudonym_base(committee, &self.origin, scope))
    }

    /// All facts but those that need a list or the value of a disclosed number.
    fn facts(&self) -> Vec<Fact> {
        let first = |position| Slot { part: 0, position };
        let mut facts = Vec::new();
        for (k, part) in self.parts.iter().enumerate() {
            let own = |position| Slot { part: k, position };
            facts.push(Fact::Bound(
                own(EXPIRY),
                Side::AtLeast,
                self.time.saturating_add(1),
                Width::Bits32,
            ));
            facts.extend((k > 0).then(|| Fact::Same(own(SECRET), first(SECRET))));
            facts.extend(
                part.equal
                    .iter()
                    .map(|pair| Fact::Same(own(position(pair.own)), first(position(pair.first)))),
            );
            facts.extend(part.question.facts(&part.schema, k));
        }
        facts.extend(self.ticket.iter().flat_map(Ticket::facts));
        facts
    }

    fn statement(&self, revealed: &Revealed) -> Result<Statement, Error> {
        let mut facts = self.facts();
        for (k, (part, answer)) in self.parts.iter().zip(&revealed.answers).enumerate() {
            let numbers = part
                .question
                .disclosed(&part.schema, answer)
                .filter(|(.., value)| value.number().is_some());
            facts.extend(numbers.map(|(position, scalar, _)| {
                Fact::OneOf(Slot { part: k, position }, vec![scalar])
            }));
            if let Some((digest, position)) = part.list.zip(part.schema.handle_position()) {
                let list = self.lists.iter().find(|list| *list.digest() == digest);
                let list = list.ok_or(Error::InvalidList("is missing"))?;
                facts.push(Fact::NotRoot(Slot { part: k, position }, list.clone()));
            }
        }
        let secret = Slot { part: 0, position: SECRET };
        let decode = |bytes| decode_g1(bytes).map_err(|_| Error::InvalidProof);
        let multiple =
            match (self.pseudonym_base(), &revealed.pseudonym, &self.ticket, &revealed.tag) {
                (Some(base), Some(pseudonym), None, None) => {
                    Some(Multiple { slots: vec![secret], base, point: decode(pseudonym)? })
                }
                (None, None, Some(ticket), Some(tag)) => {
                    let (base, point) = (decode(tag)?.into(), ticket.base.into());
                    Some(Multiple { slots: vec![secret, COUNTER], base, point })
                }
                (None, None, None, None) => None,
                _ => {
                    return Err(Malformed(
                        "a pseudonym or tag that is missing or was not asked for",
                    )
                    .into());
                }
            };
        let mut context = Transcript::new("credential/presentation");
        context.field(self.digest).field(revealed.write(&mut Writer::new()).finish());
        if self.version == ProofVersion::Two {
            context.field("version 2");
        }
        Statement::new(self.version, context.digest(), facts, multiple)
    }
}
