//! The decoder of G1 against blst's own test for the subgroup.

use proptest::prelude::*;
use quorate_curve::{G1Affine, G1Projective, Group, decode_g1, random_nonzero_scalar};
use quorate_testing::{rng, seeded};

proptest! {
    #![proptest_config(seeded(256))]

    /// Half of these are on the curve, and next to none in G1.
    #[test]
    fn any_x_gets_the_verdict_of_blst(mut bytes: [u8; 48], odd: bool) {
        bytes[0] = (bytes[0] & 0x0f) | if odd { 0xa0 } else { 0x80 };
        prop_assert_eq!(decode_g1(&bytes).ok(), G1Affine::from_compressed(&bytes).into_option());
    }

    #[test]
    fn points_of_g1_are_accepted(seed: u64) {
        let point = G1Affine::from(G1Projective::generator() * random_nonzero_scalar(&mut rng(seed)));
        prop_assert_eq!(decode_g1(&point.to_compressed()).ok(), Some(point));
    }
}
