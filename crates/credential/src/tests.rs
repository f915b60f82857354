//! Holders who skip the wallet's own checks, which only this crate can do.

use proptest::prelude::*;
use quorate_bbs::{SecretKey, Suite};
use quorate_curve::{Field, Scalar};
use quorate_testing::{TestRng, rng, seeded};
use quorate_wire::{Reader, Writer};

use crate::application::{Applicant, Shown};
use crate::presentation::{Held, Query, Revealed};
use crate::schema::position;
use crate::*;

const NOW: u64 = 1_800_000_000;
// The indexes of the attributes: a hidden integer, an optional one, and a string.
const AGE: usize = 0;
const LEVEL: usize = 1;
const NAME: usize = 2;
const BINDING: [u8; 32] = [7; 32];

fn integer(value: i64) -> Vec<u8> {
    [&[2][..], &value.to_le_bytes()].concat()
}

fn string(value: &str) -> Vec<u8> {
    [&[1], value.as_bytes()].concat()
}

fn holder(seed: u8) -> HolderSecret {
    HolderSecret::from_seed(&[seed; 32])
}

/// An attribute's index, its bounds and its list.
type Ask<'a> = (usize, Option<i64>, Option<i64>, &'a [Vec<u8>]);

fn question(disclose: &[usize], predicates: &[Ask]) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.list(disclose.iter().copied(), Writer::count).list(
        predicates,
        |writer, &(index, min, max, list)| {
            writer
                .count(index)
                .optional(min.map(integer), Writer::bytes)
                .optional(max.map(integer), Writer::bytes);
            writer.optional((!list.is_empty()).then_some(list), |writer, list| {
                writer.list(list, Writer::bytes)
            })
        },
    );
    writer.finish()
}

struct World {
    key: SecretKey,
    encoding: Vec<u8>,
    rng: TestRng,
}

impl World {
    fn new() -> Self {
        let mut rng = rng(1);
        let key = SecretKey::generate(Suite::Sha256, &mut rng).unwrap();
        let attributes =
            [("age", 2, false, true), ("level", 2, true, false), ("name", 1, false, false)];
        let mut writer = Writer::new();
        writer.bytes("card").u8(0).u32(1000).list(
            attributes,
            |writer, (name, kind, optional, hidden)| {
                writer.bytes(name).u8(kind).flag(optional).flag(hidden).flag(false)
            },
        );
        let public = key.public_key().to_bytes();
        Self { key, encoding: writer.array(public).array(public).finish(), rng }
    }

    fn schema(&self) -> Schema {
        Reader::whole(&self.encoding, Schema::read).unwrap()
    }

    fn contents(&self, age: i64, level: Option<i64>, name: &str, expires: u64) -> Contents {
        let mut writer = Writer::new();
        writer
            .u64(expires)
            .bytes(integer(age))
            .bytes(level.map_or(vec![0], integer))
            .bytes(string(name));
        Reader::whole(&writer.finish(), |reader| Contents::read(reader, &self.schema().definition))
            .unwrap()
    }

    fn issue(&mut self, secret: &HolderSecret, contents: Contents) -> Held {
        let schema = self.schema();
        let signature =
            schema.context.sign(&self.key, &schema.messages(secret, &contents), &mut self.rng);
        Held { contents, signature: signature.unwrap() }
    }

    fn card(&mut self, secret: &HolderSecret, age: i64, level: Option<i64>, name: &str) -> Held {
        self.issue(secret, self.contents(age, level, name, NOW + 1))
    }

    fn query(&self, origin: &str, time: u64, parts: &[(&[u8], &[usize])]) -> Query {
        let mut writer = Writer::new();
        writer.bytes(origin).array([0; 32]).u64(time).optional(Some(""), Writer::bytes);
        writer.list(parts, |writer, (question, equal)| {
            writer
                .array(&self.encoding)
                .array(question)
                .list(*equal, |writer, &k| writer.count(k).count(k))
        });
        Query::decode(&writer.finish()).unwrap()
    }

    fn simple(&self, question: &[u8]) -> Query {
        self.query("shop", NOW, &[(question, &[])])
    }

    fn show(&mut self, query: &Query, secret: &HolderSecret, held: &[Held]) -> Result<(), Error> {
        let proof = query.present(secret, held, &mut self.rng)?;
        query.verify(&query.reveal(secret, held)?, &proof).map(drop)
    }

    /// Runs the prover on the signed messages, but for a false claim.
    fn force(
        &mut self,
        query: &Query,
        revealed: &Revealed,
        secrets: &[u8],
        held: &[Held],
    ) -> Result<(), Error> {
        let messages = secrets
            .iter()
            .zip(held)
            .map(|(&seed, held)| self.schema().messages(&holder(seed), &held.contents));
        let proof = query.prove(revealed, &Vec::from_iter(messages), held, &mut self.rng)?;
        query.verify(revealed, &proof).map(drop)
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_range_is_shown_exactly_when_it_holds(
        base in prop_oneof![Just(0), Just(3 - (1i64 << 53)), Just((1i64 << 53) - 6)],
        level in prop::option::of(-2..3i64),
        min in prop::option::of(-2..=0i64),
        max in prop::option::of(0..3i64),
    ) {
        prop_assume!(min.is_some() || max.is_some());
        let mut world = World::new();
        let [level, min, max] = [level, min, max].map(|offset| offset.map(|offset| base + offset));
        let held = [world.card(&holder(1), 0, level, "Ada")];
        let query = world.simple(&question(&[], &[(LEVEL, min, max, &[])]));
        let holds = level.is_some_and(|v| min.is_none_or(|min| v >= min) && max.is_none_or(|max| v <= max));
        prop_assert_eq!(world.show(&query, &holder(1), &held).is_ok(), holds);
        let revealed = world.simple(&question(&[], &[])).reveal(&holder(1), &held).unwrap();
        prop_assert_eq!(world.force(&query, &revealed, &[1], &held).is_ok(), holds);
    }
}

#[test]
fn a_false_predicate_on_a_disclosed_value_is_refused() {
    let mut world = World::new();
    let held = [world.card(&holder(1), 17, None, "Ada")];
    let query = world.simple(&question(&[AGE], &[(AGE, Some(18), None, &[])]));
    let revealed = world.simple(&question(&[AGE], &[])).reveal(&holder(1), &held).unwrap();
    assert_eq!(world.force(&query, &revealed, &[1], &held), Err(Error::InvalidProof));
}

#[test]
fn another_holders_pseudonym_is_refused() {
    let mut world = World::new();
    let (held, query) =
        ([world.card(&holder(1), 30, None, "Ada")], world.simple(&question(&[], &[])));
    let [own, other] = [1, 2].map(|seed| query.reveal(&holder(seed), &held).unwrap());
    assert_eq!(world.force(&query, &own, &[1], &held), Ok(()));
    assert_eq!(world.force(&query, &other, &[1], &held), Err(Error::InvalidProof));
    assert_eq!(
        world.show(&query, &holder(2), &held),
        Err(quorate_bbs::Error::InvalidSignature.into())
    );
    let identity =
        Revealed { pseudonym: Some(std::array::from_fn(|k| if k == 0 { 0xc0 } else { 0 })), ..own };
    assert_eq!(world.force(&query, &identity, &[1], &held), Err(Error::InvalidProof));
}

/// The honest steps but one: the commitment is to another value than the signed one, so the range
/// and list proofs are valid and only the link can fail.
#[test]
fn a_predicate_on_an_unsigned_value_is_refused() {
    use crate::linked::{self, Fact, Linker, Secrets, Side, Slot, Statement};

    let mut world = World::new();
    let (schema, held) = (world.schema(), world.card(&holder(1), 17, None, "Ada"));
    let messages = schema.messages(&holder(1), &held.contents);
    let slot = Slot { part: 0, position: position(AGE) };
    for (committed, min, valid) in [(17, 17, true), (18, 18, false)] {
        let fact = Fact::Bound(slot, Side::AtLeast, min, quorate_zk::range::Width::Bits32);
        let statement = Statement::new(BINDING, vec![fact], None).unwrap();
        let prover = quorate_bbs::Prover::commit(
            &schema.context,
            &held.signature,
            &messages,
            &[],
            &mut world.rng,
        )
        .unwrap();
        let value = Scalar::from(committed);
        let hidden = |slot: Slot| Some((&value, prover.nonce(slot.position)?));
        let linker =
            Linker::commit(&statement, &Secrets { slot: &hidden, enrolment: None }, &mut world.rng)
                .unwrap();
        let proof = prover.respond(&linker.header);
        let bytes = linker.respond(&[*proof.challenge()]);
        let responses = |slot: Slot| Some((proof.response(slot.position)?, proof.challenge()));
        assert_eq!(
            linked::verify(&statement, &bytes, &responses, |header| proof.verify(header)).is_ok(),
            valid
        );
    }
}

/// The reverse: the link is honest, and the proofs of the facts are for an easier statement.
#[test]
fn the_proofs_of_an_easier_fact_are_refused() {
    use quorate_zk::range::Width;

    use crate::linked::{self, Fact, Linker, Secrets, Side, Slot, Statement};

    let mut world = World::new();
    let (schema, held) = (world.schema(), world.card(&holder(1), 17, None, "Ada"));
    let messages = schema.messages(&holder(1), &held.contents);
    let slot = Slot { part: 0, position: position(AGE) };
    let bound = |min| Fact::Bound(slot, Side::AtLeast, min, Width::Bits32);
    let list = |value: u64| Fact::OneOf(slot, vec![value.into()]);
    let cases = [
        (vec![bound(17), list(17)], vec![bound(17), list(17)], true),
        (vec![bound(17)], vec![bound(18)], false),
        (vec![list(17)], vec![list(18)], false),
        (vec![list(17)], vec![list(17), bound(18)], false),
    ];
    for (proved, asked, valid) in cases {
        let [proved, asked] =
            [proved, asked].map(|facts| Statement::new(BINDING, facts, None).unwrap());
        let prover = quorate_bbs::Prover::commit(
            &schema.context,
            &held.signature,
            &messages,
            &[],
            &mut world.rng,
        )
        .unwrap();
        let hidden = |slot: Slot| Some((&messages[slot.position], prover.nonce(slot.position)?));
        let linker =
            Linker::commit(&proved, &Secrets { slot: &hidden, enrolment: None }, &mut world.rng)
                .unwrap();
        let proof = prover.respond(&linker.header);
        let bytes = linker.respond(&[*proof.challenge()]);
        let responses = |slot: Slot| Some((proof.response(slot.position)?, proof.challenge()));
        assert_eq!(
            linked::verify(&asked, &bytes, &responses, |header| proof.verify(header)).is_ok(),
            valid
        );
    }
}

#[test]
fn two_holders_cannot_pool_their_credentials() {
    let mut world = World::new();
    let nothing = question(&[], &[]);
    let query = world.query("shop", NOW, &[(&nothing, &[]), (&nothing, &[NAME])]);
    let mut pair = |seed, name| {
        [world.card(&holder(1), 30, None, "Ada"), world.card(&holder(seed), 40, None, name)]
    };
    let (own, pooled, renamed) = (pair(1, "Ada"), pair(2, "Ada"), pair(1, "Eve"));
    let revealed = query.reveal(&holder(1), &own).unwrap();
    assert_eq!(world.force(&query, &revealed, &[1, 1], &own), Ok(()));
    assert_eq!(world.force(&query, &revealed, &[1, 2], &pooled), Err(Error::InvalidProof));
    assert_eq!(world.force(&query, &revealed, &[1, 1], &renamed), Err(Error::InvalidProof));
    assert_eq!(world.show(&query, &holder(1), &renamed), Err(Error::Unsatisfied("name".into())));
}

#[test]
fn a_credential_ends_at_its_expiry() {
    let mut world = World::new();
    let (held, nothing) = ([world.card(&holder(1), 30, None, "Ada")], question(&[], &[]));
    let revealed = world.simple(&nothing).reveal(&holder(1), &held).unwrap();
    let late = world.query("shop", NOW + 1, &[(&nothing, &[])]);
    assert_eq!(world.show(&late, &holder(1), &held), Err(Error::Expired));
    assert_eq!(world.force(&late, &revealed, &[1], &held), Err(Error::InvalidProof));
}

#[test]
fn no_changed_presentation_verifies() {
    let mut world = World::new();
    let held = [world.card(&holder(1), 30, Some(-2), "Ada")];
    let asked = question(
        &[LEVEL],
        &[(AGE, Some(18), None, &[]), (NAME, None, None, &[string("Ada"), string("Eve")])],
    );
    let query = world.simple(&asked);
    let revealed = query.reveal(&holder(1), &held).unwrap();
    let proof = query.present(&holder(1), &held, &mut world.rng).unwrap();
    assert!(query.verify(&revealed, &proof).is_ok());
    assert_eq!(
        world.query("other", NOW, &[(&asked, &[])]).verify(&revealed, &proof),
        Err(Error::InvalidProof)
    );
    proptest!(seeded(150), |(at in 0..proof.len(), flip in 1..=255u8)| {
        let mut changed = proof.clone();
        changed[at] ^= flip;
        prop_assert!(query.verify(&revealed, &changed).is_err());
        prop_assert!(query.verify(&revealed, &proof[..at]).is_err());
    });
}

fn shown(world: &World, disclose: &[usize], contents: &Contents) -> Shown {
    let definition = world.schema().definition;
    let question =
        Reader::whole(&question(disclose, &[]), |r| Question::read(r, &definition)).unwrap();
    Shown { answer: question.answer(&definition, contents).unwrap(), question }
}

#[test]
fn a_signer_sees_what_the_definition_says_and_no_more() {
    let mut world = World::new();
    let (schema, contents) = (world.schema(), world.contents(30, None, "Ada", NOW));
    let applicant = Applicant::new(
        world.schema(),
        &holder(1),
        world.contents(30, None, "Ada", NOW),
        false,
        &mut world.rng,
    )
    .unwrap();
    let check = |shown: Shown| {
        let evidence = applicant.prove(&holder(1), &shown, &BINDING, &mut rng(2))?;
        applicant.application.check(&schema, 1, &evidence, &BINDING).map(drop)
    };
    assert_eq!(check(shown(&world, &[LEVEL, NAME], &contents)), Ok(()));
    assert!(
        matches!(check(shown(&world, &[LEVEL], &contents)), Err(Error::Question(name, _)) if name == "name")
    );
    assert!(
        matches!(check(shown(&world, &[AGE, LEVEL, NAME], &contents)), Err(Error::Question(name, _)) if name == "age")
    );
    let lie = shown(&world, &[LEVEL, NAME], &world.contents(30, None, "Eve", NOW));
    assert_eq!(check(lie), Err(Error::InvalidProof));
}

#[test]
fn an_applicant_cannot_change_the_secret_the_expiry_or_the_size_of_a_hidden_number() {
    let world = World::new();
    let shown = shown(&world, &[LEVEL, NAME], &world.contents(30, None, "Ada", NOW));
    let apply = |enrolled: u8, cheat: &dyn Fn(&mut Applicant)| {
        let mut applicant = Applicant::new(
            world.schema(),
            &holder(1),
            world.contents(30, None, "Ada", NOW),
            true,
            &mut rng(2),
        )?;
        cheat(&mut applicant);
        let evidence = applicant.prove(&holder(enrolled), &shown, &BINDING, &mut rng(3))?;
        applicant.application.check(&world.schema(), 1, &evidence, &BINDING).map(drop)
    };
    assert_eq!(apply(1, &|_| ()), Ok(()));
    let enrolled = holder(2).commitment(&world.schema().committee);
    assert_eq!(
        apply(2, &|applicant| applicant.application.enrolled = Some(enrolled)),
        Err(Error::InvalidProof)
    );
    assert_eq!(
        apply(1, &|applicant| applicant.application.enrolled = Some(enrolled)),
        Err(Error::InvalidProof)
    );
    assert_eq!(apply(1, &|applicant| applicant.application.expires -= 1), Err(Error::InvalidProof));
    let huge = Scalar::from(u64::MAX).square();
    assert_eq!(
        apply(1, &|applicant| applicant.messages[position(AGE)] = huge),
        Err(Error::InvalidProof)
    );
}
