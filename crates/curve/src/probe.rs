//! A window on blst's field routines, so that tests can check the ones linked into a binary.

#![expect(unsafe_code, reason = "blst's field routines have no safe wrapper")]

use blst::{blst_fp, blst_fp2, blst_fr};

#[cfg(target_arch = "wasm32")]
use crate::fp::{Coordinate, Fp};

/// Runs one of blst's public field routines on raw Montgomery residues, or returns `None` for an
/// unknown name. Each operand is two little-endian integers of 48 bytes. `fp` routines use the
/// first of them, and `fr` routines its low 32 bytes.
pub fn probe_field(routine: &str, a: &[u8; 96], b: &[u8; 96]) -> Option<[u8; 96]> {
    let [a, b] = [a, b].map(|bytes| {
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        blst_fp2 { fp: [0, 6].map(|at| blst_fp { l: std::array::from_fn(|i| word(at + i)) }) }
    });
    let mut result = blst_fp2::default();
    let (out2, a2, b2) = (&raw mut result, &raw const a, &raw const b);
    let (out, a, b) = (out2.cast::<blst_fp>(), a2.cast::<blst_fp>(), b2.cast::<blst_fp>());
    let (out_r, a_r, b_r) = (out.cast::<blst_fr>(), a.cast::<blst_fr>(), b.cast::<blst_fr>());
    // SAFETY: all pointers are to live arrays of twelve words, and no routine takes more.
    unsafe {
        match routine {
            "fp-add" => blst::blst_fp_add(out, a, b),
            "fp-sub" => blst::blst_fp_sub(out, a, b),
            "fp-negate" => blst::blst_fp_cneg(out, a, true),
            "fp-keep" => blst::blst_fp_cneg(out, a, false),
            "fp-triple" => blst::blst_fp_mul_by_3(out, a),
            "fp-times-8" => blst::blst_fp_mul_by_8(out, a),
            "fp-mul" => blst::blst_fp_mul(out, a, b),
            "fp-square" => blst::blst_fp_sqr(out, a),
            "fp-invert" => blst::blst_fp_inverse(out, a),
            "fp-root" => _ = blst::blst_fp_sqrt(out, a),
            "fp2-mul" => blst::blst_fp2_mul(out2, a2, b2),
            "fp2-square" => blst::blst_fp2_sqr(out2, a2),
            "fr-add" => blst::blst_fr_add(out_r, a_r, b_r),
            "fr-sub" => blst::blst_fr_sub(out_r, a_r, b_r),
            "fr-mul" => blst::blst_fr_mul(out_r, a_r, b_r),
            "fr-square" => blst::blst_fr_sqr(out_r, a_r),
            "fr-invert" => blst::blst_fr_inverse(out_r, a_r),
            "fr-leave" => blst::blst_fr_from(out_r, a_r),
            _ => return None,
        }
    }
    let mut bytes = [0; 96];
    for (chunk, word) in
        bytes.as_chunks_mut().0.iter_mut().zip(result.fp.iter().flat_map(|fp| fp.l))
    {
        *chunk = word.to_le_bytes();
    }
    Some(bytes)
}

/// Runs an operation of the kernel's own form on four operands of 13 limbs, which have to be within
/// its bounds. Returns `None` for an unknown name, and always on a target that has no kernel.
#[cfg_attr(not(target_arch = "wasm32"), expect(unused_variables))]
pub fn probe_limbs(operation: &str, operands: &[[i64; 13]; 4]) -> Option<[i64; 13]> {
    #[cfg(not(target_arch = "wasm32"))]
    return None;
    #[cfg(target_arch = "wasm32")]
    {
        let [a, b, c, d] = &operands.each_ref().map(Fp::from_limbs);
        let result = match operation {
            "plus" => a.plus(b),
            "minus" => a.minus(b),
            "negated" => a.negated(),
            "times" => a.times(b),
            "square" => a.square(),
            "sum-of-products" => Fp::sum_of_products(a, b, c, d),
            "inverse" => a.inverse(),
            "through-blst" => Fp::from_blst(&a.to_blst()),
            "replace-if-equal" => {
                let mut result = *c;
                result.replace_if(a.equals(b), d);
                result
            }
            _ => return None,
        };
        Some(result.limbs())
    }
}
