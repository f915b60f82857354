//! Requests for a credential of a type that the committee's certificate defines.

use std::mem::take;

use quorate_bbs::PublicKey;
use quorate_credential::application::{Applicant, Application};
use quorate_credential::{
    Contents, Definition, HolderSecret, Question, QuestionFields, Schema, encodings,
};
use quorate_curve::{G1_BYTES, G2Affine, SCALAR_BYTES, random_scalar};
use quorate_wire::{Malformed, Reader, Wire, Writer};
use rand_core::CryptoRng;

use super::dispatch::{Dispatch, Quotient, Work};
use super::session::Task;
use super::{Addressed, Checked, Error, MAX_LIFETIME, RequestKind, Route, copy};
use crate::committee::{Committee, Purpose};
use crate::enrolment::{Account, Certificate};

/// What a wallet wants issued.
pub struct Order<'a> {
    /// One of the committee's definitions.
    pub definition: &'a Definition,
    /// The expiry and attributes. The handle is the certificate's.
    pub contents: Contents,
    /// The holder's secret.
    pub secret: &'a HolderSecret,
    /// The secret seed of the blinding: fresh, except that a retry repeats it to keep its ticket.
    pub blinding: &'a [u8; 32],
    /// The account's enrolment, for issuers that know accounts.
    pub certificate: Option<Certificate>,
    /// For each signer, what it is shown beyond what the definition requires.
    pub extras: Vec<Question>,
}

/// What one signer learns of an [`Order`].
#[derive(Wire)]
pub struct CredentialView {
    /// The name of the type.
    pub name: String,
    /// In Unix seconds.
    pub expires: u64,
    /// The attributes and predicates that this signer is shown.
    pub question: QuestionFields,
    /// The canonical encoding of each disclosed value.
    pub values: Vec<Vec<u8>>,
    /// The enrolled commitment that the holder's secret is proved to open.
    pub enrolled: Option<[u8; G1_BYTES]>,
}

/// A wallet that waits for the replies to one request.
pub struct Pending {
    dispatch: Dispatch,
    applicant: Applicant,
    is_revocable: bool,
    /// If the request is for the copy.
    copy_key: Option<G2Affine>,
}

/// What a wallet stores of a new credential, besides what it asked for.
#[derive(Wire)]
pub struct Issued {
    /// Verified.
    pub signature: Vec<u8>,
    /// If the type is revocable.
    pub handle: Option<[u8; SCALAR_BYTES]>,
}

fn schema(committee: &Committee, definition: &Definition) -> Result<Schema, Error> {
    let key = PublicKey::from_point(*committee.public_key(definition.scheme().into()));
    Ok(Schema::new(definition.clone(), committee.public_key(Purpose::Bbs).to_compressed(), key)?)
}

fn key_for(kind: RequestKind, committee: &Committee, of: &Definition) -> Result<Purpose, Error> {
    match kind {
        RequestKind::Credential => Ok(of.scheme().into()),
        RequestKind::Copy if committee.roster().has_copy(of) => Ok(Purpose::Bbs),
        _ => Err(Error::WrongKey),
    }
}

/// A subject without its enrolment certificate.
pub(super) fn signed_part(subject: &[u8]) -> Result<&[u8], Malformed> {
    Reader::whole(subject, |reader| {
        read_signed(reader)?;
        Ok(&subject[..subject.len() - reader.rest().len()])
    })
}

/// The type's name, the expiry and the commitment.
pub(super) fn read_signed<'a>(
    reader: &mut Reader<'a>,
) -> Result<(&'a str, u64, [u8; G1_BYTES]), Malformed> {
    Ok((reader.text()?, reader.u64()?, *reader.array()?))
}

impl Order<'_> {
    /// Makes the request for each signer.
    pub fn request(
        self,
        committee: &Committee,
        route: &Route,
        rng: &mut impl CryptoRng,
    ) -> Result<(Pending, Vec<Vec<u8>>), Error> {
        self.request_as(RequestKind::Credential, committee, route, rng)
    }

    /// The same for the credential or, by `kind`, for its [`copy`](super::copy).
    pub fn request_as(
        self,
        kind: RequestKind,
        committee: &Committee,
        route: &Route,
        rng: &mut impl CryptoRng,
    ) -> Result<(Pending, Vec<Vec<u8>>), Error> {
        let Self { definition, mut contents, secret, blinding, certificate, mut extras } = self;
        if extras.len() != route.signers.len() {
            return Err(Error::WrongMessageCount);
        }
        let schema = schema(committee, definition)?;
        *contents.handle = certificate.as_ref().and_then(|it| it.handle).unwrap_or_default();
        let applicant = Applicant::new(schema, secret, contents, certificate.is_some(), blinding)?;
        let mut subject = Writer::new();
        subject.bytes(definition.name()).u64(applicant.application.expires);
        subject.array(applicant.application.commitment);
        subject.optional(certificate, |writer, certificate| certificate.write(writer));

        let (purpose, e0) = (key_for(kind, committee, definition)?, random_scalar(rng).into());
        let work = Work { kind, purpose, subject: &subject.finish(), e0 };
        let evidence = |index: usize, binding: &_, rng: &mut _| {
            let (issuer, extra) = (route.signers[index].party.number(), take(&mut extras[index]));
            Ok(applicant.evidence(secret, issuer, extra, binding, rng)?)
        };
        let (dispatch, requests) = Dispatch::send(committee, route, work, evidence, rng)?;
        let copy_key = (kind == RequestKind::Copy).then(|| *committee.public_key(purpose));
        let is_revocable = definition.is_revocable();
        Ok((Pending { dispatch, applicant, is_revocable, copy_key }, requests))
    }
}

impl Pending {
    /// Reconstructs the signature and verifies it under the key in the wallet's committee file.
    pub fn finish(self, replies: &[&[u8]]) -> Result<Issued, Error> {
        if let Some(key) = self.copy_key {
            return Ok(Issued {
                signature: copy::finish(self.dispatch, &key, replies)?,
                handle: None,
            });
        }
        let Quotient { point, e, s } = self.dispatch.combine(replies)?;
        let handle = self.is_revocable.then(|| self.applicant.application.handle.to_bytes_be());
        let signature = self.applicant.finish(point, e, s).map_err(|_| Error::WrongResult)?;
        Ok(Issued { signature: signature.to_bytes(), handle })
    }
}

impl CredentialView {
    /// Checks the subject and evidence of a request for a credential or its copy. With an `account`, the
    /// credential's secret must be the one that the account enrolled under its current handle.
    pub fn check(
        committee: &Committee,
        addressed: &Addressed,
        account: Option<Account>,
        now: u64,
    ) -> Result<(Self, Checked), Error> {
        let Addressed { request, signer, evidence, binding, .. } = addressed;
        let (definition, expires, commitment, certificate) =
            Reader::whole(request.subject(), |reader| {
                let (name, expires, commitment) = read_signed(reader)?;
                let definition = committee.roster().credential(name).ok_or(Error::UnknownType)?;
                Ok::<_, Error>((
                    definition,
                    expires,
                    commitment,
                    reader.optional(Certificate::read)?,
                ))
            })?;
        if request.purpose() != key_for(request.kind(), committee, definition)? {
            return Err(Error::WrongKey);
        }
        // Every signer checks this, so one honest signer is enough to keep an owner in.
        let is_signer = |number: &usize| request.signers().iter().any(|s| s.number() == *number);
        if let Some(owner) = definition.owners().find(|owner| !is_signer(owner)) {
            return Err(Error::OwnerLeftOut(owner));
        }
        if expires.saturating_add(MAX_LIFETIME) <= now
            || expires > now + definition.valid_for() + MAX_LIFETIME
        {
            return Err(Error::BadExpiry);
        }
        let covered =
            |account| certificate.as_ref().is_some_and(|c| c.covers(committee, account, expires));
        if !account.is_none_or(covered) {
            return Err(Error::NotEnrolled);
        }
        let handle = certificate.as_ref().and_then(|it| it.handle).unwrap_or_default();
        let enrolled = certificate.map(|certificate| certificate.enrolment.commitment);
        let application = Application { commitment, expires, enrolled, handle };
        let (shown, base) = application.check(
            &schema(committee, definition)?,
            signer.number(),
            evidence,
            binding,
        )?;
        let view = Self {
            name: definition.name().into(),
            expires,
            question: shown.question.fields(),
            values: encodings(&shown.answer),
            enrolled: enrolled.map(|commitment| commitment.to_compressed()),
        };
        let mut checked = addressed.checked(Task::Sign(base));
        // Otherwise the wallet would choose a handle that no order lists.
        if definition.is_revocable() && account.is_none_or(|account| account.handle.is_none()) {
            checked.task = None;
        }
        // It is for `Checked::for_copy` to say what is signed in its place.
        if request.kind() == RequestKind::Copy {
            checked.task = None;
        }
        Ok((view, checked))
    }
}
