//! The adaptor signatures of the Discreet Log Contract specification (`ECDSA-adaptor.md`), on
//! secp256k1 and in the 162-byte format of libsecp256k1-zkp.
//!
//! Each pre-signature proves for itself that R = kY and R' = kG have the same nonce k. Nothing
//! proves that anybody knows the logarithm of Y, and a pre-signature reveals xY for the signing key
//! x, so the caller must know where Y came from.

use k256::{ProjectivePoint as Point, Scalar, Secp256k1 as K};
use quorate_wire::{Transcript, Writer};
use rand_core::CryptoRng;
use sha2::{Digest, Sha256};
use subtle::{ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use crate::arithmetic::{
    Base, POINT_LENGTH, SCALAR_LENGTH, decode_point, decode_scalar, digest_scalar, encode_affine,
    encode_scalar, hash_scalar, invert_public, invert_secret, mul_secret, sum_public,
    to_affine_all, to_affine_public, x_scalar,
};
use crate::{Error, Signature};

/// The length of a pre-signature: R, R', s', and the proof's challenge and response.
pub const PRE_SIGNATURE_LENGTH: usize = 2 * POINT_LENGTH + 3 * SCALAR_LENGTH;

/// Signs `digest` so that only the logarithm of `point` can complete the signature.
pub fn pre_sign(
    secret_key: &[u8],
    digest: &[u8],
    point: &[u8],
    rng: &mut impl CryptoRng,
) -> Result<Vec<u8>, Error> {
    let key = Zeroizing::new(decode_scalar::<K>(secret_key).ok_or(Error::InvalidSecretKey)?);
    let message = read_digest(digest)?;
    let (on_g, on_y) = (Base::generator(), Base::Variable(read_point(point)?));

    let mut fresh = Zeroizing::new([0; 32]);
    rng.fill_bytes(&mut *fresh);
    let mut nonces = Transcript::new("dlc-nonce");
    nonces.field(secret_key).field(digest).field(point).field(&fresh[..]);
    // A second attempt is needed with probability near 2^-254.
    loop {
        let nonce = Zeroizing::new(hash_scalar::<K>(nonces.field("signature")));
        let mask = Zeroizing::new(hash_scalar::<K>(nonces.field("proof")));
        let products = [(on_g, &nonce), (on_y, &nonce), (on_g, &mask), (on_y, &mask)];
        let points = to_affine_all::<K>(&products.map(|(base, by)| mul_secret::<K>(base, by)));
        let [nonce_g, nonce_y, mask_g, mask_y] =
            [0, 1, 2, 3].map(|index| encode_affine::<K>(&points[index]));

        let r = x_scalar::<K>(&points[1]);
        let s = invert_secret::<K>(&nonce) * (message + r * *key);
        let challenge = challenge([&nonce_g, point, &nonce_y, &mask_g, &mask_y]);
        let response = *mask + challenge * *nonce;
        if bool::from(r.is_zero() | s.is_zero() | mask.is_zero()) {
            continue;
        }
        let mut writer = Writer::with_capacity(PRE_SIGNATURE_LENGTH);
        writer.array(nonce_y).array(nonce_g);
        for scalar in [s, challenge, response] {
            writer.array(encode_scalar::<K>(&scalar));
        }
        return Ok(writer.finish());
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
    let key = decode_point::<K>(public_key).ok_or(Error::InvalidPublicKey)?;
    let message = read_digest(digest)?;
    let y = read_point(point)?;
    let Ok(pre) = PreSignature::read(pre_signature) else { return Ok(false) };
    Ok(pre.signs(key, message) && pre.proves_one_nonce(y, point))
}

/// Completes a pre-signature. A witness that it was not made for is refused.
pub fn adapt(pre_signature: &[u8], witness: &[u8]) -> Result<Signature<K>, Error> {
    let pre = PreSignature::read(pre_signature)?;
    let witness = Zeroizing::new(decode_scalar::<K>(witness).ok_or(Error::InvalidWitness)?);
    // R = kY = yR', so the witness can be checked without Y.
    if mul_secret::<K>(Base::Variable(pre.nonce_g), &witness) != pre.nonce_y {
        return Err(Error::WrongWitness);
    }
    Ok(Signature::new(pre.r, pre.s * invert_secret::<K>(&witness)))
}

/// The logarithm of `point`, from a pre-signature and the compact or DER signature made of it.
pub fn extract(
    pre_signature: &[u8],
    signature: &[u8],
    point: &[u8],
) -> Result<Zeroizing<[u8; SCALAR_LENGTH]>, Error> {
    let pre = PreSignature::read(pre_signature)?;
    let y = read_point(point)?;
    let signature = Signature::<K>::parse_with_r(signature, &pre.r)?;
    // Whoever published the signature may have negated s, which negates the quotient.
    let mut witness = Zeroizing::new(pre.s * invert_secret::<K>(&signature.s()));
    let implied = mul_secret::<K>(Base::generator(), &witness);
    let is_negated = implied.ct_eq(&-y);
    if !bool::from(implied.ct_eq(&y) | is_negated) {
        return Err(Error::UnrelatedSignature);
    }
    *witness = Scalar::conditional_select(&witness, &-*witness, is_negated);
    Ok(Zeroizing::new(encode_scalar::<K>(&witness)))
}

struct PreSignature<'a> {
    nonce_y: Point,
    nonce_g: Point,
    encoded_nonces: &'a [[u8; POINT_LENGTH]],
    r: Scalar,
    s: Scalar,
    challenge: Scalar,
    response: Scalar,
}

impl<'a> PreSignature<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::decode(bytes).ok_or(Error::InvalidPreSignature)
    }

    fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (points, scalars) = bytes.split_at_checked(2 * POINT_LENGTH)?;
        let (encoded_nonces @ [nonce_y, nonce_g], _) = points.as_chunks() else { return None };
        let ([s, challenge, response], []) = scalars.as_chunks::<SCALAR_LENGTH>() else {
            return None;
        };
        let [_, x @ ..]: &[u8; POINT_LENGTH] = nonce_y;
        Some(Self {
            nonce_y: decode_point::<K>(nonce_y)?,
            nonce_g: decode_point::<K>(nonce_g)?,
            encoded_nonces,
            r: Some(digest_scalar::<K>(x)).filter(|r| *r != Scalar::ZERO)?,
            s: decode_scalar::<K>(s)?,
            challenge: decode_scalar::<K>(challenge)?,
            response: decode_scalar::<K>(response)?,
        })
    }

    /// ECDSA's equation, with R' for the nonce point and r taken from R.
    fn signs(&self, key: Point, message: Scalar) -> bool {
        let inverse = invert_public::<K>(&self.s);
        let terms =
            [(Base::generator(), message * inverse), (Base::Variable(key), self.r * inverse)];
        sum_public::<K>(&terms) == self.nonce_g
    }

    /// The specification's `DLEQ_verify`.
    fn proves_one_nonce(&self, y: Point, encoded_y: &[u8]) -> bool {
        let masks = [(Base::generator(), self.nonce_g), (Base::Variable(y), self.nonce_y)].map(
            |(base, product)| {
                sum_public::<K>(&[
                    (base, self.response),
                    (Base::Variable(product), -self.challenge),
                ])
            },
        );
        // The specification gives the identity no encoding.
        if masks.contains(&Point::IDENTITY) {
            return false;
        }
        let masks = to_affine_public::<K>(&masks);
        let [mask_g, mask_y] = [0, 1].map(|index| encode_affine::<K>(&masks[index]));
        let [nonce_y, nonce_g] = [0, 1].map(|index| &self.encoded_nonces[index]);
        challenge([nonce_g, encoded_y, nonce_y, &mask_g, &mask_y]) == self.challenge
    }
}

/// The proof's challenge: SHA-256 of five compressed points, tagged as in BIP 340.
fn challenge(points: [&[u8]; 5]) -> Scalar {
    let tag = Sha256::digest("DLEQ");
    let tagged = Sha256::new_with_prefix(tag).chain_update(tag);
    digest_scalar::<K>(&points.iter().fold(tagged, Sha256::chain_update).finalize().into())
}

fn read_digest(bytes: &[u8]) -> Result<Scalar, Error> {
    bytes.try_into().map(digest_scalar::<K>).map_err(|_| Error::InvalidDigest)
}

fn read_point(bytes: &[u8]) -> Result<Point, Error> {
    decode_point::<K>(bytes).ok_or(Error::InvalidPoint)
}
