//! BBS and BBS+ on raw messages, with a single signer.
//!
//! `setting` is the scheme's code, the suite's code, the public key and the header.

use quorate_bbs::{
    Context, Error, MAX_MESSAGES, PendingPairing, Proof, Prover, PublicKey, Scheme, SecretKey,
    Signature, Suite,
};
use quorate_curve::Scalar;
use quorate_wasm_shared::{Failure, Outcome, Secret, binding, system_rng};
use quorate_wire::{Reader, Writer};
use zeroize::Zeroizing;

/// The most proofs that one call verifies.
const MAX_PROOFS: usize = 1024;

/// The `QuorateError` for an error of the signature crate.
pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::TooManyMessages => "limit-exceeded",
        Error::MessageCount { .. }
        | Error::PositionOutOfRange { .. }
        | Error::RepeatedPosition(_)
        | Error::InvalidKeyMaterial => "invalid-argument",
        Error::InvalidSecretKey | Error::InvalidPublicKey | Error::KeyMismatch => "invalid-key",
        Error::InvalidSignature => "invalid-signature",
        Error::InvalidProof | Error::InvalidCommitment => "invalid-proof",
        Error::NotBlind | Error::ContextMismatch => "internal",
    };
    Failure::sentence(code, error)
}

/// A new secret key and its public key, each as a field of variable length.
#[binding(bbsGenerateKeyPair)]
pub fn generate_key_pair(suite: u8) -> Outcome<Vec<u8>> {
    let key = SecretKey::generate(Suite::from_code(suite)?, &mut system_rng()).map_err(failure)?;
    Ok(Writer::new().bytes(key.to_bytes()).bytes(key.public_key().to_bytes()).finish())
}

/// Signs a list of messages.
#[binding(bbsSign)]
pub fn sign(setting: &[u8], secret_key: Secret, messages: Secret) -> Outcome<Vec<u8>> {
    let key = SecretKey::from_bytes(&secret_key).map_err(failure)?;
    let (context, messages) = Setting::read(setting)?.with_messages(&messages)?;
    Ok(context.sign(&key, &messages, &mut system_rng()).map_err(failure)?.to_bytes())
}

/// Whether `signature` is valid for a list of messages.
#[binding(bbsVerify)]
pub fn verify(setting: &[u8], signature: Secret, messages: Secret) -> Outcome<bool> {
    let (context, messages) = Setting::read(setting)?.with_messages(&messages)?;
    let signature = Signature::from_bytes(context.scheme(), &signature);
    Ok(signature.and_then(|signature| context.verify(&signature, &messages)).is_ok())
}

/// A proof of `signature` that discloses a list of positions.
#[binding(bbsProve)]
pub fn prove(
    setting: &[u8],
    signature: Secret,
    messages: Secret,
    disclose: &[u8],
    presentation_header: &[u8],
) -> Outcome<Vec<u8>> {
    let disclose = Reader::whole(disclose, |reader| reader.list(MAX_MESSAGES, Reader::count))?;
    let (context, messages) = Setting::read(setting)?.with_messages(&messages)?;
    let signature = Signature::from_bytes(context.scheme(), &signature).map_err(failure)?;
    let prover = Prover::commit(&context, &signature, &messages, &disclose, &mut system_rng());
    Ok(prover.map_err(failure)?.respond(presentation_header).to_bytes())
}

/// Whether `proof` is valid for `disclosed`, a list of positions each followed by its message.
#[binding(bbsVerifyProof)]
pub fn verify_proof(
    setting: &[u8],
    proof: &[u8],
    disclosed: &[u8],
    presentation_header: &[u8],
) -> Outcome<bool> {
    let claim = Claim::read(Setting::read(setting)?, proof, disclosed, presentation_header)?;
    Ok(claim.verify_relations().and_then(PendingPairing::verify).is_ok())
}

/// A flag for each entry of a list: whether its proof is valid. An entry is the arguments of
/// `bbsVerifyProof`, each as a field of variable length.
#[binding(bbsVerifyProofs)]
pub fn verify_proofs(list: &[u8]) -> Outcome<Vec<u8>> {
    let entries = Reader::whole(list, |reader| {
        reader.list(MAX_PROOFS, |reader| {
            Outcome::Ok([reader.bytes()?, reader.bytes()?, reader.bytes()?, reader.bytes()?])
        })
    })?;
    // Every key is read first, so that an unusable one is reported before any proof costs time.
    let mut claims = Vec::with_capacity(entries.len());
    for (index, [setting, proof, disclosed, header]) in entries.into_iter().enumerate() {
        let bad_key =
            |error| Failure::sentence("invalid-key", format_args!("in proofs[{index}], {error}"));
        claims.push(Claim::read(Setting::read_or(setting, &bad_key)?, proof, disclosed, header)?);
    }
    let pending = claims.into_iter().map(|claim| claim.verify_relations().ok()).collect();
    Ok(PendingPairing::verify_all(pending, &mut system_rng()).into_iter().map(u8::from).collect())
}

/// The bytes of a proof, and all that it is to be checked against.
struct Claim<'a> {
    setting: Setting<'a>,
    proof: &'a [u8],
    disclosed: Vec<(usize, &'a [u8])>,
    presentation_header: &'a [u8],
}

impl<'a> Claim<'a> {
    fn read(
        setting: Setting<'a>,
        proof: &'a [u8],
        disclosed: &'a [u8],
        presentation_header: &'a [u8],
    ) -> Outcome<Self> {
        let disclosed = Reader::whole(disclosed, |reader| {
            reader.list(MAX_MESSAGES, |reader| Outcome::Ok((reader.count()?, reader.bytes()?)))
        })?;
        Ok(Self { setting, proof, disclosed, presentation_header })
    }

    fn verify_relations(self) -> Result<PendingPairing, Error> {
        let Self { setting, proof, disclosed, presentation_header } = self;
        let count = Proof::message_count(setting.scheme, proof, disclosed.len())?;
        let context = setting.context(count)?;
        let hash = |(position, message)| (position, context.message_scalar(message));
        let disclosed: Vec<_> = disclosed.into_iter().map(hash).collect();
        Proof::parse(&context, &disclosed, proof)?.verify_relations(presentation_header)
    }
}

/// A [`Context`] but for its message count.
struct Setting<'a> {
    scheme: Scheme,
    suite: Suite,
    key: PublicKey,
    header: &'a [u8],
}

impl<'a> Setting<'a> {
    fn read(bytes: &'a [u8]) -> Outcome<Self> {
        Self::read_or(bytes, &failure)
    }

    fn read_or(bytes: &'a [u8], bad_key: &dyn Fn(Error) -> Failure) -> Outcome<Self> {
        Reader::whole(bytes, |reader| {
            Ok(Self {
                scheme: Scheme::from_code(reader.u8()?)?,
                suite: Suite::from_code(reader.u8()?)?,
                key: PublicKey::from_bytes(reader.bytes()?).map_err(bad_key)?,
                header: reader.bytes()?,
            })
        })
    }

    fn context(&self, message_count: usize) -> Result<Context, Error> {
        Context::new(self.scheme, self.suite, &self.key, self.header, message_count)
    }

    fn with_messages(&self, list: &[u8]) -> Outcome<(Context, Zeroizing<Vec<Scalar>>)> {
        let messages = Reader::whole(list, |reader| reader.list(MAX_MESSAGES, Reader::bytes))?;
        let context = self.context(messages.len()).map_err(failure)?;
        let scalars = messages.iter().map(|message| context.message_scalar(message)).collect();
        Ok((context, Zeroizing::new(scalars)))
    }
}
