//! Lets benchmarks time the curve's arithmetic. It is here so that wallets do not download it.

use quorate_curve::{
    G1_BYTES, G1Affine, G1Projective, G2_BYTES, G2Affine, G2Projective, PreparedG2, SCALAR_BYTES,
    decode_g1, decode_g2, decode_scalar, g2_times, pairing_product_is_one, sum_public, sum_secret,
};
use quorate_wasm_shared::{Outcome, binding};
use quorate_wire::Reader;

/// Multiplies a point of G1 by each scalar in turn, in constant time unless `vartime`.
#[binding(probeG1)]
pub fn probe_g1(
    point: &[u8; G1_BYTES],
    scalars: Vec<&[u8; SCALAR_BYTES]>,
    vartime: bool,
) -> Outcome<Vec<u8>> {
    let mut point = G1Projective::from(decode_g1(point)?);
    for scalar in scalars {
        let term = [(point.into(), decode_scalar(scalar)?)];
        point = if vartime { sum_public(term) } else { sum_secret(term) };
    }
    Ok(G1Affine::from(point).to_compressed().to_vec())
}

/// Multiplies a point of G2 by each scalar in turn.
#[binding(probeG2)]
pub fn probe_g2(point: &[u8; G2_BYTES], scalars: Vec<&[u8; SCALAR_BYTES]>) -> Outcome<Vec<u8>> {
    let mut point = G2Projective::from(decode_g2(point)?);
    for scalar in scalars {
        point = g2_times(&point, &decode_scalar(scalar)?);
    }
    Ok(G2Affine::from(point).to_compressed().to_vec())
}

/// Repeats a product of pairings, and counts how often it is one. `pair` is a point of G1 and one
/// of G2. Alone it is prepared anew in each round; with a `second` pair, both are prepared once.
#[binding(probePairings)]
pub fn probe_pairings(pair: &[u8], second: &[u8], rounds: u8) -> Outcome<u8> {
    let read = |bytes| {
        Reader::whole(bytes, |r| Outcome::Ok((decode_g1(r.array()?)?, decode_g2(r.array()?)?)))
    };
    let (p, q) = read(pair)?;
    let mut ones = 0;
    if second.is_empty() {
        for _ in 0..rounds {
            ones += u8::from(pairing_product_is_one(&[(&p, &PreparedG2::new(&q))]));
        }
    } else {
        let (r, s) = read(second)?;
        let (q, s) = (PreparedG2::new(&q), PreparedG2::new(&s));
        for _ in 0..rounds {
            ones += u8::from(pairing_product_is_one(&[(&p, &q), (&r, &s)]));
        }
    }
    Ok(ones)
}
