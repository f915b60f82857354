//! The field and curve steps of RFC 9380's `hash_to_curve`.

use blstrs::G1Projective;
use group::Group;

/// The point of G1 for 128 bytes of `expand_message` output.
#[expect(unsafe_code, reason = "blstrs offers hashing to the curve with SHA-256 only")]
pub fn map_to_g1(uniform: &[u8; 128]) -> G1Projective {
    let [u, v] = [&uniform[..64], &uniform[64..]].map(|half| {
        let [mut high, mut low, mut shift] = [blst::blst_fp::default(); 3];
        let pad = |bytes: &[u8]| [&[0; 16][..], bytes].concat();
        // SAFETY: each pointer is to a live value of the type or length that blst expects.
        unsafe {
            blst::blst_fp_from_bendian(&mut high, pad(&half[..32]).as_ptr());
            blst::blst_fp_from_bendian(&mut low, pad(&half[32..]).as_ptr());
            blst::blst_fp_from_uint64(&mut shift, [0, 0, 0, 0, 1, 0].as_ptr());
            blst::blst_fp_mul(&mut high, &high, &shift);
            blst::blst_fp_add(&mut low, &low, &high);
        }
        low
    });
    let mut point = G1Projective::identity();
    // SAFETY: all three are live values of blst's own types.
    unsafe { blst::blst_map_to_g1(point.as_mut(), &u, &v) };
    point
}
