//! Asking for a credential: what the holder shows and proves to each signer (the threshold paper's
//! section 4.2).
//!
//! All signers get one commitment to the messages, and each gets its own evidence about it. Whatever
//! the holder adds, a signer sees the expiry and every attribute that the definition shows to it,
//! and has each number that it does not see proved to be small.

use quorate_bbs::Signature;
use quorate_bbs::blind::{Holder, RequestProof, SigningBase};
use quorate_curve::{G1_BYTES, G1Affine, G1Projective, Scalar};
use quorate_wire::{Digest, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::linked::{self, Fact, Linker, ProofVersion, Secrets, Side, Slot, Statement};
use crate::question::{width, write_value};
use crate::schema::{EXPIRY, SECRET, position};
use crate::{Contents, Error, HolderSecret, Question, Schema, Value};

/// A signer checks these before its policy can refuse a stranger, so they stay cheap.
const MAX_FACTS: usize = 8;
const MAX_LISTED: usize = 256;

/// What is the same for all signers.
pub struct Application {
    /// The commitment B' to all messages.
    pub commitment: [u8; G1_BYTES],
    /// The credential's expiry, in Unix seconds.
    pub expires: u64,
    /// The account's enrolled commitment to the holder's secret, where issuers know accounts.
    pub enrolled: Option<G1Affine>,
    /// The account's handle, which signers know and a revocable type signs.
    pub handle: Scalar,
}

/// What one signer is shown.
pub struct Shown {
    /// The attributes that it sees and the predicates that are proved to it.
    pub question: Question,
    /// The values of those attributes.
    pub answer: Vec<Value>,
}

/// The holder's state from a request to its signature. Each attempt needs a new one.
pub struct Applicant {
    /// What all signers get.
    pub application: Application,
    schema: Schema,
    contents: Contents,
    pub(crate) messages: Zeroizing<Vec<Scalar>>,
    holder: Holder,
}

impl Applicant {
    /// Commits to the contents and the secret. With `enrolled`, each signer is also shown that the
    /// secret is the one in [`HolderSecret::commitment`]. `blinding` is as in [`Holder::seeded`].
    pub fn new(
        schema: Schema,
        secret: &HolderSecret,
        contents: Contents,
        enrolled: bool,
        blinding: &[u8; 32],
    ) -> Result<Self, Error> {
        let messages = schema.messages(secret, &contents);
        let holder = Holder::seeded(&schema.context, &messages, blinding)?;
        let application = Application {
            commitment: holder.commitment().ok_or(quorate_bbs::Error::NotBlind)?.to_compressed(),
            expires: contents.expires,
            enrolled: enrolled.then(|| secret.commitment(&schema.committee)),
            handle: *contents.handle,
        };
        Ok(Self { application, schema, contents, messages, holder })
    }

    /// The evidence for one signer: what the definition shows to it, and what `extra` adds.
    pub fn evidence(
        &self,
        secret: &HolderSecret,
        issuer: usize,
        mut extra: Question,
        binding: &Digest,
        rng: &mut impl CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let attributes = self.schema.definition.attributes();
        let is_shown = |index: &usize| {
            attributes[*index].is_shown_to(issuer) || extra.disclose.contains(index)
        };
        extra.disclose = (0..attributes.len()).filter(is_shown).collect();
        let answer = extra.answer(&self.schema.definition, &self.contents)?;
        let shown = Shown { question: extra, answer };
        shown.check_visibility(&self.schema, issuer)?;
        self.prove(secret, &shown, binding, rng)
    }

    pub(crate) fn prove(
        &self,
        secret: &HolderSecret,
        shown: &Shown,
        binding: &Digest,
        rng: &mut impl CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let Self { application, schema, messages, .. } = self;
        let statement = application.statement(schema, shown, binding)?;
        let positions =
            Vec::from_iter(application.disclosed(schema, shown).map(|(position, _)| position));
        let prover = self.holder.commit(&schema.context, &positions, rng)?;
        let slot = |Slot { position, .. }| Some((&messages[position], prover.nonce(position)?));
        let secrets = Secrets { slot: &slot, enrolment: Some(secret.opening(&schema.committee)) };
        let linker = Linker::commit(&statement, &secrets, rng)?;
        let proof = prover.respond(&linker.header);
        let linked = linker.respond(&[*proof.challenge()]);
        Ok(shown.write(&mut Writer::new()).bytes(proof.to_bytes()).bytes(linked).finish())
    }

    /// Unblinds and verifies the signers' result.
    pub fn finish(self, point: G1Projective, e: Scalar, s: Scalar) -> Result<Signature, Error> {
        Ok(self.holder.finish(&self.schema.context, point, e, s)?)
    }
}

impl Application {
    /// Checks one signer's evidence. Gives what it was shown, and the point that it may sign.
    pub fn check(
        &self,
        schema: &Schema,
        issuer: usize,
        evidence: &[u8],
        binding: &Digest,
    ) -> Result<(Shown, SigningBase), Error> {
        let (shown, proof, linked) = Reader::whole(evidence, |reader| {
            let question = Question::new(reader.value()?, &schema.definition)?;
            let values = question.disclose.iter().map(|_| reader.bytes());
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let answer = question.parse_answer(&schema.definition, &values)?;
            Ok::<_, Error>((Shown { question, answer }, reader.bytes()?, reader.bytes()?))
        })?;
        shown.check_visibility(schema, issuer)?;
        shown.question.check_answer(&schema.definition, &shown.answer)?;
        let statement = self.statement(schema, &shown, binding)?;
        let disclosed = Vec::from_iter(self.disclosed(schema, &shown));
        let proof = RequestProof::parse(&schema.context, &self.commitment, &disclosed, proof)
            .map_err(|_| Error::InvalidProof)?;
        let responses =
            |Slot { position, .. }| Some((proof.response(position)?, proof.challenge()));
        let base = linked::verify(&statement, linked, &responses, |header| proof.verify(header))?;
        Ok((shown, base))
    }

    fn disclosed(&self, schema: &Schema, shown: &Shown) -> impl Iterator<Item = (usize, Scalar)> {
        let values = shown
            .question
            .disclosed(schema, &shown.answer)
            .map(|(position, scalar, _)| (position, scalar));
        let handle = schema.handle_position().map(|position| (position, self.handle));
        values.chain([(EXPIRY, Scalar::from(self.expires))]).chain(handle)
    }

    fn statement(
        &self,
        schema: &Schema,
        shown: &Shown,
        binding: &Digest,
    ) -> Result<Statement, Error> {
        let slot = |position| Slot { part: 0, position };
        let mut facts = shown.question.facts(schema, 0);
        let listed =
            facts.iter().map(|fact| if let Fact::OneOf(_, list) = fact { list.len() } else { 0 });
        if facts.len() > MAX_FACTS || listed.sum::<usize>() > MAX_LISTED {
            return Err(Error::TooManyPredicates);
        }
        facts.extend(self.enrolled.map(|commitment| Fact::Enrolled(slot(SECRET), commitment)));
        for (index, attribute) in schema.definition.attributes().iter().enumerate() {
            let unseen =
                attribute.kind.numbers().filter(|_| !shown.question.disclose.contains(&index));
            if let Some(numbers) = unseen {
                let lowest = numbers.start() - i64::from(attribute.optional);
                facts.push(Fact::Bound(
                    slot(position(index)),
                    Side::AtLeast,
                    lowest,
                    width(lowest, *numbers.end()),
                ));
            }
        }
        let mut context = Transcript::new("credential/application");
        context.field(binding).field(schema.header()).field(self.commitment);
        context.field(
            Writer::new()
                .optional(self.enrolled.map(|point| point.to_compressed()), Writer::array)
                .finish(),
        );
        Statement::new(
            ProofVersion::One,
            context.field(shown.write(&mut Writer::new()).finish()).digest(),
            facts,
            None,
        )
    }
}

impl Shown {
    /// The question, then each disclosed value.
    fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.answer.iter().fold(writer.value(&self.question.fields()), write_value)
    }

    /// The definition says what may be hidden, never the request: the holder chooses freely any
    /// message that nobody sees.
    fn check_visibility(&self, schema: &Schema, issuer: usize) -> Result<(), Error> {
        for (index, attribute) in schema.definition.attributes().iter().enumerate() {
            let disclosed = self.question.disclose.contains(&index);
            if disclosed && attribute.hidden {
                return Err(attribute.refuse("is hidden, so no issuer may see it"));
            }
            if !disclosed && attribute.is_shown_to(issuer) {
                return Err(attribute.refuse("must be shown to this issuer"));
            }
        }
        Ok(())
    }
}
