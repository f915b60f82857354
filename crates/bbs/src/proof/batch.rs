//! The pairing checks of many proofs at once, by the small-exponents test of Bellare, Garay and
//! Rabin.
//!
//! Under one key, `sum(w * Bbar) = x * sum(w * Abar)` stands for every `Bbar = x * Abar`. The
//! weights `w` have 128 bits and are drawn once the proofs are fixed. All points lie in the
//! prime-order subgroup, so a sum with a false term holds with probability at most 2^-128.

use std::ops::Range;

use quorate_curve::{Scalar, scalar_from_wide_be, sum_public};
use rand_core::CryptoRng;

use super::{PendingPairing, to_affine};

const WEIGHT_BYTES: usize = 16;

impl PendingPairing {
    /// For each proof, whether its pairing check holds. `None` is a proof that has failed already.
    ///
    /// The `n` proofs under one key take one check if all are valid, and at most
    /// `n + ceil(log2(n)) + 2` if not. No prover may be able to predict `rng`.
    pub fn verify_all(proofs: Vec<Option<Self>>, rng: &mut impl CryptoRng) -> Vec<bool> {
        let mut verdicts = vec![false; proofs.len()];
        // Each group is dropped in its turn, and with it the lines of a key that is not cached.
        for group in group_by_key(proofs) {
            let weights: Vec<_> = group.iter().map(|_| random_weight(rng)).collect();
            let holds = |part: Range<usize>| all_hold(&group[part.clone()], &weights[part]);
            for ((index, _), verdict) in group.iter().zip(bisect(group.len(), holds)) {
                verdicts[*index] = verdict;
            }
        }
        verdicts
    }
}

/// A proof and its place in the caller's list.
type Entry = (usize, PendingPairing);

fn group_by_key(proofs: Vec<Option<PendingPairing>>) -> Vec<Vec<Entry>> {
    let mut groups: Vec<Vec<Entry>> = Vec::new();
    for (index, proof) in proofs.into_iter().enumerate() {
        let Some(mut proof) = proof else { continue };
        match groups.iter_mut().find(|group| group[0].1.key == proof.key) {
            Some(group) => {
                // A key that was parsed twice would otherwise compute its lines twice.
                proof.key = group[0].1.key.clone();
                group.push((index, proof));
            }
            None => groups.push(vec![(index, proof)]),
        }
    }
    groups
}

fn random_weight(rng: &mut impl CryptoRng) -> Scalar {
    let mut bytes = [0; 48];
    rng.fill_bytes(&mut bytes[48 - WEIGHT_BYTES..]);
    scalar_from_wide_be(&bytes)
}

/// One check for one or more proofs under one key. Variable time is safe: it can leak the weights
/// only when it is too late to change a proof.
fn all_hold(entries: &[Entry], weights: &[Scalar]) -> bool {
    let (_, first) = &entries[0];
    if entries.len() == 1 {
        return first.holds();
    }
    let terms = || entries.iter().map(|(_, proof)| proof).zip(weights.iter().copied());
    let [a_bar, b_bar] = to_affine([
        sum_public(terms().map(|(proof, weight)| (proof.a_bar.into(), weight))),
        sum_public(terms().map(|(proof, weight)| (proof.b_bar.into(), weight))),
    ]);
    first.key.cancels(&a_bar, &-b_bar)
}

/// Which of `count` items are valid, given a check of whether all in a range are.
fn bisect(count: usize, holds: impl FnMut(Range<usize>) -> bool) -> Vec<bool> {
    // Enough to descend to one bad item, and to go on combining after it.
    let spare = count.next_power_of_two().ilog2() as usize + 2;
    let mut search = Bisection { holds, spare, verdicts: vec![false; count] };
    search.settle(0..count, false);
    search.verdicts
}

/// Plain bisection takes `2n - 1` checks when all items are bad. This one stops combining when its
/// failed checks have used up a small allowance and all that its passed ones have saved.
struct Bisection<F> {
    holds: F,
    /// How many more combined checks may fail.
    spare: usize,
    verdicts: Vec<bool>,
}

impl<F: FnMut(Range<usize>) -> bool> Bisection<F> {
    /// Marks the valid items of a range, and says whether all are. Only a passed check marks any.
    fn settle(&mut self, range: Range<usize>, mut known_bad: bool) -> bool {
        let is_single = range.len() == 1;
        if !known_bad && (is_single || self.spare > 0) {
            if (self.holds)(range.clone()) {
                self.spare += range.len() - 1;
                self.verdicts[range].fill(true);
                return true;
            }
            self.spare -= usize::from(!is_single);
            known_bad = true;
        }
        if is_single {
            return false;
        }
        let middle = range.start.midpoint(range.end);
        let front = self.settle(range.start..middle, false);
        let back = self.settle(middle..range.end, known_bad && front);
        front && back
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use quorate_curve::{Field, G1Projective, Group};
    use quorate_testing::{rng, seeded};

    use super::*;
    use crate::{Context, Prover, Scheme, SecretKey, Suite};

    /// Checks the verdicts of a bisection, and counts its checks.
    fn checks_for(valid: &[bool]) -> usize {
        let mut checks = 0;
        let holds = |range: Range<usize>| {
            checks += 1;
            !valid[range].contains(&false)
        };
        assert_eq!(bisect(valid.len(), holds), valid);
        checks
    }

    #[test]
    fn bisection_names_every_pattern_within_its_bound() {
        for count in 1..=12_usize {
            let most = count + count.next_power_of_two().ilog2() as usize + 2;
            for pattern in 0..1_u32 << count {
                let valid = Vec::from_iter((0..count).map(|bit| (pattern >> bit) & 1 == 1));
                assert!(checks_for(&valid) <= most);
            }
        }
    }

    #[test]
    fn bisection_of_64_is_cheap_for_none_one_or_all_bad() {
        assert_eq!(checks_for(&[true; 64]), 1);
        assert_eq!(checks_for(&[false; 64]), 72);
        for bad in 0..64 {
            assert!(checks_for(&Vec::from_iter((0..64).map(|index| index != bad))) <= 13);
        }
    }

    #[test]
    fn weights_fill_128_bits() {
        let (rng, mut seen) = (&mut rng(1), [0; 32]);
        for _ in 0..64 {
            let bytes = random_weight(rng).to_bytes_be();
            seen = std::array::from_fn(|index| seen[index] | bytes[index]);
        }
        assert_eq!(seen[..], [[0; 16], [0xff; 16]].concat());
    }

    #[test]
    fn two_forgeries_whose_errors_cancel_are_both_caught() {
        let messages = [Scalar::ONE];
        let key = SecretKey::generate(Suite::Sha256, &mut rng(1)).unwrap();
        for scheme in Scheme::ALL {
            let context = Context::new(scheme, Suite::Sha256, &key.public_key(), &[], 1).unwrap();
            let signature = context.sign(&key, &messages, &mut rng(2)).unwrap();
            // With the same r1 and r2, opposite shifts of A give opposite errors.
            let prove = |shift: G1Projective| {
                let mut shifted = signature.clone();
                shifted.a = (shift + signature.a).into();
                // A cheater skips the prover's own check.
                let slots = context.signed_slots(&shifted, &messages).unwrap();
                context.ensure_verified(&shifted, &slots, || true).unwrap();
                let prover = Prover::commit(&context, &shifted, &messages, &[], &mut rng(3));
                prover.unwrap().respond(&[]).verify_relations(&[]).ok()
            };
            let shift = G1Projective::generator();
            let proofs = || Vec::from([shift, -shift, G1Projective::identity()].map(prove));

            let entries = group_by_key(proofs()).remove(0);
            assert!(all_hold(&entries, &[Scalar::ONE; 3]), "equal weights would be fooled");
            assert_eq!(PendingPairing::verify_all(proofs(), &mut rng(4)), [false, false, true]);
        }
    }

    proptest! {
        #![proptest_config(seeded(16))]

        /// Each claim names one of three keys, and is made with one of them or has failed already.
        #[test]
        fn a_proof_holds_under_its_own_key_only(
            claims in vec((0..3_usize, 0..8_usize), 0..24),
            seed: u64,
        ) {
            let rng = &mut rng(seed);
            let keys = [(); 3].map(|()| SecretKey::generate(Suite::Sha256, rng).unwrap());
            let (mut proofs, mut expected) = (Vec::new(), Vec::new());
            for (named, kind) in claims {
                let used = if kind < 3 { kind } else { named };
                let a_bar = G1Projective::generator() * random_weight(rng);
                let [a_bar, b_bar] = to_affine([a_bar, a_bar * keys[used].0]);
                let proof = PendingPairing { key: keys[named].public_key(), a_bar, b_bar };
                proofs.push((kind != 7).then_some(proof));
                expected.push(kind != 7 && used == named);
            }
            prop_assert_eq!(PendingPairing::verify_all(proofs, rng), expected);
        }
    }
}
