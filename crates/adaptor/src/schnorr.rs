//! Adaptor signatures that complete into the Schnorr signatures of BIP 340, in the 65-byte format
//! proposed for libsecp256k1-zkp.
//!
//! A pre-signature is R = kG + Y and s' = ±k + ex, and its signature is R's x-coordinate and
//! s = s' ± y. BIP 340 knows only points with even y-coordinates, so the signs are those that make
//! ±R even, and x is whichever of the secret key and its negation has an even public key.

use ff::PrimeField;
use k256::{ProjectivePoint as Point, Scalar, Secp256k1 as K};
use rand_core::CryptoRng;
use sha2::{Digest, Sha256};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use crate::Error;
use crate::arithmetic::{
    Base, POINT_LENGTH, SCALAR_LENGTH, decode_point, decode_scalar, digest_scalar, encode_point,
    encode_scalar, mul_secret, sum_public,
};

/// The length of a pre-signature: R, compressed, and s'.
pub const PRE_SIGNATURE_LENGTH: usize = POINT_LENGTH + SCALAR_LENGTH;

/// Signs `digest` so that only the logarithm of `point` can complete the signature.
pub fn pre_sign(
    secret_key: &[u8],
    digest: &[u8],
    point: &[u8],
    rng: &mut impl CryptoRng,
) -> Result<Vec<u8>, Error> {
    let mut key = Zeroizing::new(decode_scalar::<K>(secret_key).ok_or(Error::InvalidSecretKey)?);
    let digest = read_digest(digest)?;
    let y = read_point(point)?;
    let [key_tag, public_key @ ..] = encode_point::<K>(&times_generator(&key));
    negate_if_odd(&mut key, key_tag);

    // A second attempt is needed with probability near 2^-255.
    loop {
        let mut nonce = draw_nonce(&key, [point, &public_key, digest], rng);
        let encoded @ [tag, r @ ..] = encode_point::<K>(&(times_generator(&nonce) + y));
        if bool::from(nonce.is_zero()) || tag == 0 {
            continue;
        }
        negate_if_odd(&mut nonce, tag);
        let s = *nonce + challenge(&r, &public_key, digest) * *key;
        return Ok([&encoded[..], &encode_scalar::<K>(&s)].concat());
    }
}

/// Whether the logarithm of `point` turns `pre_signature` into a signature on `digest`.
///
/// Any wrong pre-signature gives `false`. Only an unreadable key, digest or point is an error.
pub fn pre_verify(
    public_key: &[u8],
    digest: &[u8],
    point: &[u8],
    pre_signature: &[u8],
) -> Result<bool, Error> {
    let claim = Claim::read(public_key, digest)?;
    let y = read_point(point)?;
    Ok(PreSignature::read(pre_signature).is_ok_and(|pre| pre.point(&claim) == Some(y)))
}

/// Completes a pre-signature, provided that the result is a signature on `digest` by `public_key`.
pub fn adapt(
    public_key: &[u8],
    digest: &[u8],
    pre_signature: &[u8],
    witness: &[u8],
) -> Result<Vec<u8>, Error> {
    let claim = Claim::read(public_key, digest)?;
    let pre = PreSignature::read(pre_signature)?;
    let mut witness = Zeroizing::new(decode_scalar::<K>(witness).ok_or(Error::InvalidWitness)?);
    // This is BIP 340's equation, arranged so that s, which gives the witness away until it is
    // published, stays out of variable-time code.
    if !pre.point(&claim).is_some_and(|y| is_logarithm(&witness, &y)) {
        return Err(Error::NotCompleted);
    }
    negate_if_odd(&mut witness, pre.tag);
    Ok([&pre.r[..], &encode_scalar::<K>(&(pre.s + *witness))].concat())
}

/// The logarithm of `point`, from a pre-signature and the signature made of it.
pub fn extract(
    pre_signature: &[u8],
    signature: &[u8],
    point: &[u8],
) -> Result<Zeroizing<[u8; SCALAR_LENGTH]>, Error> {
    let pre = PreSignature::read(pre_signature)?;
    let y = read_point(point)?;
    let (r, s) = split_scalar(signature).ok_or(Error::InvalidSchnorrSignature)?;
    let mut witness = Zeroizing::new(s - pre.s);
    negate_if_odd(&mut witness, pre.tag);
    if *r != pre.r || !is_logarithm(&witness, &y) {
        return Err(Error::UnrelatedSignature);
    }
    Ok(Zeroizing::new(encode_scalar::<K>(&witness)))
}

/// Who is said to have signed what.
struct Claim<'a> {
    key: Point,
    encoded_key: &'a [u8],
    digest: &'a [u8],
}

impl<'a> Claim<'a> {
    fn read(encoded_key: &'a [u8], digest: &'a [u8]) -> Result<Self, Error> {
        let key = decode_point::<K>(&[&[2], encoded_key].concat()).ok_or(Error::InvalidXOnlyKey)?;
        Ok(Self { key, encoded_key, digest: read_digest(digest)? })
    }
}

struct PreSignature {
    nonce: Point,
    /// The first byte of R, which holds its parity.
    tag: u8,
    r: [u8; 32],
    s: Scalar,
}

impl PreSignature {
    fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (encoded, s) = split_scalar::<POINT_LENGTH>(bytes).ok_or(Error::InvalidPreSignature)?;
        let nonce = decode_point::<K>(encoded).ok_or(Error::InvalidPreSignature)?;
        let [tag, r @ ..] = *encoded;
        Ok(Self { nonce, tag, r, s })
    }

    /// The one Y whose logarithm completes this pre-signature, unless its k is zero.
    fn point(&self, claim: &Claim) -> Option<Point> {
        let e = challenge(&self.r, claim.encoded_key, claim.digest);
        let share =
            sum_public::<K>(&[(Base::generator(), self.s), (Base::Variable(claim.key), -e)]);
        let share = if self.tag & 1 == 0 { -share } else { share };
        (share != Point::IDENTITY).then(|| self.nonce + share)
    }
}

/// The proposal's nonce: a hash of the key, masked by fresh randomness, and of the public inputs.
/// It stays safe if the randomness repeats.
fn draw_nonce(
    key: &Scalar,
    [point, public_key, digest]: [&[u8]; 3],
    rng: &mut impl CryptoRng,
) -> Zeroizing<Scalar> {
    let mut fresh = Zeroizing::new([0; 32]);
    rng.fill_bytes(&mut *fresh);
    let mut masked = tagged_hash("SchnorrAdaptor/aux", &[&*fresh]);
    let key = Zeroizing::new(encode_scalar::<K>(key));
    masked.iter_mut().zip(key.iter()).for_each(|(mask, byte)| *mask ^= byte);
    let hash = tagged_hash("SchnorrAdaptor/nonce", &[&*masked, point, public_key, digest]);
    Zeroizing::new(digest_scalar::<K>(&hash))
}

/// BIP 340's e.
fn challenge(r: &[u8], public_key: &[u8], digest: &[u8]) -> Scalar {
    digest_scalar::<K>(&tagged_hash("BIP0340/challenge", &[r, public_key, digest]))
}

#[inline(never)]
fn tagged_hash(tag: &str, parts: &[&[u8]]) -> Zeroizing<[u8; 32]> {
    let tag = Sha256::digest(tag);
    let mut hash = Sha256::new();
    for part in [&tag[..], &tag].iter().chain(parts) {
        hash.update(part);
    }
    Zeroizing::new(hash.finalize().into())
}

fn times_generator(secret: &Scalar) -> Point {
    mul_secret::<K>(Base::generator(), secret)
}

#[inline(never)]
fn is_logarithm(secret: &Scalar, point: &Point) -> bool {
    times_generator(secret).ct_eq(point).into()
}

/// Negates a secret if `tag` starts a compressed point with an odd y-coordinate.
#[inline(never)]
fn negate_if_odd(secret: &mut Scalar, tag: u8) {
    let negated = Zeroizing::new(-*secret);
    secret.conditional_assign(&negated, Choice::from(tag & 1));
}

/// Reads exactly N bytes and a scalar, which BIP 340 allows to be zero.
fn split_scalar<const N: usize>(bytes: &[u8]) -> Option<(&[u8; N], Scalar)> {
    let (head, scalar) = bytes.split_first_chunk()?;
    Some((head, Scalar::from_repr(scalar.try_into().ok()?).into_option()?))
}

fn read_digest(bytes: &[u8]) -> Result<&[u8], Error> {
    (bytes.len() == 32).then_some(bytes).ok_or(Error::InvalidDigest)
}

fn read_point(bytes: &[u8]) -> Result<Point, Error> {
    decode_point::<K>(bytes).ok_or(Error::InvalidPoint)
}
