//! The negacyclic number-theoretic transform, in constant geometry (Pease).
//!
//! Every layer pairs entry i with entry i + n/2 and writes the results side by side. So all ten are
//! the same long loop, which compilers vectorise; the last layers of an in-place transform are not.
//! Only products are reduced. Sums are left to grow, within the bounds given below.

use std::sync::LazyLock;

use crate::N;
use crate::field::{centre, multiply, scale};

const HALF: usize = N / 2;
const LAYERS: usize = N.ilog2() as usize;
/// 1/n, since 1024 * -64 = -2^16 = 1.
const N_INVERSE: i32 = -64;
/// The root of unity of order 2n: 3 generates the group of order 2^16, and this is 3^32.
const PSI: i32 = 61869;

/// The centred factor of each butterfly of each layer.
struct Twiddles {
    forward: [[i32; HALF]; LAYERS],
    inverse: [[i32; HALF]; LAYERS],
}

static TWIDDLES: LazyLock<Twiddles> = LazyLock::new(|| {
    let mut powers = [1; 2 * N];
    for exponent in 1..2 * N {
        powers[exponent] = centre(multiply(powers[exponent - 1], PSI));
    }
    let mut twiddles = Twiddles { forward: [[0; HALF]; LAYERS], inverse: [[0; HALF]; LAYERS] };
    for layer in 0..LAYERS {
        // The layer splits this many factors of X^n + 1, whose entries alternate.
        let factors = 1_usize << layer;
        for i in 0..HALF {
            let exponent = (factors + i % factors).reverse_bits() >> (usize::BITS - N.ilog2());
            twiddles.forward[layer][i] = powers[exponent];
            twiddles.inverse[layer][i] = powers[2 * N - exponent];
        }
    }
    twiddles
});

/// Coefficients to values at the roots of X^n + 1. Each layer adds less than 2^17 to the size of an
/// entry, so sizes up to 2^27 stay below the 2^28 that a product allows.
pub(crate) fn forward(entries: &mut [i32; N], scratch: &mut [i32; N]) {
    for [first, second] in TWIDDLES.forward.as_chunks().0 {
        split(entries, scratch, first);
        split(scratch, entries, second);
    }
}

/// Values back to coefficients. Each layer may double an entry, so sizes must start below 2^17.
pub(crate) fn inverse(entries: &mut [i32; N], scratch: &mut [i32; N]) {
    for [first, second] in TWIDDLES.inverse.as_chunks().0.iter().rev() {
        merge(entries, scratch, second);
        merge(scratch, entries, first);
    }
    for entry in entries {
        *entry = scale(*entry, N_INVERSE);
    }
}

/// One layer of Cooley-Tukey butterflies. Inlining it would lose the fact that nothing overlaps.
#[inline(never)]
fn split(from: &mut [i32; N], to: &mut [i32; N], twiddles: &[i32; HALF]) {
    // In one loop with the interleaving stores, the products would fill only half of each vector.
    for i in 0..HALF {
        from[i + HALF] = scale(from[i + HALF], twiddles[i]);
    }
    for i in 0..HALF {
        to[2 * i] = from[i] + from[i + HALF];
        to[2 * i + 1] = from[i] - from[i + HALF];
    }
}

/// One layer of Gentleman-Sande butterflies, which undoes [`split`] but for a factor of 2.
#[inline(never)]
fn merge(from: &[i32; N], to: &mut [i32; N], twiddles: &[i32; HALF]) {
    for i in 0..HALF {
        let (sum, difference) = (from[2 * i], from[2 * i + 1]);
        to[i] = sum + difference;
        to[i + HALF] = scale(sum - difference, twiddles[i]);
    }
}
