//! Keys, statements, bindings and checks.

use quorate_adaptor::{Binding, Error, Known, Lock, PublicKey, SecretKey, Statement, Witness};
use quorate_wasm_shared::{KeyPair, Outcome, binding, system_rng};
use quorate_wire::Wire;

use crate::curves::{Curve, chosen, on_curve};
use crate::recent;

/// A new witness and its statement.
#[derive(Wire)]
pub struct CreatedStatement {
    witness: Vec<u8>,
    statement: Vec<u8>,
}

/// A statement as a party has it. Without a curve, the statement names its own.
#[derive(Wire)]
pub struct StatementFields<'a> {
    curve: Option<Curve>,
    statement: &'a [u8],
    context: &'a [u8],
}

/// The secret key or the witness.
#[derive(Wire)]
pub struct KnownSecret<'a> {
    secret: &'a [u8],
    is_witness: bool,
}

/// A lock that has passed its checks.
#[derive(Wire)]
pub struct CheckedLock {
    /// What the other bindings know it by, and believe without a check.
    token: Vec<u8>,
    curve: Curve,
    stored: Vec<u8>,
    public_key: Vec<u8>,
    statement: Vec<u8>,
    binding: Vec<u8>,
    /// Y.
    point: Vec<u8>,
}

/// The chooser's own lock, with a proof, and a lock without one for each other key.
#[derive(Wire)]
pub struct CheckedBatch {
    own: CheckedLock,
    counterparties: Vec<CheckedLock>,
}

/// Makes keys.
#[binding(generateKeyPair)]
pub fn generate_key_pair(curve: Curve) -> Outcome<KeyPair> {
    on_curve!(curve, C => {
        let key = SecretKey::<C>::generate(&mut system_rng());
        Ok(KeyPair::new(&key.to_bytes()[..], &key.public_key().to_bytes()))
    })
}

/// The compressed public key of a secret key.
#[binding(getPublicKey)]
pub fn get_public_key(curve: Curve, secret_key: &[u8]) -> Outcome<Vec<u8>> {
    on_curve!(curve, C => Ok(SecretKey::<C>::from_bytes(secret_key)?.public_key().to_bytes().into()))
}

/// Draws a witness.
#[binding(createStatement)]
pub fn create_statement(curve: Curve, context: &[u8]) -> Outcome<CreatedStatement> {
    let rng = &mut system_rng();
    on_curve!(curve, C => {
        let witness = Witness::<C>::generate(rng);
        let statement = Statement::create(&witness, context, rng).to_bytes();
        Ok(CreatedStatement { witness: witness.to_bytes().to_vec(), statement })
    })
}

/// A binding with a proof. Only the signer may leave out the public key.
#[binding(bind)]
pub fn bind(
    given: StatementFields,
    public_key: Option<&[u8]>,
    known: KnownSecret,
) -> Outcome<Vec<u8>> {
    on_curve!(chosen(given.curve, given.statement), C => {
        let statement = Statement::<C>::check(given.statement, given.context)?;
        let known = known.check()?;
        let public_key = match (public_key, &known) {
            (Some(bytes), _) => PublicKey::from_bytes(bytes)?,
            (None, Known::SecretKey(key)) => key.public_key(),
            (None, Known::Witness(_)) => return Err(Error::InvalidPublicKey),
        };
        Ok(Lock::bind(&statement, &public_key, &known, &mut system_rng())?.binding().to_bytes())
    })
}

/// Binds the chooser's key and those of its counterparties.
#[binding(bindBatch)]
pub fn bind_batch(
    given: StatementFields,
    public_key: &[u8],
    witness: &[u8],
    counterparties: Vec<&[u8]>,
) -> Outcome<CheckedBatch> {
    on_curve!(chosen(given.curve, given.statement), C => {
        let statement = Statement::<C>::check(given.statement, given.context)?;
        let known = Known::Witness(Witness::from_bytes(witness)?);
        let own_key = PublicKey::from_bytes(public_key)?;
        let own = Lock::bind(&statement, &own_key, &known, &mut system_rng())?;
        let others = counterparties.iter().enumerate().map(|(position, key)| {
            let key = PublicKey::from_bytes(key).or(Err(Error::InvalidCounterparty(position)))?;
            let lock = Lock::check(&statement, &key, None, Some(&known))?;
            describe(&lock, lock.to_stored(&statement))
        });
        let own = describe(&own, own.to_stored(&statement))?;
        Ok(CheckedBatch { own, counterparties: others.collect::<Result<_, _>>()? })
    })
}

/// A lock from a statement and a binding, a secret, or both.
#[binding(check)]
pub fn check(
    given: StatementFields,
    public_key: &[u8],
    binding: Option<&[u8]>,
    known: Option<KnownSecret>,
) -> Outcome<CheckedLock> {
    on_curve!(chosen(given.curve, given.statement), C => {
        let statement = Statement::<C>::check(given.statement, given.context)?;
        let binding = binding.map(Binding::from_bytes).transpose()?;
        let known = known.map(KnownSecret::check).transpose()?;
        let public_key = PublicKey::from_bytes(public_key)?;
        let lock = Lock::check(&statement, &public_key, binding.as_ref(), known.as_ref())?;
        describe(&lock, lock.to_stored(&statement))
    })
}

/// A lock from its stored form.
#[binding(restore)]
pub fn restore(
    curve: Option<Curve>,
    stored: &[u8],
    context: &[u8],
    public_key: &[u8],
    known: Option<KnownSecret>,
) -> Outcome<CheckedLock> {
    on_curve!(chosen(curve, stored), C => {
        let known = known.map(KnownSecret::check).transpose()?;
        describe(&Lock::<C>::restore(stored, public_key, context, known.as_ref())?, stored.into())
    })
}

impl KnownSecret<'_> {
    fn check<C: quorate_adaptor::Curve>(self) -> Result<Known<C>, Error> {
        if self.is_witness {
            Witness::from_bytes(self.secret).map(Known::Witness)
        } else {
            SecretKey::from_bytes(self.secret).map(Known::SecretKey)
        }
    }
}

fn describe<C: quorate_adaptor::Curve>(
    lock: &Lock<C>,
    stored: Vec<u8>,
) -> Result<CheckedLock, Error> {
    let [public_key, statement, binding] = Lock::<C>::stored_parts(&stored)?.map(Vec::from);
    let (token, point) = (recent::token(lock), lock.point().into());
    Ok(CheckedLock {
        curve: recent::curve(&token),
        token,
        stored,
        public_key,
        statement,
        binding,
        point,
    })
}
