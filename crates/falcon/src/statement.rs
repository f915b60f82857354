use std::borrow::Cow;

use fn_dsa::{DomainContext, HASH_ID_RAW, HASH_ID_SHA3_512, HashIdentifier, SHA3_512};
use quorate_wire::Writer;

use crate::Error;

/// FN-DSA gives a context's length in one byte.
pub const MAX_CONTEXT_LENGTH: usize = 255;

const RESPONSE_CONTEXT: &[u8] = b"quorate falcon response v1";

/// What a signature vouches for.
///
/// FN-DSA hashes a byte that tells its pure mode from its pre-hashed one. Messages use only the
/// first and responses only the second, so no choice of message and context yields a response.
pub struct Statement<'a> {
    pub(crate) context: DomainContext<'a>,
    pub(crate) mode: HashIdentifier<'static>,
    pub(crate) content: Cow<'a, [u8]>,
}

impl<'a> Statement<'a> {
    /// A message of the caller's choice.
    pub fn message(message: &'a [u8], context: &'a [u8]) -> Result<Self, Error> {
        if context.len() > MAX_CONTEXT_LENGTH {
            return Err(Error::ContextTooLong);
        }
        Ok(Self { context: DomainContext(context), mode: HASH_ID_RAW, content: message.into() })
    }

    /// The answer to the verifier at `origin`. The paper's Figure 1 calls `nonce` B and `message` M.
    pub fn response(origin: &str, nonce: &[u8], message: &[u8]) -> Self {
        let mut hash = SHA3_512::new();
        hash.update(&Writer::new().bytes(origin).bytes(nonce).finish());
        hash.update(message);
        Self {
            context: DomainContext(RESPONSE_CONTEXT),
            mode: HASH_ID_SHA3_512,
            content: hash.digest().to_vec().into(),
        }
    }
}
