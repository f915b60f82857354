//! The envelope of a request: what all signers must agree on, and what each gets for itself.

use quorate_bbs::Scheme;
use quorate_wire::{Digest, Malformed, Reader, Transcript, Wire, Writer, typescript};
use rand_core::CryptoRng;

use super::dispatch::Work;
use super::mask::MASK_BYTES;
use super::session::Task;
use super::{Checked, Error, Replica, Route};
use crate::committee::{Committee, Purpose};
use crate::sharing::{MAX_PARTIES, Party};

const VERSION: u8 = 1;

/// The longest request, as sent to one signer.
#[typescript]
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
/// The longest sign-in token.
#[typescript]
pub const MAX_TOKEN_BYTES: usize = 1 << 14;
/// How many seconds ahead a request may expire. Signers remember it for that long.
pub const MAX_LIFETIME: u64 = 600;

/// What a request's subject holds, and so which code must check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Wire)]
pub enum RequestKind {
    /// Raw messages: see [`raw`](super::raw).
    Messages = 0,
    /// A credential: see [`credential`](super::credential).
    Credential = 1,
    /// An input of the VRF: see [`evaluation`](super::evaluation).
    Evaluation = 2,
    /// An order or a head, which only an issuer may ask for: see [`revocation`](super::revocation).
    Revocation = 3,
    /// The W3C copy of a credential: see [`copy`](super::copy).
    Copy = 4,
}

/// The part of a request that is the same for all signers.
#[derive(Clone)]
pub struct Request {
    encoding: Vec<u8>,
    subject_start: usize,
    digest: Digest,
    pub(super) committee: Digest,
    pub(super) expires: u64,
    /// Whether the wallet adds a secret to e.
    pub(super) masked: bool,
    purpose: Purpose,
    kind: RequestKind,
    signers: Vec<Party>,
    replicas: Vec<Replica>,
}

/// A request as one signer receives it.
pub struct Addressed {
    /// The common part.
    pub request: Request,
    /// The signer that it is for.
    pub signer: Party,
    /// The wallet's sign-in token for this signer; empty if it has none.
    pub token: String,
    /// What the wallet shows and proves to this signer alone.
    pub evidence: Vec<u8>,
    /// The value that the proofs in the evidence must be bound to.
    pub binding: Digest,
    /// The wallet's part of its multiplication with this signer; empty unless masked.
    mask: Vec<u8>,
}

impl Request {
    /// A request with a fresh nonce.
    pub(super) fn new(
        committee: &Committee,
        route: &Route,
        work: &Work,
        rng: &mut impl CryptoRng,
    ) -> Result<Self, Error> {
        let mut nonce = [0; 32];
        rng.fill_bytes(&mut nonce);
        let mut writer = Writer::new();
        writer.array(committee.digest()).value(&work.purpose).value(&work.kind);
        writer.list(&route.signers, |writer, signer| {
            Replica { party: signer.party, number: signer.replica }.write(writer)
        });
        writer.flag(route.is_masked()).array(nonce).u64(route.expires);
        let request = Self::decode(writer.array(work.subject).finish())?;
        request.check_signers(committee)?;
        Ok(request)
    }

    fn decode(encoding: Vec<u8>) -> Result<Self, Malformed> {
        let request = Reader::whole(&encoding, |reader| {
            let committee = *reader.array()?;
            let (purpose, kind) = (reader.value()?, reader.value()?);
            let replicas = reader.list(MAX_PARTIES, Replica::read)?;
            let (masked, _nonce, expires) = (reader.flag()?, reader.array::<32>()?, reader.u64()?);
            Ok(Self {
                subject_start: encoding.len() - reader.rest().len(),
                digest: Transcript::new("request").field([VERSION]).field(&encoding).digest(),
                encoding: Vec::new(),
                committee,
                expires,
                masked,
                purpose,
                kind,
                signers: replicas.iter().map(|replica| replica.party).collect(),
                replicas,
            })
        })?;
        Ok(Self { encoding, ..request })
    }

    pub(super) fn check_signers(&self, committee: &Committee) -> Result<(), Error> {
        let valid = self.signers.len() == committee.threshold()
            && self.signers.is_sorted_by(|a, b| a < b)
            && self.replicas.iter().all(|replica| replica.is_in(committee));
        if valid { Ok(()) } else { Err(Error::BadSignerSet) }
    }

    /// The bytes for one signer.
    pub(super) fn address(
        &self,
        token: &str,
        evidence: &[u8],
        mask: &[u8],
    ) -> Result<Vec<u8>, Error> {
        check_size("the token's length", token.len(), MAX_TOKEN_BYTES)?;
        let mut writer = Writer::new();
        let bytes = writer
            .u8(VERSION)
            .bytes(&self.encoding)
            .bytes(token)
            .bytes(evidence)
            .array(mask)
            .finish();
        check_size("the request's length", bytes.len(), MAX_REQUEST_BYTES)?;
        Ok(bytes)
    }

    /// What a signer's evidence is bound to. It covers the whole request, that signer and its token,
    /// so nobody can reuse the proofs for another account.
    pub(super) fn binding(&self, signer: Party, token: &str) -> Digest {
        Transcript::new("evidence").field(self.digest).number(signer.number()).field(token).digest()
    }

    /// A hash of the common part, by which signers route each other's messages.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// What the subject holds.
    pub fn kind(&self) -> RequestKind {
        self.kind
    }

    /// The key that the request names.
    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// The set J, ascending.
    pub fn signers(&self) -> &[Party] {
        &self.signers
    }

    /// The replica of each signer. Only that one runs the request, so no other repeats it.
    pub fn replicas(&self) -> &[Replica] {
        &self.replicas
    }

    /// When the request expires, in Unix seconds.
    pub fn expires(&self) -> u64 {
        self.expires
    }

    /// What is to be signed.
    pub fn subject(&self) -> &[u8] {
        &self.encoding[self.subject_start..]
    }
}

impl Addressed {
    pub(super) fn decode(bytes: &[u8], signer: Party) -> Result<Self, Error> {
        check_size("the request's length", bytes.len(), MAX_REQUEST_BYTES)?;
        Reader::whole(bytes, |reader| {
            reader.version(VERSION)?;
            let request = Request::decode(reader.bytes()?.to_vec())?;
            let token = reader.text()?;
            check_size("the token's length", token.len(), MAX_TOKEN_BYTES)?;
            let binding = request.binding(signer, token);
            let evidence = reader.bytes()?.to_vec();
            let mask = reader.take(if request.masked { MASK_BYTES } else { 0 })?.to_vec();
            Ok(Self { request, signer, token: token.into(), evidence, binding, mask })
        })
    }

    pub(super) fn checked(&self, task: Task) -> Checked {
        Checked { request: self.request.clone(), mask: self.mask.clone(), task: Some(task) }
    }
}

impl From<Scheme> for Purpose {
    fn from(scheme: Scheme) -> Self {
        match scheme {
            Scheme::Bbs => Self::Bbs,
            Scheme::BbsPlus => Self::BbsPlus,
        }
    }
}

fn check_size(what: &'static str, size: usize, limit: usize) -> Result<(), Error> {
    if size <= limit { Ok(()) } else { Err(Error::TooLarge(what, limit)) }
}
