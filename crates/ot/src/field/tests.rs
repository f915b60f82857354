//! The limb arithmetic against blstrs, on random operands and on those with the longest carries.

use proptest::prelude::*;
use quorate_curve::scalar_from_wide_be;

use super::*;

fn reduced(pad: &[u8; 48]) -> Scalar {
    let mut bytes = *pad;
    bytes.reverse();
    scalar_from_wide_be(&bytes)
}

fn scalar() -> impl Strategy<Value = Scalar> {
    let power = |bits: u64| Scalar::from(2).pow_vartime([bits]);
    prop_oneof![
        (0..3u64).prop_map(Scalar::from),
        (1..3u64).prop_map(|small| -Scalar::from(small)),
        (0..255u64).prop_map(move |bits| power(bits) - Scalar::ONE),
        any::<[u8; 48]>().prop_map(|pad| reduced(&pad)),
    ]
}

fn pad() -> impl Strategy<Value = [u8; 48]> {
    let near_multiple_of_q = (0..=16usize, 0..3u8).prop_map(|(shift, excess)| {
        let mut pad = [0; 48];
        pad[shift..shift + 32].copy_from_slice(&(-Scalar::ONE).to_bytes_le());
        pad[shift] += excess;
        pad
    });
    let runs = prop::array::uniform(prop_oneof![Just(0), Just(255)]);
    prop_oneof![Just([0; 48]), Just([255; 48]), near_multiple_of_q, runs, any::<[u8; 48]>()]
}

proptest! {
    #![proptest_config(quorate_testing::seeded(1000))]

    #[test]
    fn sums_and_differences(p in pad(), o in pad(), a in scalar()) {
        prop_assert_eq!(Wide::from(&p).reduce(), reduced(&p).to_bytes_le());
        let tau = Wide::from(&p).minus(&Wide::from(&o)).plus(&Residue::from(&a));
        prop_assert_eq!(tau.reduce(), (reduced(&p) - reduced(&o) + a).to_bytes_le());
    }

    #[test]
    fn products(f in scalar(), value in pad(), term in pad(), a in scalar(), b in scalar()) {
        let [x, y] = [a, b].map(|scalar| Residue::from(&scalar));
        let (left, right) = (Wide::from(&value).plus(&x), Wide::from(&term).plus(&x).plus(&y));
        let expected = f * (reduced(&value) + a) + reduced(&term) + a + b;
        prop_assert_eq!(Factor::new(&f).times_plus(&left, &right), expected.to_bytes_le());
    }

    #[test]
    fn inner_products(terms in prop::collection::vec((scalar(), pad()), 0..20)) {
        let (residues, pairs): (Vec<_>, Vec<_>) =
            terms.iter().map(|(g, pad)| (Residue::from(g), [pad.into(), Wide::default()])).unzip();
        let sum = inner_product(&residues, &pairs);
        prop_assert_eq!(*sum, terms.iter().map(|(g, pad)| g * reduced(pad)).sum());
    }

    #[test]
    fn subset_sums(terms in prop::collection::vec((scalar(), 0..2u8), 0..20)) {
        let residues: Vec<_> = terms.iter().map(|(g, _)| Residue::from(g)).collect();
        let sum = subset_sum(residues.iter().zip(terms.iter().map(|&(_, bit)| bit.into())));
        prop_assert_eq!(*sum, terms.iter().filter(|(_, bit)| *bit == 1).map(|(g, _)| g).sum());
    }

    #[test]
    fn range_check(pad in pad(), position in 0..32usize, change in prop_oneof![Just(0), any::<u8>()]) {
        let mut bytes: Encoded = pad[..32].try_into().unwrap();
        bytes[position] ^= change;
        prop_assert_eq!(is_canonical(&bytes), bool::from(Scalar::from_bytes_le(&bytes).is_some()));
    }
}

#[test]
fn the_modulus_is_the_group_order() {
    assert_eq!(words(&Scalar::char()), Q_WORDS);
    assert_eq!(Q_WORDS[0].wrapping_mul(Q_FACTOR), u64::MAX);
    assert_eq!(split(&Scalar::char()), Q);
}

/// Tests run with overflow checks, so a column that overflowed would also panic.
#[test]
fn columns_hold_the_largest_limbs() {
    let value = |limbs: &[Limb]| *to_scalar(&mut Vec::from_iter(limbs.iter().map(|&l| l.into())));
    let (narrow, wide) = (Residue([MASK; NARROW]), Wide([MASK; WIDE]));

    let sum = inner_product(&[narrow; crate::OTS], &[[wide; 2]; crate::OTS]);
    assert_eq!(*sum, value(&narrow.0) * value(&wide.0) * Scalar::from(crate::OTS as u64));

    let largest = Factor([Residue::from(&-Scalar::ONE); WIDE]);
    let unscale = Scalar::from(1 << BITS).square().invert().unwrap();
    let expected = value(&wide.0) - Scalar::from(((1 << BITS) - 1) * WIDE as u64) * unscale;
    assert_eq!(largest.times_plus(&wide, &wide), expected.to_bytes_le());
}
