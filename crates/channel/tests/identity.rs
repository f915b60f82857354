//! Signatures, and the keys that a roster may hold.

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::{MontgomeryPoint, Scalar};
use quorate_channel::{Identity, LinkKey, PublicIdentity};

/// A valid identity with the key at `offset` replaced.
fn is_accepted_with(offset: usize, key: [u8; 32]) -> bool {
    let mut bytes = Identity::from_seed(&[1; 32]).public().to_bytes();
    bytes[offset..][..32].copy_from_slice(&key);
    PublicIdentity::from_bytes(&bytes).is_ok()
}

#[test]
fn a_signature_fits_one_key_and_one_digest() {
    let (signer, other) = (Identity::from_seed(&[1; 32]), Identity::from_seed(&[2; 32]));
    let public = PublicIdentity::from_bytes(&signer.public().to_bytes()).unwrap();
    let signature = signer.sign(&[7; 32]);
    assert_eq!(public, signer.public());
    assert!(public.verify(&[7; 32], &signature));
    assert!(!public.verify(&[8; 32], &signature));
    assert!(!other.public().verify(&[7; 32], &signature));
}

#[test]
fn a_signature_with_an_unreduced_scalar_is_refused() {
    let signer = Identity::from_seed(&[1; 32]);
    let mut signature = signer.sign(&[7; 32]);
    // Adds the group order, as the order less one and a first carry.
    let mut carry = true;
    for (byte, term) in signature[32..].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        (*byte, carry) = byte.carrying_add(term, carry);
    }
    assert!(!signer.public().verify(&[7; 32], &signature));
}

#[test]
fn keys_of_small_or_mixed_order_are_refused() {
    let base = ED25519_BASEPOINT_POINT;
    let mixed = EIGHT_TORSION[1..].iter().map(|torsion| base + torsion);
    for point in EIGHT_TORSION.into_iter().chain(mixed).chain([base]) {
        assert_eq!(is_accepted_with(0, point.compress().0), point == base);
        assert_eq!(is_accepted_with(32, point.to_montgomery().0), point == base);
    }
}

#[test]
fn a_link_key_on_the_twist_or_in_a_second_encoding_is_refused() {
    let mut twist = [0; 32];
    twist[0] = 2;
    assert!(MontgomeryPoint(twist).to_edwards(0).is_none());
    assert!(!is_accepted_with(32, twist));

    let mut high_bit = ED25519_BASEPOINT_POINT.to_montgomery().0;
    high_bit[31] |= 0x80;
    assert!(!is_accepted_with(32, high_bit));
}

#[test]
fn a_renewed_link_key_leaves_the_signing_key_alone() {
    let (old, link) = (Identity::from_seed(&[1; 32]).public(), LinkKey::from_bytes(&[9; 32]));
    let new = Identity::from_seed(&[1; 32]).with_link_key(&link).public();
    assert_eq!(new.signing_key(), old.signing_key());
    assert_ne!(new.link_key(), old.link_key());
    assert_eq!(old.with_link_key(&link.public()), Ok(new));
    assert!(old.with_link_key(&[0; 32]).is_err());
}

#[test]
fn secrets_are_not_printed() {
    quorate_testing::assert_not_debug!(Identity, LinkKey);
}
