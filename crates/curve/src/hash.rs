//! The field and curve steps of RFC 9380's `hash_to_curve`.

use blst::blst_fp;
use blstrs::G1Projective;
use group::Group;

/// The point of G1 for 128 bytes of `expand_message` output.
#[expect(unsafe_code, reason = "blstrs offers hashing to the curve with SHA-256 only")]
pub fn map_to_g1(uniform: &[u8; 128]) -> G1Projective {
    let [u, v] = [&uniform[..64], &uniform[64..]].map(|half| {
        let mut element = blst_fp::default();
        // SAFETY: the bytes come with their length, and the element is live.
        unsafe { blst::blst_fp_from_be_bytes(&mut element, half.as_ptr(), half.len()) };
        element
    });
    let mut point = G1Projective::identity();
    // SAFETY: all three are live values of blst's own types.
    unsafe { blst::blst_map_to_g1(point.as_mut(), &u, &v) };
    point
}
