//! SoftSpokenOT's seed trees (Roy, ePrint 2022/192) for k = 2: two base OTs become four seeds
//! `F[i][y]`, of which Alice learns all but one.
//!
//! Block `i` uses the OTs `2i` and `2i+1`. Alice chose `c_m = 1 - Delta_m` in them, and she will
//! miss the leaf `hole = Delta_{2i} + 2*Delta_{2i+1}`.
//!
//! 1. The two keys of OT `2i` are the roots. Root `p` gives the leaves `N[p]` and `N[p+2]`, as the
//!    halves of `H("tree", tr, i, 1, p, root)`. Alice has one root, and so two leaves.
//! 2. Bob sends `E[b] = K[2i+1][b] ^ N[2b] ^ N[2b+1]` for `b = 0, 1`. Alice can decrypt one of
//!    them, and knows one of the two leaves in it. That is her third.
//! 3. `F[i][y]` and the tag `T[y]` are the halves of `H("leaf", tr, i, y, N[y])`.
//! 4. Bob sends `tx`, the XOR of the tags, and `th = H("leaf-check", tr, i, T[0] || ... || T[3])`.
//!    Alice takes the missing tag from `tx` and compares `th`. This commits Bob to one set of
//!    leaves, whichever hole she has.

use quorate_wire::{Digest, Transcript};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use crate::bits::{bit, xor};
use crate::{BLOCKS, Check, Key};

/// The seeds `F[i][y]`. Alice's have zeros in each hole.
pub type Seeds = Zeroizing<Box<[[Key; 4]]>>;
/// The length of Bob's message: `E[0] || E[1] || tx || th` for each block.
pub const TREES_BYTES: usize = BLOCKS * 4 * size_of::<Key>();

const ZERO: Key = [0; 32];

/// Bob's side: his seeds, and the message.
pub fn grow(transcript: &Digest, keys: &[[Key; 2]]) -> (Seeds, Vec<u8>) {
    let mut seeds = empty_seeds();
    let mut message = Vec::with_capacity(TREES_BYTES);
    for (block, [roots, masks]) in keys.as_chunks().0.iter().enumerate() {
        let tree = Tree { transcript, block };
        let leaves = tree.leaves(roots);
        for b in 0..2 {
            message.extend(xor([&masks[b], &leaves[2 * b], &leaves[2 * b + 1]]));
        }
        let tags = tree.seeds_and_tags(&leaves, &mut seeds[block]);
        message.extend(xor(tags.iter()));
        message.extend(tree.commitment(&tags));
    }
    (seeds, message)
}

/// Alice's side. She does Bob's work on every node, with zeros for what she lacks, and then
/// overwrites under masks. There is one verdict, after all blocks.
pub fn recover(
    transcript: &Digest,
    delta: u128,
    keys: &[Key],
    message: &[u8; TREES_BYTES],
) -> Result<Seeds, Check> {
    let mut seeds = empty_seeds();
    let mut consistent = Choice::from(1);
    let blocks = keys.as_chunks().0.iter().zip(message.as_chunks::<32>().0.as_chunks().0);
    for (block, ([root, mask], [e0, e1, tx, th])) in blocks.enumerate() {
        let tree = Tree { transcript, block };
        let (low, high) = (bit(delta, 2 * block), bit(delta, 2 * block + 1));
        let roots = Zeroizing::new([select(&ZERO, root, low), select(root, &ZERO, low)]);
        let mut leaves = tree.leaves(&roots);

        let known = Zeroizing::new(read(&leaves, position(!low, !high)));
        let third = Zeroizing::new(xor([&select(e1, e0, high), mask, &known]));
        write(&mut leaves, position(low, !high), &third);

        let hole = position(low, high);
        let mut tags = tree.seeds_and_tags(&leaves, &mut seeds[block]);
        write(&mut seeds[block], hole, &ZERO);
        write(&mut tags, hole, &ZERO);
        let missing = xor(tags.iter().chain([tx]));
        write(&mut tags, hole, &missing);
        consistent &= tree.commitment(&tags).ct_eq(th);
    }
    if consistent.into() { Ok(seeds) } else { Err(Check::SeedTree) }
}

struct Tree<'a> {
    transcript: &'a Digest,
    block: usize,
}

impl Tree<'_> {
    fn hash(&self, tag: &str) -> Transcript {
        let mut hash = Transcript::new(tag);
        hash.field(self.transcript).number(self.block);
        hash
    }

    /// Step 1.
    fn leaves(&self, roots: &[Key; 2]) -> Zeroizing<[Key; 4]> {
        let mut leaves = Zeroizing::new([ZERO; 4]);
        for (p, root) in roots.iter().enumerate() {
            [leaves[p], leaves[p + 2]] = halves(self.hash("tree").number(1).number(p).field(root));
        }
        leaves
    }

    /// Step 3: fills `seeds` and returns the tags.
    fn seeds_and_tags(&self, leaves: &[Key; 4], seeds: &mut [Key; 4]) -> Zeroizing<[Key; 4]> {
        let mut tags = Zeroizing::new([ZERO; 4]);
        for (y, leaf) in leaves.iter().enumerate() {
            [seeds[y], tags[y]] = halves(self.hash("leaf").number(y).field(leaf));
        }
        tags
    }

    /// `th` of step 4.
    fn commitment(&self, tags: &[Key; 4]) -> Digest {
        self.hash("leaf-check").field(tags.as_flattened()).digest()
    }
}

pub fn empty_seeds() -> Seeds {
    Zeroizing::new(vec![[ZERO; 4]; BLOCKS].into())
}

fn halves(hash: &Transcript) -> [Key; 2] {
    let output = Zeroizing::new(hash.output::<64>());
    let (halves, _) = output.as_chunks();
    [halves[0], halves[1]]
}

/// A secret leaf number `low + 2*high`, as one mask per leaf.
fn position(low: Choice, high: Choice) -> [Choice; 4] {
    [!low & !high, low & !high, !low & high, low & high]
}

fn read(nodes: &[Key; 4], position: [Choice; 4]) -> Key {
    nodes.iter().zip(position).fold(ZERO, |found, (node, here)| select(&found, node, here))
}

fn write(nodes: &mut [Key; 4], position: [Choice; 4], value: &Key) {
    for (node, here) in nodes.iter_mut().zip(position) {
        *node = select(node, value, here);
    }
}

fn select(if_clear: &Key, if_set: &Key, choice: Choice) -> Key {
    std::array::from_fn(|n| u8::conditional_select(&if_clear[n], &if_set[n], choice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BASE_OTS;
    use crate::bits::random_bytes;

    #[test]
    fn alice_gets_every_seed_but_the_one_at_delta() {
        let rng = &mut quorate_testing::rng(1);
        let keys: Vec<[Key; 2]> =
            (0..BASE_OTS).map(|_| [*random_bytes(rng), *random_bytes(rng)]).collect();
        let delta = u128::from_le_bytes([0b11_10_01_00; 16]);
        let chosen: Vec<Key> = (0..BASE_OTS).map(|m| keys[m][(!delta >> m) as usize & 1]).collect();

        let (mut expected, message) = grow(&[1; 32], &keys);
        for (block, seeds) in expected.iter_mut().enumerate() {
            seeds[block % 4] = ZERO;
        }
        assert_eq!(recover(&[1; 32], delta, &chosen, &message.try_into().unwrap()), Ok(expected));
    }
}
