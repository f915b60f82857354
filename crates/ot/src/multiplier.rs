//! The multiplier: the random VOLE of Doerner, Kondi, Lee and shelat, "Threshold ECDSA in Three
//! Rounds" (DKLs23, Protocol 5.2), for one scalar, with a correction that fixes Bob's input.
//!
//! `g_j = H("gadget", 640, j)` are constant scalars, which no party can influence.
//!
//! 1. Bob runs the extension, which draws his bits `w_j`, and adds `delta = b - sum g_j*w_j`.
//! 2. Alice checks the extension and draws a salt, so that her pads are fresh even if Bob repeats
//!    himself. With `pk = H("pad-key", nonce, Bob's message, salt)`, a row gives two scalars,
//!    `pad(j, row)`, by a hash keyed with `pk`. She has `(p_j, p'_j) = pad(j, W_j)` and
//!    `(o_j, o'_j) = pad(j, W_j ^ Delta)`. Bob has the first pair if `w_j = 0`, and else the second.
//! 3. She draws a mask `a'` and sends `tau_j = p_j - o_j + a` and `tau'_j = p'_j - o'_j + a'`.
//! 4. With `theta = H("mul-theta", pk, all tau)` she sends `eta = a' + theta*a` and
//!    `mu = H("mul-check", pk, all p'_j + theta*p_j)`. Her share is `c = a*delta - sum g_j*p_j`.
//! 5. Bob adds `w_j*(tau_j, tau'_j)` to his pads, which gives `z_j = p_j + w_j*a` and
//!    `z'_j = p'_j + w_j*a'`. He recomputes `mu` from `z'_j + theta*z_j - w_j*eta`.
//! 6. His share is `d = sum g_j*z_j`, so `c + d = a*delta + a*(b - delta) = a*b`.
//!
//! # Departures from DKLs23
//!
//! - **640 OTs, not 416.** If Alice puts another input in row `j`, she passes step 5 only by
//!   guessing `w_j`. The surplus over 255 bits must hide `b` although she picks the rows to test
//!   after seeing `g` (Asharov, ePrint 2026/976) and, here, `delta`. A fourth-moment bound on the
//!   number of strings `w` that fit her view gives about 100 bits at 640, and 69 at 512. That bound
//!   is ours and has not been reviewed.
//! - `theta` depends on the OT messages, through `pk`, and not on `tau` alone.
//! - There is one mask column, `a'`, instead of two.
//! - Alice gets `c` after she has chosen `a`, and can bias it through her salt. The ideal
//!   functionality hands her a uniform share beforehand.

use std::sync::LazyLock;

use quorate_curve::{Scalar, challenge_scalar, random_scalar};
use quorate_wire::{Digest, Transcript};
use rand_core::CryptoRng;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::bits::{Column, bit, random_bytes};
use crate::field::{Encoded, Factor, Residue, Wide, inner_product, subset_sum};
use crate::{Alice, Bob, Check, Extension, OTS, Response, extension, pads};

static GADGET: LazyLock<Vec<Residue>> = LazyLock::new(|| {
    let entry = |j| challenge_scalar(Transcript::new("gadget").number(OTS).number(j));
    (0..OTS).map(|j| Residue::from(&entry(j))).collect()
});

/// Bob while he waits for Alice's response. It accepts one response only.
pub struct Multiplication {
    pad_key_prefix: Transcript,
    choices: Zeroizing<Column>,
    rows: Zeroizing<Box<[u128]>>,
}

impl Bob {
    /// Step 1: starts a multiplication by `b`, and returns the message for [`Alice::respond`].
    pub fn start(
        &self,
        sid: &Digest,
        b: &Scalar,
        rng: &mut impl CryptoRng,
    ) -> (Multiplication, Vec<u8>) {
        let (correlation, choices, transfers) = extension::receive(self, sid, rng);
        let terms = GADGET.iter().enumerate().map(|(j, g)| (g, choice(&choices, j)));
        let message = Extension { transfers, delta: b - *subset_sum(terms) }.encode();
        let pad_key_prefix = pad_key_prefix(&correlation.nonce, &message);
        (Multiplication { pad_key_prefix, choices, rows: correlation.rows }, message)
    }
}

impl Alice {
    /// Steps 2 to 4: returns her share `c` of `a*b`, and the message for
    /// [`Multiplication::finish`]. After an error this `Alice` must never be used again.
    pub fn respond(
        &self,
        sid: &Digest,
        message: &Extension,
        a: &Scalar,
        rng: &mut impl CryptoRng,
    ) -> Result<(Zeroizing<Scalar>, Vec<u8>), Check> {
        let correlation = extension::send(self, sid, &message.transfers)?;
        let salt = *random_bytes(rng);
        let mask = Zeroizing::new(random_scalar(rng));
        let key = PadKey::new(pad_key_prefix(&correlation.nonce, &message.encode()), &salt);

        let inputs = Zeroizing::new([Residue::from(a), Residue::from(&*mask)]);
        let pads = pads::expand(&key.0, |j| correlation.rows[j]);
        let others = pads::expand(&key.0, |j| correlation.rows[j] ^ *self.delta);
        let mut tau = Vec::with_capacity(OTS);
        for (p, o) in pads.iter().zip(others.iter()) {
            tau.push([0, 1].map(|n| p[n].minus(&o[n]).plus(&inputs[n]).reduce()));
        }

        let theta = key.theta(&tau);
        let eta = *mask + theta * a;
        let response = Response { salt, tau, eta, mu: key.mu(&theta, &pads) };
        Ok((Zeroizing::new(a * message.delta - *inner_product(&GADGET, &pads)), response.encode()))
    }
}

impl Multiplication {
    /// Steps 5 and 6: checks the response and returns Bob's share `d` of `a*b`.
    pub fn finish(self, response: &Response) -> Result<Zeroizing<Scalar>, Check> {
        let key = PadKey::new(self.pad_key_prefix, &response.salt);
        let minus_eta = Residue::from(&-response.eta);

        // Each pad becomes `z_j` and `z'_j - w_j*eta`.
        let mut shares = pads::expand(&key.0, |j| self.rows[j]);
        for (j, (share, tau)) in shares.iter_mut().zip(&response.tau).enumerate() {
            let w = choice(&self.choices, j);
            let [z, z_mask] = [0, 1].map(|n| share[n].plus(&Residue::from(&tau[n]).masked(w)));
            *share = [z, z_mask.plus(&minus_eta.masked(w))];
        }

        let mu = key.mu(&key.theta(&response.tau), &shares);
        if !bool::from(mu.ct_eq(&response.mu)) {
            return Err(Check::Multiplication);
        }
        Ok(inner_product(&GADGET, &shares))
    }
}

/// `pk`, which keys the pads and two more hashes.
struct PadKey(Digest);

impl PadKey {
    fn new(mut prefix: Transcript, salt: &[u8; 32]) -> Self {
        Self(prefix.field(salt).digest())
    }

    fn theta(&self, tau: &[[Encoded; 2]]) -> Scalar {
        let tau = tau.as_flattened().as_flattened();
        challenge_scalar(Transcript::new("mul-theta").field(self.0).field(tau))
    }

    fn mu(&self, theta: &Scalar, pads: &[[Wide; 2]]) -> Digest {
        let theta = Factor::new(theta);
        let values = pads.iter().map(|[value, mask]| theta.times_plus(value, mask));
        let values = Zeroizing::new(values.collect::<Box<[Encoded]>>());
        Transcript::new("mul-check").field(self.0).field(values.as_flattened()).digest()
    }
}

fn pad_key_prefix(nonce: &Digest, bob_message: &[u8]) -> Transcript {
    let mut prefix = Transcript::new("pad-key");
    prefix.field(nonce).field(bob_message);
    prefix
}

fn choice(choices: &Column, j: usize) -> subtle::Choice {
    bit(choices[j / 128], j % 128)
}
