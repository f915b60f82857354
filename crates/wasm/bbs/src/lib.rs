//! BBS and BBS+ on raw messages, with a single signer.

use quorate_bbs::{
    Context, Error, MAX_MESSAGES, PendingPairing, Proof, Prover, PublicKey, Scheme, SecretKey,
    Signature, Suite,
};
use quorate_curve::Scalar;
use quorate_wasm_shared::{ErrorCode, Failure, KeyPair, Outcome, binding, system_rng};
use quorate_wire::Wire;
use zeroize::Zeroizing;

/// The `QuorateError` for an error of the signature crate.
pub fn failure(error: Error) -> Failure {
    let code = match error {
        Error::TooManyMessages => ErrorCode::LimitExceeded,
        Error::MessageCount { .. }
        | Error::PositionOutOfRange { .. }
        | Error::RepeatedPosition(_)
        | Error::InvalidKeyMaterial => ErrorCode::InvalidArgument,
        Error::InvalidSecretKey | Error::InvalidPublicKey | Error::KeyMismatch => {
            ErrorCode::InvalidKey
        }
        Error::InvalidSignature => ErrorCode::InvalidSignature,
        Error::InvalidProof | Error::InvalidCommitment => ErrorCode::InvalidProof,
        Error::NotBlind | Error::ContextMismatch => ErrorCode::Internal,
    };
    Failure::sentence(code, error)
}

/// What a signature or proof is made under.
#[derive(Wire)]
pub struct Setting<'a> {
    scheme: Scheme,
    suite: Suite,
    public_key: &'a [u8],
    header: &'a [u8],
}

/// The bytes of a proof, and all that it is to be checked against.
#[derive(Wire)]
pub struct Claim<'a> {
    setting: Setting<'a>,
    proof: &'a [u8],
    #[wire(max = MAX_MESSAGES)]
    disclosed: Vec<Disclosed<'a>>,
    presentation_header: &'a [u8],
}

#[derive(Wire)]
struct Disclosed<'a> {
    position: usize,
    message: &'a [u8],
}

/// Makes keys.
#[binding(bbsGenerateKeyPair)]
pub fn generate_key_pair(suite: Suite) -> Outcome<KeyPair> {
    let key = SecretKey::generate(suite, &mut system_rng()).map_err(failure)?;
    Ok(KeyPair::new(&*key.to_bytes(), &key.public_key().to_bytes()))
}

/// Signs messages.
#[binding(bbsSign)]
pub fn sign(setting: Setting, secret_key: &[u8], messages: Vec<&[u8]>) -> Outcome<Vec<u8>> {
    let key = SecretKey::from_bytes(secret_key).map_err(failure)?;
    let public = PublicKey::from_bytes_of_signer(setting.public_key, &key).map_err(failure)?;
    let (context, messages) = setting.under_key(&public, &messages).map_err(failure)?;
    Ok(context.sign(&key, &messages, &mut system_rng()).map_err(failure)?.to_bytes())
}

/// Whether `signature` is valid.
#[binding(bbsVerify)]
pub fn verify(setting: Setting, signature: &[u8], messages: Vec<&[u8]>) -> Outcome<bool> {
    let (context, messages) = setting.with_messages(&messages).map_err(failure)?;
    let signature = Signature::from_bytes(context.scheme(), signature);
    Ok(signature.and_then(|signature| context.verify(&signature, &messages)).is_ok())
}

/// A proof of `signature` that discloses the messages at some positions.
#[binding(bbsProve)]
pub fn prove(
    setting: Setting,
    signature: &[u8],
    messages: Vec<&[u8]>,
    disclose: Vec<usize>,
    presentation_header: &[u8],
) -> Outcome<Vec<u8>> {
    let (context, messages) = setting.with_messages(&messages).map_err(failure)?;
    let signature = Signature::from_bytes(context.scheme(), signature).map_err(failure)?;
    let prover = Prover::commit(&context, &signature, &messages, &disclose, &mut system_rng());
    Ok(prover.map_err(failure)?.respond(presentation_header).to_bytes())
}

/// Whether a proof is valid.
#[binding(bbsVerifyProof)]
pub fn verify_proof(claim: Claim) -> Outcome<bool> {
    let key = claim.setting.key().map_err(failure)?;
    Ok(claim.verify_relations(&key).and_then(PendingPairing::verify).is_ok())
}

/// Whether each proof is valid.
#[binding(bbsVerifyProofs)]
pub fn verify_proofs(claims: Vec<Claim>) -> Outcome<Vec<bool>> {
    // Every key is read first, so that an unusable one is reported before any proof costs time.
    let keys = claims.iter().enumerate().map(|(index, claim)| {
        claim.setting.key().map_err(|error| {
            Failure::sentence(ErrorCode::InvalidKey, format_args!("in proofs[{index}], {error}"))
        })
    });
    let keys = keys.collect::<Outcome<Vec<_>>>()?;
    // Each key is dropped after its use, and with it the table that the use makes.
    let pending = claims.iter().zip(keys).map(|(claim, key)| claim.verify_relations(&key).ok());
    Ok(PendingPairing::verify_all(pending.collect(), &mut system_rng()))
}

impl Claim<'_> {
    fn verify_relations(&self, key: &PublicKey) -> Result<PendingPairing, Error> {
        let Self { setting, proof, disclosed, presentation_header } = self;
        let count = Proof::message_count(setting.scheme, proof, disclosed.len())?;
        let context = setting.context(key, count)?;
        let hash = |each: &Disclosed| (each.position, context.message_scalar(each.message));
        let disclosed: Vec<_> = disclosed.iter().map(hash).collect();
        Proof::parse(&context, &disclosed, proof)?.verify_relations(presentation_header)
    }
}

impl Setting<'_> {
    fn key(&self) -> Result<PublicKey, Error> {
        PublicKey::from_bytes(self.public_key)
    }

    fn context(&self, key: &PublicKey, message_count: usize) -> Result<Context, Error> {
        Context::new(self.scheme, self.suite, key, self.header, message_count)
    }

    fn with_messages(
        &self,
        messages: &[&[u8]],
    ) -> Result<(Context, Zeroizing<Vec<Scalar>>), Error> {
        self.under_key(&self.key()?, messages)
    }

    fn under_key(
        &self,
        key: &PublicKey,
        messages: &[&[u8]],
    ) -> Result<(Context, Zeroizing<Vec<Scalar>>), Error> {
        let context = self.context(key, messages.len())?;
        let scalars = messages.iter().map(|message| context.message_scalar(message)).collect();
        Ok((context, Zeroizing::new(scalars)))
    }
}
