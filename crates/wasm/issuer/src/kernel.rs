//! Lets benchmarks time the arithmetic of the very binary that ships.

use quorate_curve::{G2Affine, G2Projective, decode_g2, decode_scalar};
use quorate_wasm_shared::Outcome;
use quorate_wire::Reader;
use wasm_bindgen::prelude::wasm_bindgen;

/// Multiplies a point of G2 by each of a list of scalars in turn.
#[wasm_bindgen(js_name = probeG2)]
pub fn probe_g2(chain: &[u8]) -> Outcome<Vec<u8>> {
    Reader::whole(chain, |reader| {
        let mut point = G2Projective::from(decode_g2(reader.array()?)?);
        for _ in 0..reader.count()? {
            point *= decode_scalar(reader.array()?)?;
        }
        Ok(G2Affine::from(point).to_compressed().to_vec())
    })
}
