//! Lets tests check the curve's arithmetic, and benchmarks time it. It is here so that wallets do
//! not download it.

use std::array::from_fn;

use quorate_curve::{
    Base, FixedBase, G1_BYTES, G1Affine, G1Projective, G2_BYTES, G2Affine, G2Projective,
    PreparedG2, SCALAR_BYTES, decode_g1, decode_g2, decode_scalar, g2_times, normalize,
    pairing_product_is_one, sum_public, sum_secret,
};
use quorate_wasm_shared::{ErrorCode, Failure, Outcome, binding};
use quorate_wire::Reader;

/// Runs an operation on four operands of 13 limbs, each limb in four little-endian bytes; see
/// [`quorate_curve::probe_limbs`].
#[binding(probeLimbs)]
pub fn probe_limbs(operation: &str, operands: &[u8; 208]) -> Outcome<Vec<u8>> {
    let limb = |index: usize| i32::from_le_bytes(operands.as_chunks().0[index]).into();
    let operands = from_fn(|operand| from_fn(|k| limb(13 * operand + k)));
    let advice = "Name an operation on limbs, and run it in WebAssembly.";
    let limbs = quorate_curve::probe_limbs(operation, &operands)
        .ok_or_else(|| Failure::new(ErrorCode::InvalidArgument, advice))?;
    Ok(limbs.iter().flat_map(|&limb| (limb as i32).to_le_bytes()).collect())
}

/// The sum of points of G1 times scalars, in constant time unless `vartime`. It is made four times,
/// so that the points, if they are `fixed`, get their tables on the way.
#[binding(probeSum)]
pub fn probe_sum(
    points: Vec<&[u8; G1_BYTES]>,
    scalars: Vec<&[u8; SCALAR_BYTES]>,
    fixed: bool,
    vartime: bool,
) -> Outcome<Vec<Vec<u8>>> {
    let mut terms = Vec::new();
    for (point, scalar) in points.into_iter().zip(scalars) {
        terms.push((FixedBase::new(decode_g1(point)?), decode_scalar(scalar)?));
    }
    let terms = terms.iter().map(|(base, scalar)| {
        (if fixed { Base::from(base) } else { Base::from(*base.point()) }, *scalar)
    });
    let sum = |_| if vartime { sum_public(terms.clone()) } else { sum_secret(terms.clone()) };
    let sums: [_; 4] = from_fn(sum);
    Ok(normalize(&sums).iter().map(|sum| sum.to_compressed().to_vec()).collect())
}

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
