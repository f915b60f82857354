//! Hashing to G1 against blst's own.

use proptest::prelude::*;
use quorate_curve::{G1Projective, map_to_g1};
use quorate_testing::seeded;

#[expect(unsafe_code, reason = "blst's expand_message_xmd has no safe wrapper")]
fn expand(message: &[u8], tag: &[u8]) -> [u8; 128] {
    let mut uniform = [0; 128];
    let (out, text) = (uniform.as_mut_ptr(), message.as_ptr());
    // SAFETY: each pointer comes with the length of its buffer.
    unsafe {
        blst::blst_expand_message_xmd(out, 128, text, message.len(), tag.as_ptr(), tag.len())
    };
    uniform
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn matches_hash_to_curve(message: Vec<u8>) {
        let expected = G1Projective::hash_to_curve(&message, b"tag", &[]);
        prop_assert_eq!(map_to_g1(&expand(&message, b"tag")), expected);
    }
}
