//! Requests for a signature on raw messages: plain (step 6) or blind (step 13).

use quorate_bbs::blind::{Holder, RequestProof, SigningBase};
use quorate_bbs::{Context, MAX_MESSAGES, PublicKey, Scheme, Signature, Suite};
use quorate_credential::{HEADER_PREFIX, SEED_BYTES};
use quorate_curve::{G1_BYTES, Scalar, random_scalar};
use quorate_wire::{Malformed, Reader, Wire, Writer};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::dispatch::{Dispatch, Quotient, Work};
use super::session::Task;
use super::{Addressed, Checked, Error, Request, RequestKind, Route, copy};
use crate::committee::{Committee, Purpose};

/// What a wallet wants signed.
#[derive(Wire)]
pub struct RawOrder<'a> {
    /// The signature scheme, which selects the committee's key.
    pub scheme: Scheme,
    /// The ciphersuite.
    pub suite: Suite,
    /// The header, which signers and verifiers always see.
    pub header: &'a [u8],
    /// All messages.
    #[wire(max = MAX_MESSAGES)]
    pub messages: Vec<&'a [u8]>,
    /// The positions that signers do not see.
    #[wire(max = MAX_MESSAGES)]
    pub hidden: Vec<usize>,
    /// The secret seed of the blinding: fresh, except that a retry repeats it to keep its ticket.
    pub blinding: &'a [u8; SEED_BYTES],
}

/// What signers see of a [`RawOrder`].
pub struct Subject<'a> {
    /// The signature scheme.
    pub scheme: Scheme,
    /// The ciphersuite.
    pub suite: Suite,
    /// The header.
    pub header: &'a [u8],
    /// Each message, or `None` where it is hidden.
    pub messages: Vec<Option<&'a [u8]>>,
    commitment: Option<[u8; G1_BYTES]>,
}

/// A wallet that waits for the replies to one request.
pub struct Pending {
    dispatch: Dispatch,
    context: Context,
    holder: Holder,
}

impl RawOrder<'_> {
    /// Makes the request for each signer.
    pub fn request(
        &self,
        committee: &Committee,
        route: &Route,
        rng: &mut impl CryptoRng,
    ) -> Result<(Pending, Vec<Vec<u8>>), Error> {
        let Self { scheme, suite, header, .. } = *self;
        let mut messages: Vec<_> = self.messages.iter().copied().map(Some).collect();
        let count = messages.len();
        for &position in &self.hidden {
            let out_of_range = quorate_bbs::Error::PositionOutOfRange { position, count };
            *messages.get_mut(position).ok_or(out_of_range)? = None;
        }
        let mut subject = Subject { scheme, suite, header, messages, commitment: None };
        let context = subject.context(committee)?;
        let scalars: Zeroizing<Vec<Scalar>> =
            Zeroizing::new(self.messages.iter().map(|m| context.message_scalar(m)).collect());
        // Hiding the signature takes blinding too: for BBS+, that is what keeps s secret.
        let holder = if self.hidden.is_empty() && !route.is_masked() {
            Holder::plain(&context, &scalars)?
        } else {
            Holder::seeded(&context, &scalars, self.blinding)?
        };
        subject.commitment = holder.commitment().map(|point| point.to_compressed());

        let work = Work {
            kind: RequestKind::Messages,
            purpose: scheme.into(),
            subject: &subject.encode(),
            e0: random_scalar(rng).into(),
        };
        let disclosed: Vec<_> = subject.disclosed().map(|(position, _)| position).collect();
        let prove = |_, binding: &_, rng: &mut _| match subject.commitment {
            Some(_) => Ok(holder.commit(&context, &disclosed, rng)?.respond(binding).to_bytes()),
            None => Ok(Vec::new()),
        };
        let (dispatch, requests) = Dispatch::send(committee, route, work, prove, rng)?;
        Ok((Pending { dispatch, context, holder }, requests))
    }
}

impl Pending {
    /// Reconstructs the signature and verifies it under the key in the wallet's committee file.
    pub fn finish(self, replies: &[&[u8]]) -> Result<Signature, Error> {
        let Quotient { point, e, s } = self.dispatch.combine(replies)?;
        self.holder.finish(&self.context, point, e, s).map_err(|_| Error::WrongResult)
    }
}

impl<'a> Subject<'a> {
    /// Checks the subject and evidence of a request of [`RequestKind::Messages`].
    pub fn check(
        committee: &Committee,
        addressed: &'a Addressed,
    ) -> Result<(Self, Checked), Error> {
        let subject = Self::of(&addressed.request)?;
        let base = subject.base(committee, addressed)?;
        Ok((subject, addressed.checked(Task::Sign(base))))
    }

    fn of(request: &'a Request) -> Result<Self, Error> {
        let scheme = match (request.kind(), request.purpose()) {
            (RequestKind::Messages, Purpose::Bbs) => Scheme::Bbs,
            (RequestKind::Messages, Purpose::BbsPlus) => Scheme::BbsPlus,
            _ => return Err(Error::WrongKey),
        };
        Reader::whole(request.subject(), |reader| {
            Ok(Self {
                scheme,
                suite: reader.value()?,
                header: reader.bytes()?,
                messages: reader.list(MAX_MESSAGES, |reader| reader.optional(Reader::bytes))?,
                commitment: reader.optional(Reader::array)?.copied(),
            })
        })
    }

    fn base(&self, committee: &Committee, addressed: &Addressed) -> Result<SigningBase, Error> {
        let context = self.context(committee)?;
        let disclosed: Vec<_> =
            self.disclosed().map(|(k, m)| (k, context.message_scalar(m))).collect();
        let Addressed { evidence, binding, .. } = addressed;
        if let Some(commitment) = &self.commitment {
            return Ok(
                RequestProof::parse(&context, commitment, &disclosed, evidence)?.verify(binding)?
            );
        }
        if disclosed.len() != self.messages.len() || !evidence.is_empty() {
            return Err(Malformed("hidden messages or a proof without a commitment").into());
        }
        let scalars: Vec<_> = disclosed.into_iter().map(|(_, scalar)| scalar).collect();
        Ok(SigningBase::plain(&context, &scalars)?)
    }

    fn context(&self, committee: &Committee) -> Result<Context, Error> {
        // Otherwise raw signing would get around the policy for credentials.
        if self.header.starts_with(HEADER_PREFIX) {
            return Err(Error::ReservedHeader);
        }
        if self.scheme == Scheme::Bbs && self.header.len() == copy::HEADER_BYTES {
            return Err(Error::ReservedLength);
        }
        let key = PublicKey::from_point(*committee.public_key(self.scheme.into()));
        Ok(Context::new(self.scheme, self.suite, &key, self.header, self.messages.len())?)
    }

    fn disclosed(&self) -> impl Iterator<Item = (usize, &'a [u8])> {
        self.messages.iter().enumerate().filter_map(|(k, message)| Some((k, (*message)?)))
    }

    fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.value(&self.suite).bytes(self.header);
        writer.list(&self.messages, |writer, message| writer.optional(*message, Writer::bytes));
        writer.optional(self.commitment, Writer::array).finish()
    }
}
