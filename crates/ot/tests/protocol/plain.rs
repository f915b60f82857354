//! The steps as the documentation states them: bit by bit, with branches and stock arithmetic.
//! It shares no code with the crate, and draws its randomness in the same order.

use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{RistrettoPoint, Scalar as Exponent};
use quorate_curve::{Field, Scalar, random_scalar};
use quorate_testing::TestRng;
use quorate_wire::Transcript;
use rand_core::Rng;

type Bytes = Vec<u8>;

fn hash(tag: &str, fields: &[&[u8]], length: usize) -> Bytes {
    let mut transcript = Transcript::new(tag);
    for field in fields {
        transcript.field(field);
    }
    transcript.output::<96>()[..length].to_vec()
}

fn stream(key: &[u8], input: &[u8]) -> Bytes {
    let mut output = vec![0; 96];
    blake3::Hasher::new_keyed(&fixed(key)).update(input).finalize_xof().fill(&mut output);
    output
}

fn fixed<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.try_into().expect("the length is right")
}

fn int(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

fn draw(rng: &mut TestRng, length: usize) -> Bytes {
    let mut bytes = vec![0; length];
    rng.fill_bytes(&mut bytes);
    bytes
}

fn bit(bytes: &[u8], position: usize) -> usize {
    usize::from(bytes[position / 8] >> (position % 8) & 1)
}

fn xor(strings: &[&[u8]]) -> Bytes {
    (0..strings[0].len()).map(|n| strings.iter().fold(0, |sum, string| sum ^ string[n])).collect()
}

fn scalar(bytes: &[u8]) -> Scalar {
    let digits = bytes.iter().rev().map(|&byte| Scalar::from(u64::from(byte)));
    digits.fold(Scalar::ZERO, |sum, digit| sum * Scalar::from(256) + digit)
}

fn gadget(j: usize) -> Scalar {
    scalar(&hash("gadget", &[&int(640), &int(j)], 48))
}

pub fn hash_to_group(pair: &[u8], m: usize, b: usize, point: &[u8]) -> RistrettoPoint {
    let uniform = hash("ot-point", &[pair, &int(m), &int(b), point], 64);
    RistrettoPoint::from_uniform_bytes(&fixed(&uniform))
}

fn fold(chi: &[u8], column: &[u8]) -> [u8; 16] {
    let piece = |k: usize| u128::from_le_bytes(fixed(&column[16 * k..][..16]));
    let mut sum = piece(5);
    for k in 0..5 {
        let mut shifted = piece(k);
        for n in 0..128 {
            if bit(chi, 128 * k + n) == 1 {
                sum ^= shifted;
            }
            shifted = if shifted >> 127 == 1 { (shifted << 1) ^ 0x87 } else { shifted << 1 };
        }
    }
    sum.to_le_bytes()
}

/// Both parties' secrets and messages after the setup.
pub struct Setup {
    pub points: Bytes,
    pub answer: Bytes,
    pub id: Bytes,
    pub delta: Bytes,
    seeds: Vec<Vec<Bytes>>,
}

pub fn set_up(pair: &[u8], rng: &mut TestRng) -> Setup {
    let exponent = |rng: &mut TestRng| Exponent::from_bytes_mod_order_wide(&fixed(&draw(rng, 64)));
    let delta = draw(rng, 16);
    let mut s = vec![[[0; 32]; 2]; 128];
    for (m, s) in s.iter_mut().enumerate() {
        let (c, y) = (1 - bit(&delta, m), exponent(rng));
        s[1 - c] = RistrettoPoint::from_uniform_bytes(&fixed(&draw(rng, 64))).compress().0;
        s[c] = (RistrettoPoint::mul_base(&y) - hash_to_group(pair, m, c, &s[1 - c])).compress().0;
    }
    let points = s.concat().concat();

    let z = exponent(rng);
    let z_point = RistrettoPoint::mul_base(&z).compress().0;
    let tr = hash("ot-transcript", &[pair, &z_point, &points], 32);
    let key = |m: usize, b: usize| {
        let point = CompressedRistretto(s[m][b]).decompress().expect("the point is valid");
        let shared = z * (point + hash_to_group(pair, m, b, &s[m][1 - b]));
        hash("ot-key", &[&tr, &int(m), &int(b), &shared.compress().0], 32)
    };

    let (mut trees, mut seeds) = (Vec::new(), Vec::new());
    for i in 0..64 {
        let children = |p| hash("tree", &[&tr, &int(i), &int(1), &int(p), &key(2 * i, p)], 64);
        let (even, odd) = (children(0), children(1));
        let nodes = [&even[..32], &odd[..32], &even[32..], &odd[32..]];
        let leaves = [0, 1, 2, 3].map(|y| hash("leaf", &[&tr, &int(i), &int(y), nodes[y]], 64));
        let tags = leaves.each_ref().map(|leaf| &leaf[32..]);
        trees.extend(xor(&[&key(2 * i + 1, 0), nodes[0], nodes[1]]));
        trees.extend(xor(&[&key(2 * i + 1, 1), nodes[2], nodes[3]]));
        trees.extend(xor(&tags));
        trees.extend(hash("leaf-check", &[&tr, &int(i), &tags.concat()], 32));
        seeds.push(leaves.iter().map(|leaf| leaf[..32].to_vec()).collect());
    }
    let id = hash("setup", &[&tr, &trees], 32);
    Setup { points, answer: [&z_point, &trees[..]].concat(), id, delta, seeds }
}

/// Bob's secrets and message after his first step.
pub struct Start {
    pub message: Bytes,
    nonce: Bytes,
    w: Bytes,
    rows: Vec<Bytes>,
    delta: Scalar,
}

/// A Bob who cheats by flipping his first choice bit in one block only, and who makes the check
/// fit for one guess of that block's two bits of `Delta`.
pub struct Damage {
    pub block: usize,
    pub guess: usize,
}

impl Setup {
    pub fn hole(&self, block: usize) -> usize {
        bit(&self.delta, 2 * block) + 2 * bit(&self.delta, 2 * block + 1)
    }

    pub fn start(&self, sid: &[u8], b: Scalar, damage: Option<Damage>, rng: &mut TestRng) -> Start {
        let (salt, w) = (draw(rng, 32), draw(rng, 96));
        let nonce = hash("ext-nonce", &[&self.id, sid, &salt], 32);
        let (mut u, mut v) = (Vec::new(), Vec::new());
        for seeds in &self.seeds {
            let r: Vec<_> = seeds.iter().map(|seed| stream(seed, &nonce)).collect();
            u.extend(xor(&[&w, &r[0], &r[1], &r[2], &r[3]]));
            v.extend([xor(&[&r[1], &r[3]]), xor(&[&r[2], &r[3]])]);
        }
        if let Some(Damage { block, guess }) = damage {
            u[96 * block] ^= 1;
            v[2 * block][0] ^= guess as u8 & 1;
            v[2 * block + 1][0] ^= guess as u8 >> 1;
        }
        let chi = hash("ext-chi", &[&nonce, &u], 80);
        let folded: Bytes = v.iter().flat_map(|column| fold(&chi, column)).collect();
        let hv = hash("ext-check", &[&nonce, &folded], 32);
        let delta = b - (0..640).filter(|&j| bit(&w, j) == 1).map(gadget).sum::<Scalar>();

        let row = |j| (0..128).map(|m| (bit(&v[m], j) as u128) << m).sum::<u128>().to_le_bytes();
        let message = [&salt[..], &u, &fold(&chi, &w), &hv, &delta.to_bytes_le()].concat();
        Start { message, nonce, w, rows: (0..640).map(|j| row(j).to_vec()).collect(), delta }
    }

    /// Alice's message, `c` and `d`. In `wrong_row` she cheats with `a + 1`, and bets on `w_j = 0`.
    pub fn respond(
        &self,
        start: &Start,
        a: Scalar,
        wrong_row: Option<usize>,
        rng: &mut TestRng,
    ) -> (Bytes, Scalar, Scalar) {
        let (salt, mask) = (draw(rng, 32), random_scalar(rng));
        let pk = hash("pad-key", &[&start.nonce, &start.message, &salt], 32);
        let (mut tau, mut pads) = (Vec::new(), Vec::new());
        let (mut c, mut d) = (a * start.delta, Scalar::ZERO);
        for (j, v) in start.rows.iter().enumerate() {
            let pad = |row: &[u8]| {
                let block = |n: u8| [&int(j), row, &[n], &[0; 43]].concat();
                let part = |n| *blake3::keyed_hash(&fixed(&pk), &block(n)).as_bytes();
                let bytes = [0, 1, 2].map(part).concat();
                [scalar(&bytes[..48]), scalar(&bytes[48..])]
            };
            let w = if start.choice(j) { xor(&[v, &self.delta]) } else { v.clone() };
            let (p, o) = (pad(&w), pad(&xor(&[&w, &self.delta])));
            let input = if wrong_row == Some(j) { a + Scalar::ONE } else { a };
            let row = [p[0] - o[0] + input, p[1] - o[1] + mask];
            tau.extend(row.iter().flat_map(Scalar::to_bytes_le));
            pads.push(p);
            c -= gadget(j) * p[0];
            d += gadget(j) * if start.choice(j) { pad(v)[0] + row[0] } else { pad(v)[0] };
        }
        let theta = scalar(&hash("mul-theta", &[&pk, &tau], 48));
        let checks: Bytes = pads.iter().flat_map(|p| (p[1] + theta * p[0]).to_bytes_le()).collect();
        let mu = hash("mul-check", &[&pk, &checks], 32);
        ([&salt[..], &tau, &(mask + theta * a).to_bytes_le(), &mu].concat(), c, d)
    }
}

impl Start {
    pub fn choice(&self, j: usize) -> bool {
        bit(&self.w, j) == 1
    }
}
