use proptest::prelude::*;
use quorate_bbs::blind::{Holder, RequestProof, SigningBase};
use quorate_bbs::{Error, Scheme};
use quorate_curve::{Field, G1Projective, Group, Scalar, random_scalar};
use quorate_testing::seeded;
use quorate_wire::{Digest, Transcript};

use crate::fixture::{Fixture, identity, outside_subgroup, patched, shapes};

const BINDING: &Digest = &[1; 32];

/// What a committee computes together: `(A', e, s)`.
fn issue(fixture: &mut Fixture, base: &SigningBase) -> (G1Projective, Scalar, Scalar) {
    let x = Scalar::from_bytes_be(&fixture.key.to_bytes()).unwrap();
    let [e, s] = [(); 2].map(|()| random_scalar(&mut fixture.rng));
    (base.times(&(x + e).invert().unwrap(), &s), e, s)
}

/// A blind request: the holder, `B'` and a proof for [`BINDING`].
fn request(fixture: &mut Fixture, positions: &[usize]) -> (Holder, [u8; 48], Vec<u8>) {
    let context = fixture.context();
    let seed = random_scalar(&mut fixture.rng).to_bytes_be();
    let holder = Holder::seeded(&context, &fixture.messages, &seed).unwrap();
    let proof = holder
        .commit(&context, positions, &mut fixture.rng)
        .map(|prover| prover.respond(BINDING).to_bytes())
        .unwrap();
    let commitment = holder.commitment().unwrap().to_compressed();
    (holder, commitment, proof)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_plain_request_gives_a_signature((mut fixture, _) in shapes()) {
        let context = fixture.context();
        let holder = Holder::plain(&context, &fixture.messages).unwrap();
        prop_assert_eq!(holder.commitment(), None);
        let proof = holder.commit(&context, &[], &mut fixture.rng).map(|prover| prover.respond(BINDING).to_bytes());
        prop_assert_eq!(proof, Err(Error::NotBlind));
        let base = SigningBase::plain(&context, &fixture.messages).unwrap();
        let (a, e, s) = issue(&mut fixture, &base);
        let signature = holder.finish(&context, a, e, s).unwrap();
        prop_assert_eq!(context.verify(&signature, &fixture.messages), Ok(()));
    }

    #[test]
    fn signers_shown_different_messages_give_one_signature((mut fixture, shown) in shapes()) {
        let context = fixture.context();
        let (holder, commitment, _) = request(&mut fixture, &[]);
        let rest: Vec<_> = (0..fixture.messages.len()).filter(|at| !shown.contains(at)).collect();
        let [first, second] = [(shown, [1; 32]), (rest, [2; 32])].map(|(positions, binding)| {
            let proof = holder.commit(&context, &positions, &mut fixture.rng).map(|prover| prover.respond(&binding).to_bytes()).unwrap();
            let disclosed = fixture.disclosed(&positions);
            RequestProof::parse(&context, &commitment, &disclosed, &proof).and_then(|proof| proof.verify(&binding)).unwrap()
        });
        let [r, s] = [2, 3].map(Scalar::from);
        prop_assert_eq!(first.times(&r, &s), second.times(&r, &s));
        let (a, e, s) = issue(&mut fixture, &first);
        let signature = holder.finish(&context, a, e, s).unwrap();
        prop_assert_eq!(context.verify(&signature, &fixture.messages), Ok(()));
        // The signers have seen the result only in its blinded form.
        let bytes = signature.to_bytes();
        match fixture.scheme {
            Scheme::Bbs => prop_assert_ne!(&bytes[..48], a.to_compressed()),
            Scheme::BbsPlus => prop_assert_ne!(&bytes[80..], s.to_bytes_be()),
        }
    }
}

#[test]
fn a_request_holds_for_its_own_claim_only() {
    for mut fixture in Fixture::each(1) {
        let (_, commitment, proof) = request(&mut fixture, &[0, 2]);
        let (_, other_commitment, _) = request(&mut fixture, &[0, 2]);
        let (context, disclosed) = (fixture.context(), fixture.disclosed(&[0, 2]));
        let check = |context, commitment, disclosed: &[_], proof: &[u8], binding| {
            RequestProof::parse(context, commitment, disclosed, proof)
                .and_then(|proof| proof.verify(binding))
                .err()
        };
        assert_eq!(check(&context, &commitment, &disclosed, &proof, BINDING), None);

        let refused = Some(Error::InvalidProof);
        assert_eq!(check(&context, &commitment, &disclosed, &proof, &[2; 32]), refused);
        assert_eq!(check(&context, &other_commitment, &disclosed, &proof, BINDING), refused);
        let others = fixture.other_contexts();
        for other in &others {
            assert_eq!(check(other, &commitment, &disclosed, &proof, BINDING), refused);
        }
        let value = disclosed[1].1;
        for second in [(2, value + Scalar::ONE), (3, value)] {
            let claim = [disclosed[0], second];
            assert_eq!(check(&context, &commitment, &claim, &proof, BINDING), refused);
        }
        let changed = (31..proof.len()).step_by(32).map(|at| patched(&proof, at, &[proof[at] ^ 1]));
        for wrong in changed.chain([proof[32..].to_vec(), [&proof[..], &[0]].concat()]) {
            assert_eq!(check(&context, &commitment, &disclosed, &wrong, BINDING), refused);
        }
    }
}

#[test]
fn a_commitment_must_be_in_the_subgroup_and_not_its_identity() {
    for mut fixture in Fixture::each(2) {
        let (_, commitment, proof) = request(&mut fixture, &[]);
        for wrong in [identity(), outside_subgroup(&commitment).to_compressed(), [0; 48]] {
            let base = RequestProof::parse(&fixture.context(), &wrong, &[], &proof)
                .and_then(|proof| proof.verify(BINDING));
            assert_eq!(base.err(), Some(Error::InvalidCommitment));
        }
    }
}

#[test]
fn each_proof_has_fresh_nonces() {
    for mut fixture in Fixture::each(3) {
        let (context, (holder, ..)) = (fixture.context(), request(&mut fixture, &[]));
        let [one, two] = [(); 2].map(|()| holder.commit(&context, &[], &mut fixture.rng).unwrap());
        assert!((0..4).all(|position| one.nonce(position) != two.nonce(position)));
    }
}

#[test]
fn the_holder_refuses_a_wrong_reply() {
    type Reply = (G1Projective, Scalar, Scalar);
    let faults: [fn(Reply) -> Reply; 4] = [
        |(a, e, s)| (a.double(), e, s),
        |(_, e, s)| (G1Projective::identity(), e, s),
        |(a, e, s)| (outside_subgroup(&a.to_compressed()).into(), e, s),
        |(a, e, s)| (a, e + Scalar::ONE, s),
    ];
    for mut fixture in Fixture::each(4) {
        let context = fixture.context();
        for fault in faults {
            let (blind, commitment, proof) = request(&mut fixture, &[]);
            let blind_base = RequestProof::parse(&context, &commitment, &[], &proof)
                .and_then(|proof| proof.verify(BINDING));
            let plain = Holder::plain(&context, &fixture.messages).unwrap();
            let plain_base = SigningBase::plain(&context, &fixture.messages);
            for (holder, base) in [(blind, blind_base), (plain, plain_base)] {
                let (a, e, s) = fault(issue(&mut fixture, &base.unwrap()));
                assert_eq!(holder.finish(&context, a, e, s).err(), Some(Error::InvalidSignature));
            }
        }
    }
}

#[test]
fn the_holder_refuses_a_zero_e_that_would_verify() {
    for fixture in Fixture::each(5) {
        let context = fixture.context();
        let x = Scalar::from_bytes_be(&fixture.key.to_bytes()).unwrap();
        let base = SigningBase::plain(&context, &fixture.messages).unwrap();
        let a = base.times(&x.invert().unwrap(), &Scalar::ONE);
        let holder = Holder::plain(&context, &fixture.messages).unwrap();
        let signature = holder.finish(&context, a, Scalar::ZERO, Scalar::ONE);
        assert_eq!(signature.err(), Some(Error::InvalidSignature));
    }
}

#[test]
fn a_request_stays_with_its_context() {
    for mut fixture in Fixture::each(6) {
        for other in fixture.other_contexts() {
            let (holder, ..) = request(&mut fixture, &[]);
            let proof = holder
                .commit(&other, &[], &mut fixture.rng)
                .map(|prover| prover.respond(BINDING).to_bytes());
            assert_eq!(proof, Err(Error::ContextMismatch));
            let signature = holder.finish(&other, Group::generator(), Scalar::ONE, Scalar::ONE);
            assert_eq!(signature.err(), Some(Error::ContextMismatch));
        }
    }
}

#[test]
fn a_predicate_links_to_the_message_that_gets_signed() {
    let base = G1Projective::generator();
    let binding = |image: G1Projective, first: G1Projective| {
        Transcript::new("test").field(image.to_compressed()).field(first.to_compressed()).digest()
    };
    for mut fixture in Fixture::each(7) {
        let (context, disclosed) = (fixture.context(), fixture.disclosed(&[1]));
        let (holder, commitment, _) = request(&mut fixture, &[]);
        for (claimed, error) in [(2, None), (3, Some(Error::InvalidProof))] {
            let image = base * fixture.messages[claimed];
            let prover = holder.commit(&context, &[1], &mut fixture.rng).unwrap();
            let first = base * prover.nonce(2).unwrap();
            let bytes = prover.respond(&binding(image, first)).to_bytes();

            let proof = RequestProof::parse(&context, &commitment, &disclosed, &bytes).unwrap();
            assert_eq!(proof.response(1), None);
            let implied = base * proof.response(2).unwrap() - image * proof.challenge();
            assert_eq!(proof.verify(&binding(image, implied)).err(), error);
        }
    }
}
