//! The fixtures of the CFRG draft. Generators and `hash_to_scalar` are checked inside the crate.

use std::convert::Infallible;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use hash2curve::{ExpandMsg, ExpandMsgXmd, ExpandMsgXof, Expander};
use quorate_bbs::blind::SigningBase;
use quorate_bbs::{Context, Error, Proof, Prover, PublicKey, Scheme, SecretKey, Signature, Suite};
use quorate_curve::{Field, Scalar, random_scalar};
use quorate_testing::{hex_field, json, rng, vectors};
use rand_core::{TryCryptoRng, TryRng, utils};
use serde_json::Value;
use sha2::digest::consts::U16;

fn suites() -> impl Iterator<Item = (Suite, PathBuf)> {
    vectors("bbs-core").into_iter().flat_map(|folder| {
        Suite::ALL
            .into_iter()
            .zip(["sha-256", "shake-256"].map(|name| folder.join(format!("bls12-381-{name}"))))
    })
}

fn cases(folder: &Path, kind: &str, count: usize) -> Vec<Value> {
    let files = folder.join(kind).read_dir().unwrap();
    let cases: Vec<_> = files.map(|file| json(file.unwrap().path())).collect();
    assert_eq!(cases.len(), count);
    cases
}

fn context(suite: Suite, key: &Value, case: &Value, count: usize) -> Result<Context, Error> {
    let key = PublicKey::from_bytes(&hex_field(key))?;
    Context::new(Scheme::Bbs, suite, &key, &hex_field(&case["header"]), count)
}

/// The context for all of a case's messages, and their scalars.
fn signed(suite: Suite, key: &Value, case: &Value) -> (Context, Vec<Scalar>) {
    let messages = case["messages"].as_array().unwrap();
    let context = context(suite, key, case, messages.len()).unwrap();
    let scalars = messages.iter().map(|text| context.message_scalar(&hex_field(text))).collect();
    (context, scalars)
}

/// The draft's "Mocked Random Scalars", as the bytes from which they are reduced.
struct Mocked(std::vec::IntoIter<u8>);

impl Mocked {
    fn new(suite: Suite, folder: &Path, count: usize) -> Self {
        let case = json(folder.join("mockedRng.json"));
        let [seed, tag] = ["seed", "dst"].map(|name| hex_field(&case[name]));
        match suite {
            Suite::Sha256 => Self::expand::<ExpandMsgXmd<sha2::Sha256>>(&seed, &tag, count),
            Suite::Shake256 => Self::expand::<ExpandMsgXof<shake::Shake256>>(&seed, &tag, count),
        }
    }

    fn expand<X: ExpandMsg<U16>>(seed: &[u8], tag: &[u8], count: usize) -> Self {
        let mut bytes = vec![0; 48 * count];
        let length = NonZero::new(bytes.len() as u16).unwrap();
        X::expand_message(&[seed], &[tag], length).unwrap().fill_bytes(&mut bytes).unwrap();
        Self(bytes.into_iter())
    }
}

impl TryRng for Mocked {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.0.next().unwrap());
        Ok(())
    }
}

impl TryCryptoRng for Mocked {}

#[test]
fn building_blocks() {
    for (suite, folder) in suites() {
        let case = json(folder.join("keypair.json"));
        let [material, info, tag] =
            ["keyMaterial", "keyInfo", "keyDst"].map(|name| hex_field(&case[name]));
        let key = SecretKey::derive(suite, &material, &info, &tag).unwrap();
        assert_eq!(key.to_bytes()[..], hex_field(&case["keyPair"]["secretKey"]));
        assert_eq!(key.public_key().to_bytes()[..], hex_field(&case["keyPair"]["publicKey"]));

        let context = Context::new(Scheme::Bbs, suite, &key.public_key(), &[], 0).unwrap();
        let case = json(folder.join("MapMessageToScalarAsHash.json"));
        for case in case["cases"].as_array().unwrap() {
            let scalar = context.message_scalar(&hex_field(&case["message"]));
            assert_eq!(scalar.to_bytes_be()[..], hex_field(&case["scalar"]));
        }

        let case = json(folder.join("mockedRng.json"));
        let expected = case["mockedScalars"].as_array().unwrap();
        let mut mocked = Mocked::new(suite, &folder, expected.len());
        for scalar in expected {
            assert_eq!(random_scalar(&mut mocked).to_bytes_be()[..], hex_field(scalar));
        }
    }
}

#[test]
fn signatures() {
    for (suite, folder) in suites() {
        for case in cases(&folder, "signature", 10) {
            let (keys, bytes) = (&case["signerKeyPair"], hex_field(&case["signature"]));
            let (context, messages) = signed(suite, &keys["publicKey"], &case);
            let signature = Signature::from_bytes(Scheme::Bbs, &bytes).unwrap();
            let valid = context.verify(&signature, &messages).is_ok();
            assert_eq!(valid, case["result"]["valid"], "{}", case["caseName"]);
            if valid {
                let key = SecretKey::from_bytes(&hex_field(&keys["secretKey"])).unwrap();
                assert_eq!(context.sign(&key, &messages, &mut rng(0)).unwrap().to_bytes(), bytes);
                let base = SigningBase::plain(&context, &messages).unwrap();
                let b = base.times(&Scalar::ONE, &Scalar::ZERO);
                assert_eq!(b.to_compressed()[..], hex_field(&case["trace"]["B"]));
            }
        }
    }
}

#[test]
fn proofs() {
    for (suite, folder) in suites() {
        for case in cases(&folder, "proof", 15) {
            let (key, bytes) = (&case["signerPublicKey"], hex_field(&case["proof"]));
            let header = hex_field(&case["presentationHeader"]);
            let positions: Vec<usize> =
                serde_json::from_value(case["disclosedIndexes"].clone()).unwrap();
            let (holder_context, messages) = signed(suite, key, &case);
            let disclosed: Vec<_> = positions.iter().map(|&at| (at, messages[at])).collect();
            let valid = Proof::message_count(Scheme::Bbs, &bytes, positions.len())
                .and_then(|count| context(suite, key, &case, count))
                .and_then(|context| Proof::parse(&context, &disclosed, &bytes)?.verify(&header))
                .is_ok();
            assert_eq!(valid, case["result"]["valid"], "{}", case["caseName"]);
            if valid {
                let signature = hex_field(&case["signature"]);
                let signature = Signature::from_bytes(Scheme::Bbs, &signature).unwrap();
                let rng = &mut Mocked::new(suite, &folder, 5 + messages.len() - positions.len());
                let prover =
                    Prover::commit(&holder_context, &signature, &messages, &positions, rng);
                assert_eq!(prover.unwrap().respond(&header).to_bytes(), bytes);
            }
        }
    }
}
