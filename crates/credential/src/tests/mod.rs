//! Holders who skip the wallet's own checks, which only this crate can do.

mod application;
mod presentation;
mod revocation;
mod ticket;

use proptest::prelude::*;
use quorate_bbs::{SecretKey, Suite};
use quorate_curve::{Field, Scalar};
use quorate_testing::{TestRng, rng, seeded};
use quorate_wire::{Malformed, Writer, decode};

use crate::application::{Applicant, Shown};
use crate::presentation::{Held, ProofVersion, Query, Revealed};
use crate::schema::position;
use crate::*;

const NOW: u64 = 1_800_000_000;
// The indexes of the attributes: a hidden integer, an optional one, and a string.
const AGE: usize = 0;
const LEVEL: usize = 1;
const NAME: usize = 2;
const BINDING: [u8; 32] = [7; 32];
const VERSIONS: [ProofVersion; 2] = [ProofVersion::One, ProofVersion::Two];

/// Each case under each version of the proof.
fn in_both<T>(cases: impl Fn() -> Vec<T>) -> impl Iterator<Item = (ProofVersion, T)> {
    VERSIONS
        .into_iter()
        .flat_map(move |version| cases().into_iter().map(move |case| (version, case)))
}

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
        let definition = decode(&self.encoding[..self.encoding.len() - 2 * 96]).unwrap();
        let key = self.key.public_key();
        Schema::new(Definition::new(definition).unwrap(), key.to_bytes(), key).unwrap()
    }

    fn contents(&self, age: i64, level: Option<i64>, name: &str, expires: u64) -> Contents {
        let values = [integer(age), level.map_or(vec![0], integer), string(name)];
        let values = values.iter().map(Vec::as_slice).collect();
        let fields = ContentsFields { expires, values, handle: None };
        Contents::new(&fields, &self.schema().definition).unwrap()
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
        Query::new(decode(&writer.flag(false).count(0).finish()).unwrap()).unwrap()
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
        let proof = query.prove(revealed, &Vec::from_iter(messages), held, None, &mut self.rng)?;
        query.verify(revealed, &proof).map(drop)
    }
}
