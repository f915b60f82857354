use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use quorate_bbs::{Context, Scheme, SecretKey, Signature, Suite};
use quorate_curve::{Curve, CurveAffine, G1Affine, G1Projective, Scalar, random_scalar};
use quorate_testing::{TestRng, rng};

pub const HEADER: &[u8] = b"header";

/// A key and a signature on random messages.
pub struct Fixture {
    pub scheme: Scheme,
    pub suite: Suite,
    pub key: SecretKey,
    pub messages: Vec<Scalar>,
    pub signature: Signature,
    pub rng: TestRng,
}

/// What proptest prints of a failing case.
impl std::fmt::Debug for Fixture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.scheme, self.suite, &self.messages).fmt(formatter)
    }
}

impl Fixture {
    pub fn new(scheme: Scheme, suite: Suite, count: usize, seed: u64) -> Self {
        let mut rng = rng(seed);
        let key = SecretKey::generate(suite, &mut rng).unwrap();
        let messages: Vec<_> = (0..count).map(|_| random_scalar(&mut rng)).collect();
        let context = Context::new(scheme, suite, &key.public_key(), HEADER, count).unwrap();
        let signature = context.sign(&key, &messages, &mut rng).unwrap();
        Self { scheme, suite, key, messages, signature, rng }
    }

    /// One fixture of four messages per scheme.
    pub fn each(seed: u64) -> [Self; 2] {
        Scheme::ALL.map(|scheme| Self::new(scheme, Suite::Sha256, 4, seed))
    }

    pub fn context(&self) -> Context {
        let count = self.messages.len();
        Context::new(self.scheme, self.suite, &self.key.public_key(), HEADER, count).unwrap()
    }

    /// Contexts that differ from the true one in only the scheme, suite, key or header.
    pub fn other_contexts(&self) -> [Context; 4] {
        let Self { scheme, suite, .. } = *self;
        let key = self.key.public_key();
        let other_key = SecretKey::generate(suite, &mut rng(u64::MAX)).unwrap().public_key();
        [
            (Scheme::ALL[1 - scheme as usize], suite, &key, HEADER),
            (scheme, Suite::ALL[1 - suite as usize], &key, HEADER),
            (scheme, suite, &other_key, HEADER),
            (scheme, suite, &key, b"another header"),
        ]
        .map(|(scheme, suite, key, header)| {
            Context::new(scheme, suite, key, header, self.messages.len()).unwrap()
        })
    }

    pub fn disclosed(&self, positions: &[usize]) -> Vec<(usize, Scalar)> {
        positions.iter().map(|&position| (position, self.messages[position])).collect()
    }
}

/// Any scheme and suite, up to 7 messages, and some of their positions in any order.
pub fn shapes() -> impl Strategy<Value = (Fixture, Vec<usize>)> {
    let positions = (0..8usize).prop_flat_map(|count| {
        (Just(count), subsequence(Vec::from_iter(0..count), 0..=count).prop_shuffle())
    });
    (select(&Scheme::ALL), select(&Suite::ALL), positions, any::<u64>()).prop_map(
        |(scheme, suite, (count, positions), seed)| {
            (Fixture::new(scheme, suite, count, seed), positions)
        },
    )
}

pub fn identity() -> [u8; 48] {
    G1Affine::identity().to_compressed()
}

/// `point` plus a point whose order divides the cofactor, which no pairing can tell from `point`.
pub fn outside_subgroup(point: &[u8]) -> G1Affine {
    let on_curve = (1..=u8::MAX).find_map(|x| {
        let mut bytes = [0; 48];
        (bytes[0], bytes[47]) = (0x80, x);
        G1Affine::from_compressed_unchecked(&bytes).into_option()
    });
    let on_curve = G1Projective::from(on_curve.unwrap());
    // The library's multiplication assumes the subgroup, so double and add up to the group order.
    let bits =
        Scalar::char().into_iter().rev().flat_map(|byte| (0..8).rev().map(move |i| byte >> i & 1));
    let torsion = bits.fold(G1Projective::from(G1Affine::identity()), |sum, bit| {
        if bit == 1 { sum + sum + on_curve } else { sum + sum }
    });
    let point = G1Affine::from_compressed(point.try_into().unwrap()).unwrap();
    let shifted = (torsion + point).to_affine();
    assert!(bool::from(shifted.is_on_curve() & !shifted.is_torsion_free()));
    shifted
}

/// `bytes` with `part` written over them at `offset`.
pub fn patched(bytes: &[u8], offset: usize, part: &[u8]) -> Vec<u8> {
    [&bytes[..offset], part, &bytes[offset + part.len()..]].concat()
}
