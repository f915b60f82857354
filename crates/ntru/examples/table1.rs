//! One native sample for the paper's Table 1. `bench/suites/ntru.mjs` takes many, in turns.
//!
//! Usage: `table1 ntru|falcon keygen|sign|verify SEED`. Prints the mean time of a call as JSON.
//! Both schemes take and give bytes, so each call decodes its key, and both draw from ChaCha20.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use fn_dsa::{
    DOMAIN_NONE, FN_DSA_LOGN_1024 as LOGN, HASH_ID_RAW, KeyPairGenerator, KeyPairGenerator1024,
    SigningKey, SigningKey1024, VerifyingKey, VerifyingKey1024,
};
use quorate_ntru as ntru;
use rand_chacha_for_falcon::ChaCha20Rng;
use rand_chacha_for_falcon::rand_core::SeedableRng;

/// As in the paper. Falcon's key generation is too slow for that many in each sample.
const CALLS: usize = 100;
const KEY_GENERATIONS: usize = 5;

struct Keys {
    secret: Vec<u8>,
    public: Vec<u8>,
}

trait Scheme {
    fn generate(&mut self) -> Keys;
    fn sign(&mut self, keys: &Keys, message: &[u8]) -> Vec<u8>;
    fn verify(&self, keys: &Keys, message: &[u8], signature: &[u8]) -> bool;
}

struct Ntru {
    rng: quorate_testing::TestRng,
    challenge: Vec<u8>,
}

impl Scheme for Ntru {
    fn generate(&mut self) -> Keys {
        let keys = ntru::generate_key_pair(&mut self.rng);
        Keys { secret: keys.secret_key.to_vec(), public: keys.public_key }
    }

    fn sign(&mut self, keys: &Keys, message: &[u8]) -> Vec<u8> {
        ntru::sign(&keys.secret, message, &self.challenge, &mut self.rng).expect("the key is ours")
    }

    fn verify(&self, keys: &Keys, message: &[u8], signature: &[u8]) -> bool {
        ntru::verify(&keys.public, message, &self.challenge, signature) == Ok(true)
    }
}

struct Falcon(ChaCha20Rng);

impl Scheme for Falcon {
    fn generate(&mut self) -> Keys {
        let mut secret = vec![0; fn_dsa::sign_key_size(LOGN)];
        let mut public = vec![0; fn_dsa::vrfy_key_size(LOGN)];
        KeyPairGenerator1024::default().keygen(LOGN, &mut self.0, &mut secret, &mut public);
        Keys { secret, public }
    }

    fn sign(&mut self, keys: &Keys, message: &[u8]) -> Vec<u8> {
        let mut key = SigningKey1024::decode(&keys.secret).expect("the key is ours");
        let mut signature = vec![0; fn_dsa::signature_size(LOGN)];
        key.sign(&mut self.0, &DOMAIN_NONE, &HASH_ID_RAW, message, &mut signature)
            .expect("the key is ours");
        signature
    }

    fn verify(&self, keys: &Keys, message: &[u8], signature: &[u8]) -> bool {
        VerifyingKey1024::decode(&keys.public)
            .is_some_and(|key| key.verify(signature, &DOMAIN_NONE, &HASH_ID_RAW, message))
    }
}

/// The results of `count` calls after one to warm up, and their mean time in milliseconds.
fn time<T>(count: usize, mut call: impl FnMut(usize) -> T) -> (Vec<T>, f64) {
    black_box(call(0));
    let start = Instant::now();
    let results = (0..count).map(|index| black_box(call(black_box(index)))).collect();
    (results, start.elapsed().as_secs_f64() * 1000.0 / count as f64)
}

fn measure(scheme: &mut impl Scheme, operation: &str) -> Option<f64> {
    let message = |index: usize| [index as u8; 32];
    if operation == "keygen" {
        let (pairs, ms) = time(KEY_GENERATIONS, |_| scheme.generate());
        for keys in &pairs {
            let signature = scheme.sign(keys, &message(0));
            assert!(scheme.verify(keys, &message(0), &signature), "a key does not work");
        }
        return Some(ms);
    }
    let keys = scheme.generate();
    let (signatures, signing) = time(CALLS, |index| scheme.sign(&keys, &message(index)));
    assert!(!scheme.verify(&keys, &message(1), &signatures[0]), "a wrong message passes");
    let (verdicts, verifying) =
        time(CALLS, |index| scheme.verify(&keys, &message(index), &signatures[index]));
    assert!(!verdicts.contains(&false), "a signature does not verify");
    match operation {
        "sign" => Some(signing),
        "verify" => Some(verifying),
        _ => None,
    }
}

fn run(arguments: &[String]) -> Option<f64> {
    let [scheme, operation, seed] = arguments else { return None };
    let seed = seed.parse().ok()?;
    match scheme.as_str() {
        "ntru" => {
            let mut rng = quorate_testing::rng(seed);
            measure(&mut Ntru { challenge: ntru::challenge(&mut rng), rng }, operation)
        }
        "falcon" => measure(&mut Falcon(ChaCha20Rng::seed_from_u64(seed)), operation),
        _ => None,
    }
}

fn main() -> ExitCode {
    let Some(ms) = run(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        eprintln!("Usage: table1 ntru|falcon keygen|sign|verify SEED");
        return ExitCode::from(2);
    };
    println!("{{\"ms\":{ms}}}");
    ExitCode::SUCCESS
}
