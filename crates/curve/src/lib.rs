//! BLS12-381 arithmetic tuned for WebAssembly.

mod affine;
mod encoding;
mod fp;
mod hash;
#[cfg(any(target_arch = "wasm32", test))]
mod kernel;
mod mask;
mod pairing;
mod probe;
mod projective;
mod scalar;
mod subgroup;
mod sum;

pub use affine::normalize;
pub use blstrs::{G1Affine, G1Projective, G2Affine, G2Projective, Scalar};
pub use encoding::{G1_BYTES, G2_BYTES, SCALAR_BYTES, decode_g1, decode_g2, decode_scalar};
pub use ff::Field;
pub use group::{Curve, CurveAffine, Group};
pub use hash::map_to_g1;
pub use pairing::{PreparedG2, pairing_product_is_one};
pub use probe::{probe_field, probe_limbs};
pub use scalar::{challenge_scalar, random_nonzero_scalar, random_scalar, scalar_from_wide_be};
pub use sum::{Base, FixedBase, g2_times, generator_g2_times, sum_public, sum_secret};
