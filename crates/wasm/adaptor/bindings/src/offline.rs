//! Keys, statements, bindings and checks.
//!
//! A lock is returned as four fields of variable length: its token, stored form, binding and Y.

use quorate_adaptor::{
    Binding, Curve, Error, Known, Lock, PublicKey, SecretKey, Statement, Witness,
};
use quorate_wasm_shared::{Outcome, Secret, system_rng};
use quorate_wire::{Reader, Writer};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::curves::{chosen, on_curve};
use crate::recent;

const MAX_COUNTERPARTIES: usize = 10_000;

/// A new secret key followed by its public key.
#[wasm_bindgen(js_name = generateKeyPair)]
pub fn generate_key_pair(curve: u8) -> Outcome<Vec<u8>> {
    on_curve!(curve, C => {
        let key = SecretKey::<C>::generate(&mut system_rng());
        Ok([&key.to_bytes()[..], &key.public_key().to_bytes()].concat())
    })
}

/// The compressed public key of a secret key.
#[wasm_bindgen(js_name = getPublicKey)]
pub fn get_public_key(curve: u8, secret_key: Secret) -> Outcome<Vec<u8>> {
    on_curve!(curve, C => Ok(SecretKey::<C>::from_bytes(&secret_key)?.public_key().to_bytes().into()))
}

/// A new witness followed by its statement.
#[wasm_bindgen(js_name = createStatement)]
pub fn create_statement(curve: u8, context: &[u8]) -> Outcome<Vec<u8>> {
    let rng = &mut system_rng();
    on_curve!(curve, C => {
        let witness = Witness::<C>::generate(rng);
        let statement = Statement::create(&witness, context, rng);
        Ok([&witness.to_bytes()[..], &statement.to_bytes()].concat())
    })
}

/// A binding with a proof. Only the signer may leave out the public key.
#[wasm_bindgen]
pub fn bind(
    curve: Option<u8>,
    statement: &[u8],
    context: &[u8],
    public_key: Option<Vec<u8>>,
    secret: Secret,
    is_witness: bool,
) -> Outcome<Vec<u8>> {
    on_curve!(chosen(curve, statement), C => {
        let statement = Statement::<C>::check(statement, context)?;
        let known = known(&secret, is_witness)?;
        let public_key = match (&public_key, &known) {
            (Some(bytes), _) => PublicKey::from_bytes(bytes)?,
            (None, Known::SecretKey(key)) => key.public_key(),
            (None, Known::Witness(_)) => return Err(Error::InvalidPublicKey),
        };
        Ok(Lock::bind(&statement, &public_key, &known, &mut system_rng())?.binding().to_bytes())
    })
}

/// The chooser's own lock, with a proof, then a lock without one for each of a list of keys.
#[wasm_bindgen(js_name = bindBatch)]
pub fn bind_batch(
    curve: Option<u8>,
    statement: &[u8],
    context: &[u8],
    public_key: &[u8],
    witness: Secret,
    counterparties: &[u8],
) -> Outcome<Vec<u8>> {
    let keys = Reader::whole(counterparties, |list| list.list(MAX_COUNTERPARTIES, Reader::bytes))?;
    on_curve!(chosen(curve, statement), C => {
        let statement = Statement::<C>::check(statement, context)?;
        let known = Known::Witness(Witness::from_bytes(&witness)?);
        let own_key = PublicKey::from_bytes(public_key)?;
        let own = Lock::bind(&statement, &own_key, &known, &mut system_rng())?;
        let mut writer = Writer::new();
        write_lock(&mut writer, &own, &own.to_stored(&statement));
        for (position, key) in keys.iter().enumerate() {
            let key = PublicKey::from_bytes(key).or(Err(Error::InvalidCounterparty(position)))?;
            let lock = Lock::check(&statement, &key, None, Some(&known))?;
            write_lock(&mut writer, &lock, &lock.to_stored(&statement));
        }
        Ok(writer.finish())
    })
}

/// A lock from a statement and a binding, a secret, or both.
#[wasm_bindgen]
pub fn check(
    curve: Option<u8>,
    statement: &[u8],
    context: &[u8],
    public_key: &[u8],
    binding: Option<Vec<u8>>,
    secret: Option<Secret>,
    is_witness: bool,
) -> Outcome<Vec<u8>> {
    on_curve!(chosen(curve, statement), C => {
        let statement = Statement::<C>::check(statement, context)?;
        let binding = binding.as_deref().map(Binding::from_bytes).transpose()?;
        let known = secret.map(|secret| known(&secret, is_witness)).transpose()?;
        let public_key = PublicKey::from_bytes(public_key)?;
        let lock = Lock::check(&statement, &public_key, binding.as_ref(), known.as_ref())?;
        Ok(write_lock(&mut Writer::new(), &lock, &lock.to_stored(&statement)).finish())
    })
}

/// A lock from its stored form.
#[wasm_bindgen]
pub fn restore(
    curve: Option<u8>,
    stored: &[u8],
    context: &[u8],
    public_key: &[u8],
    secret: Option<Secret>,
    is_witness: bool,
) -> Outcome<Vec<u8>> {
    on_curve!(chosen(curve, stored), C => {
        let known = secret.map(|secret| known(&secret, is_witness)).transpose()?;
        let lock = Lock::<C>::restore(stored, public_key, context, known.as_ref())?;
        Ok(write_lock(&mut Writer::new(), &lock, stored).finish())
    })
}

fn known<C: Curve>(secret: &[u8], is_witness: bool) -> Result<Known<C>, Error> {
    if is_witness {
        Witness::from_bytes(secret).map(Known::Witness)
    } else {
        SecretKey::from_bytes(secret).map(Known::SecretKey)
    }
}

fn write_lock<'w, C: Curve>(
    writer: &'w mut Writer,
    lock: &Lock<C>,
    stored: &[u8],
) -> &'w mut Writer {
    writer.bytes(recent::token(lock)).bytes(stored).bytes(lock.binding().to_bytes());
    writer.bytes(lock.point())
}
