//! SoftSpokenOT's extension (Roy, ePrint 2022/192) for k = 2, in one message from Bob.
//!
//! For each `j < 640`, Bob ends with a random bit `w_j` and a row `V_j`, and Alice with the row
//! `W_j = V_j ^ w_j*Delta`. Hashes of `W_j` and `W_j ^ Delta` are then the two pads of an OT.
//!
//! 1. Bob draws a salt and a string `w` of 640 + 128 bits. With
//!    `nonce = H("ext-nonce", setup id, sid, salt)`, each seed gives `r[i][y] = X(F[i][y], nonce)`.
//!    The salt keeps his streams fresh even if a `sid` repeats.
//! 2. Column `V[2i+l]` is the XOR of the two `r[i][y]` in which bit `l` of `y` is set. He sends
//!    `U[i] = w ^ r[i][0] ^ ... ^ r[i][3]`, where the stream that Alice lacks hides `w`.
//! 3. Alice computes the same sums, `V'` and `R'`, with a false stream in the hole, and sets
//!    `W[m] = V'[m] ^ Delta_m*(R'[i] ^ U[i])` for `m = 2i+l`. If `Delta_m = 0` the false stream is
//!    not in `V'[m]`, and otherwise it cancels. Either way `W[m] = V[m] ^ Delta_m*w`.
//! 4. Bob must show that every `U[i]` holds the same `w`. With `chi = H("ext-chi", nonce, all U)`
//!    as the key of the linear hash [`Fold`], he sends `wf = fold(w)` and
//!    `hv = H("ext-check", nonce, all fold(V[m]))`. The last 128 bits of `w` mask `wf`.
//! 5. Alice recomputes `hv` from `fold(W[m]) ^ Delta_m*wf`.
//! 6. Both transpose the columns and keep the first 640 rows.
//!
//! The check hashes each column, unlike the flawed one of KOS15, which weighted the rows. It is 128
//! bits wide because `chi` comes from a hash that Bob can retry offline.

use quorate_wire::{Digest, Reader, Transcript, Writer};
use rand_core::CryptoRng;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::bits::{
    COLUMN_BYTES, Column, Fold, PIECES, Stream, bit, masked, pieces, random_bytes, transpose,
    xor_columns,
};
use crate::tree::Seeds;
use crate::{Alice, BASE_OTS, BLOCKS, Bob, Check, Malformed};

const CORRECTIONS_BYTES: usize = BLOCKS * COLUMN_BYTES;
/// The length of an encoded [`Message`].
pub const MESSAGE_BYTES: usize = 32 + CORRECTIONS_BYTES + 16 + 32;

/// `salt || U || wf || hv`. Any bytes of the right length are well formed.
pub struct Message {
    salt: [u8; 32],
    corrections: Vec<u8>,
    folded_choices: u128,
    check: Digest,
}

impl Message {
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self {
            salt: *reader.array()?,
            corrections: reader.take(CORRECTIONS_BYTES)?.to_vec(),
            folded_choices: u128::from_le_bytes(*reader.array()?),
            check: *reader.array()?,
        })
    }

    pub fn write<'a>(&self, writer: &'a mut Writer) -> &'a mut Writer {
        writer.array(self.salt).array(&self.corrections);
        writer.array(self.folded_choices.to_le_bytes()).array(self.check)
    }
}

/// One party's side of 640 correlated OTs.
pub struct Correlation {
    pub nonce: Digest,
    /// `V_j` for Bob, and `W_j` for Alice.
    pub rows: Zeroizing<Box<[u128]>>,
}

/// Bob's steps. Also returns `w`.
pub fn receive(
    bob: &Bob,
    sid: &Digest,
    rng: &mut impl CryptoRng,
) -> (Correlation, Zeroizing<Column>, Message) {
    let salt = *random_bytes(rng);
    let choices = Zeroizing::new(pieces(&*random_bytes::<COLUMN_BYTES>(rng)));
    let nonce = nonce(&bob.setup_id, sid, &salt);
    let Sums { columns, totals } = Sums::expand(&bob.seeds, &nonce);

    let mut corrections = Vec::with_capacity(CORRECTIONS_BYTES);
    for piece in totals.iter().flat_map(|total| xor_columns(total, &choices)) {
        corrections.extend(piece.to_le_bytes());
    }
    let mut fold = challenge(&nonce, &corrections);
    let folded_choices = fold.apply(&choices);
    let check = check_hash(&nonce, |m| fold.apply(&columns[m]));

    let message = Message { salt, corrections, folded_choices, check };
    (Correlation { nonce, rows: transpose(&columns) }, choices, message)
}

/// Alice's steps.
pub fn send(alice: &Alice, sid: &Digest, message: &Message) -> Result<Correlation, Check> {
    let nonce = nonce(&alice.setup_id, sid, &message.salt);
    let Sums { mut columns, totals } = Sums::expand(&alice.seeds, &nonce);

    let (corrections, _) = message.corrections.as_chunks::<COLUMN_BYTES>();
    for (m, column) in columns.iter_mut().enumerate() {
        let offset = xor_columns(&totals[m / 2], &pieces(&corrections[m / 2]));
        let delta = bit(*alice.delta, m);
        *column = xor_columns(column, &offset.map(|piece| masked(piece, delta)));
    }

    let mut fold = challenge(&nonce, &message.corrections);
    let check = check_hash(&nonce, |m| {
        fold.apply(&columns[m]) ^ masked(message.folded_choices, bit(*alice.delta, m))
    });
    if !bool::from(check.ct_eq(&message.check)) {
        return Err(Check::Extension);
    }
    Ok(Correlation { nonce, rows: transpose(&columns) })
}

/// The sums of streams that both parties compute.
struct Sums {
    /// `V[m]`.
    columns: Zeroizing<Box<[Column]>>,
    /// The XOR of all four streams of each block.
    totals: Zeroizing<Box<[Column]>>,
}

impl Sums {
    fn expand(seeds: &Seeds, nonce: &Digest) -> Self {
        let zeros = |count| Zeroizing::new(Box::<[Column]>::from(vec![Column::default(); count]));
        let (mut columns, mut totals) = (zeros(BASE_OTS), zeros(BLOCKS));
        // Wiping a hasher costs more than a stream does, so all streams overwrite the same one.
        let mut hasher = Zeroizing::new(blake3::Hasher::new());
        let mut streams = Zeroizing::<[Stream; 4]>::new([[0; _]; 4]);
        for (i, block) in seeds.iter().enumerate() {
            for (stream, seed) in streams.iter_mut().zip(block) {
                *hasher = blake3::Hasher::new_keyed(seed);
                hasher.update(nonce).finalize_xof().fill(stream);
            }
            let r = |y: usize| pieces(&streams[y]);
            columns[2 * i] = xor_columns(&r(1), &r(3));
            columns[2 * i + 1] = xor_columns(&r(2), &r(3));
            totals[i] = xor_columns(&xor_columns(&r(0), &r(2)), &columns[2 * i]);
        }
        Self { columns, totals }
    }
}

fn nonce(setup_id: &Digest, sid: &Digest, salt: &[u8; 32]) -> Digest {
    Transcript::new("ext-nonce").field(setup_id).field(sid).field(salt).digest()
}

fn challenge(nonce: &Digest, corrections: &[u8]) -> Fold {
    let chi =
        Transcript::new("ext-chi").field(nonce).field(corrections).output::<{ 16 * PIECES }>();
    Fold::new(&pieces(&chi))
}

fn check_hash(nonce: &Digest, mut folded_column: impl FnMut(usize) -> u128) -> Digest {
    let folded: Zeroizing<[[u8; 16]; BASE_OTS]> =
        Zeroizing::new(std::array::from_fn(|m| folded_column(m).to_le_bytes()));
    Transcript::new("ext-check").field(nonce).field(folded.as_flattened()).digest()
}
