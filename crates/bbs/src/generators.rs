//! The draft's "Generators Calculation". Each point is derived once and lives as long as the
//! process, with its table; [`MAX_MESSAGES`](crate::MAX_MESSAGES) bounds their number.

use std::sync::{Mutex, OnceLock, PoisonError};

use quorate_curve::{FixedBase, G1Affine, map_to_g1};

use crate::suite::{Interface, integer};
use crate::{Scheme, Suite};

const SEED_TAG: &str = "SIG_GENERATOR_SEED_";
const P1_SEED: &str = "BP_MESSAGE_GENERATOR_SEED";
const MESSAGE_SEED: &str = "MESSAGE_GENERATOR_SEED";

/// `P1`, `Q1` and 32 message generators of BBS with SHA-256, uncompressed. They spare a first call
/// its hashing to the curve, and a test derives them again.
static STORED: &[[u8; 96]] = include_bytes!("generators.bin").as_chunks().0;

/// An endless sequence of points with no known relation.
struct Sequence {
    interface: Interface,
    /// The draft's `v`.
    state: [u8; 48],
    /// The first points, if they are known beforehand.
    stored: &'static [[u8; 96]],
    points: Vec<&'static FixedBase>,
}

impl Sequence {
    fn new(interface: Interface, seed: &'static str) -> Self {
        let state = interface.suite.expand(&interface.tag(seed), &interface.tag(SEED_TAG));
        let stored = match (interface.scheme, interface.suite, seed) {
            (Scheme::Bbs, Suite::Sha256, P1_SEED) => &STORED[..1],
            (Scheme::Bbs, Suite::Sha256, MESSAGE_SEED) => &STORED[1..],
            _ => &[],
        };
        Self { interface, state, stored, points: Vec::new() }
    }

    fn first(&mut self, count: usize) -> &[&'static FixedBase] {
        let interface = self.interface;
        for number in self.points.len() + 1..=count {
            let suite = interface.suite;
            self.state = suite.expand(&[&self.state, &integer(number)], &interface.tag(SEED_TAG));
            let point = match self.stored.get(number - 1) {
                Some(bytes) => G1Affine::from_uncompressed_unchecked(bytes).expect("it is tested"),
                None => {
                    let tag = interface.tag("SIG_GENERATOR_DST_");
                    map_to_g1(&suite.expand(&[&self.state], &tag)).into()
                }
            };
            self.points.push(Box::leak(Box::new(FixedBase::new(point))));
        }
        &self.points[..count]
    }
}

/// The suite's constant `P1`, which both schemes use.
pub(crate) fn p1(suite: Suite) -> &'static FixedBase {
    static P1: [OnceLock<&FixedBase>; 2] = [const { OnceLock::new() }; 2];
    P1[suite as usize].get_or_init(|| {
        let interface = Interface { scheme: Scheme::Bbs, suite };
        Sequence::new(interface, P1_SEED).first(1)[0]
    })
}

/// `Q1`, then one generator for each of `slots` slots.
pub(crate) fn create(interface: Interface, slots: usize) -> Vec<&'static FixedBase> {
    static SEQUENCES: [[Mutex<Option<Sequence>>; 2]; 2] =
        [const { [const { Mutex::new(None) }; 2] }; 2];
    SEQUENCES[interface.scheme as usize][interface.suite as usize]
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .get_or_insert_with(|| Sequence::new(interface, MESSAGE_SEED))
        .first(1 + slots)
        .to_vec()
}

#[cfg(test)]
mod tests {
    use quorate_testing::{hex_field, json, vectors};

    use super::*;

    #[test]
    fn stored_generators_equal_derived_ones_and_the_sequence_goes_on_after_them() {
        let interface = Interface { scheme: Scheme::Bbs, suite: Suite::Sha256 };
        for (seed, count) in [(P1_SEED, 1), (MESSAGE_SEED, 33)] {
            let mut stored = Sequence::new(interface, seed);
            let mut derived = Sequence { stored: &[], ..Sequence::new(interface, seed) };
            assert_eq!(stored.stored.len(), count);
            for (stored, derived) in stored.first(count + 2).iter().zip(derived.first(count + 2)) {
                assert_eq!(stored.point(), derived.point());
            }
        }
    }

    #[test]
    fn generators_and_hash_to_scalar_match_the_draft() {
        let Some(folder) = vectors("bbs-core") else { return };
        for (suite, name) in Suite::ALL.into_iter().zip(["sha-256", "shake-256"]) {
            let folder = folder.join(format!("bls12-381-{name}"));
            let case = json(folder.join("generators.json"));
            let listed = case["MsgGenerators"].as_array().unwrap();
            let expected = [&case["P1"], &case["Q1"]].into_iter().chain(listed).map(hex_field);
            let interface = Interface { scheme: Scheme::Bbs, suite };
            // The second call has to continue the sequence of the first.
            create(interface, 3);
            let actual = [p1(suite)].into_iter().chain(create(interface, listed.len()));
            assert!(actual.map(|base| base.point().to_compressed().to_vec()).eq(expected));

            let case = json(folder.join("h2s.json"));
            let [message, tag] = ["message", "dst"].map(|name| hex_field(&case[name]));
            let scalar = suite.hash_to_scalar(&[&message], &[&tag]);
            assert_eq!(scalar.to_bytes_be().to_vec(), hex_field(&case["scalar"]));
        }
    }
}
