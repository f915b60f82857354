//! The multiplier's pads, which are most of a signer's hashing.
//!
//! `pad(j, row)` is three keyed BLAKE3 hashes, of `j || row || n` for `n = 0, 1, 2`, each padded with
//! zeros to 64 bytes. Inputs of one whole block can be hashed side by side: four at a time in
//! WebAssembly, and up to sixteen natively.

use std::array;

use blake3::platform::{Platform, words_from_le_bytes_32};
use blake3::{BLOCK_LEN, IncrementCounter, OUT_LEN};
use quorate_wire::Digest;
use zeroize::Zeroizing;

use crate::OTS;
use crate::field::Wide;

/// Two scalars for each OT. Both come from one row, so that Bob cannot use two bits in them.
pub type Pads = Zeroizing<Box<[[Wide; 2]]>>;

const HASHES_PER_ROW: usize = 3;
const ROWS_AT_ONCE: usize = 16;
const HASHES: usize = HASHES_PER_ROW * ROWS_AT_ONCE;
const _: () = assert!(OTS.is_multiple_of(ROWS_AT_ONCE));

/// `pad(j, row(j))` for every OT.
pub fn expand(key: &Digest, row: impl Fn(usize) -> u128) -> Pads {
    let mut pads = Zeroizing::new(Box::<[_]>::from(vec![[Wide::default(); 2]; OTS]));
    let mut blocks = Zeroizing::new([[0; BLOCK_LEN]; HASHES]);
    let mut hashes = Zeroizing::new([0; HASHES * OUT_LEN]);
    for (group, pads) in pads.chunks_exact_mut(ROWS_AT_ONCE).enumerate() {
        for (k, block) in blocks.iter_mut().enumerate() {
            let j = group * ROWS_AT_ONCE + k / HASHES_PER_ROW;
            block[..4].copy_from_slice(&(j as u32).to_le_bytes());
            block[4..20].copy_from_slice(&row(j).to_le_bytes());
            block[20] = (k % HASHES_PER_ROW) as u8;
        }
        keyed_hashes(key, &blocks, &mut hashes);
        for (scalar, bytes) in pads.as_flattened_mut().iter_mut().zip(hashes.as_chunks().0) {
            *scalar = Wide::from(bytes);
        }
    }
    pads
}

/// `blake3::keyed_hash` of each block. That crate promises nothing about `hash_many`, so its
/// version is pinned, and `tests/protocol/plain.rs` computes the same pads with `keyed_hash`.
fn keyed_hashes(
    key: &Digest,
    blocks: &[[u8; BLOCK_LEN]; HASHES],
    out: &mut [u8; HASHES * OUT_LEN],
) {
    // The specification's flags: each input is a root chunk of one block.
    const CHUNK_START: u8 = 1;
    const CHUNK_END_AND_ROOT: u8 = 2 | 8;
    const KEYED_HASH: u8 = 16;
    Platform::detect().hash_many(
        &array::from_fn::<_, HASHES, _>(|k| &blocks[k]),
        &words_from_le_bytes_32(key),
        0,
        IncrementCounter::No,
        KEYED_HASH,
        CHUNK_START,
        CHUNK_END_AND_ROOT,
        out,
    );
}
