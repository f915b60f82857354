//! Compares every operation with the plain operators of the curve crates.

use proptest::prelude::*;
use quorate_wire::Transcript;

use super::*;

/// Scalars at the ends of the range, and those whose digits are all extreme or all carry.
fn edges<C: Curve>() -> Vec<Scalar<C>> {
    let small = [0, 1, 2, 31, 32, 33, 63, 64].map(Scalar::<C>::from);
    let repeated = [31, 32, 33, 63].map(|digit| {
        let radix = Scalar::<C>::from(64);
        (0..42).fold(Scalar::<C>::ZERO, |sum, _| sum * radix + Scalar::<C>::from(digit))
    });
    small.into_iter().chain(repeated).flat_map(|scalar| [scalar, -scalar]).collect()
}

fn check_products<C: Curve>(point: Point<C>, scalars: &[Scalar<C>]) {
    let (table, generator) = (Table::<C>::new(&point), Point::<C>::generator());
    for (&a, &b) in scalars.iter().zip(scalars.iter().rev()) {
        assert_eq!(mul_secret::<C>(Base::generator(), &a), generator * a);
        for base in [Base::Fixed(&table), Base::Variable(point)] {
            assert_eq!(mul_secret(base, &a), point * a);
            assert_eq!(sum_public(&[(base, a), (base, -a)]), Point::<C>::identity());
            for other in [Base::generator(), Base::Variable(generator)] {
                assert_eq!(sum_public(&[(base, a), (other, b)]), point * a + generator * b);
            }
        }
    }
}

fn check_conversions<C: Curve>(scalar: Scalar<C>) {
    let point = Point::<C>::generator() * scalar;
    let is_nonzero = scalar != Scalar::<C>::ZERO;
    let encoded = encode_point::<C>(&point);
    assert_eq!(encoded, point.to_bytes().as_ref());
    assert_eq!(decode_point::<C>(&encoded), is_nonzero.then_some(point));
    assert_eq!(decode_scalar::<C>(&encode_scalar::<C>(&scalar)), is_nonzero.then_some(scalar));

    let points = [point, Point::<C>::identity(), point.double()];
    assert_eq!(to_affine_all::<C>(&points), points.map(Into::into));
    assert_eq!(to_affine_public::<C>(&points), points.map(Into::into));

    let r = digest_scalar::<C>(&encoded[1..].try_into().expect("32 bytes follow the tag"));
    assert_eq!(has_x::<C>(&point, &r), is_nonzero);
    assert!(!has_x::<C>(&point, &(r + Scalar::<C>::ONE)));

    for inverse in [invert_secret::<C>(&scalar), invert_public::<C>(&scalar)] {
        assert_eq!(inverse * scalar, Scalar::<C>::from(u64::from(is_nonzero)));
    }
}

fn check_random<C: Curve>(values: &[[u8; 32]; 5]) {
    let [logarithm, scalars @ ..] = values.map(|bytes| digest_scalar::<C>(&bytes));
    check_products::<C>(Point::<C>::generator() * logarithm, &scalars);
    check_conversions::<C>(logarithm);

    let mut transcript = Transcript::new("test");
    let wide = transcript.field(values[0]).output::<64>();
    let expected = wide.iter().fold(Scalar::<C>::ZERO, |sum, byte| {
        sum * Scalar::<C>::from(256) + Scalar::<C>::from(u64::from(*byte))
    });
    assert_eq!(hash_scalar::<C>(&transcript), expected);
}

fn check_edges<C: Curve>() {
    check_products::<C>(Point::<C>::generator().double(), &edges::<C>());
    check_products::<C>(Point::<C>::identity(), &edges::<C>()[..4]);
    edges::<C>().into_iter().for_each(check_conversions::<C>);
}

fn check_refusals<C: Curve>() {
    let mut order = encode_scalar::<C>(&-Scalar::<C>::ONE);
    order[31] += 1;
    for bytes in [&order[..], &[0xff; 32], &[1; 31], &[1; 33], &[]] {
        assert_eq!(decode_scalar::<C>(bytes), None);
    }
    assert_eq!(digest_scalar::<C>(&order), Scalar::<C>::ZERO);

    let point = encode_point::<C>(&Point::<C>::generator());
    let tagged = |tag: u8, x: &[u8]| [&[tag], x].concat();
    // Neither curve has a point with x = 7.
    let seven = encode_scalar::<C>(&Scalar::<C>::from(7));
    let wrong_tags = [0, 1, 4, 5, 6, 7].map(|tag| tagged(tag, &point[1..]));
    let wrong_xs = [&seven[..], &[0xff; 32], &point[2..], &point, &[]].map(|x| tagged(2, x));
    for bytes in wrong_tags.iter().chain(&wrong_xs) {
        assert_eq!(decode_point::<C>(bytes), None, "{bytes:02x?}");
    }
}

proptest! {
    #![proptest_config(quorate_testing::seeded(12))]

    #[test]
    fn random_values_agree_with_the_plain_operators(values: [[u8; 32]; 5]) {
        check_random::<k256::Secp256k1>(&values);
        check_random::<p256::NistP256>(&values);
    }
}

#[test]
fn extreme_values_agree_with_the_plain_operators() {
    check_edges::<k256::Secp256k1>();
    check_edges::<p256::NistP256>();
}

#[test]
fn decoders_refuse_what_is_not_canonical() {
    check_refusals::<k256::Secp256k1>();
    check_refusals::<p256::NistP256>();
}
