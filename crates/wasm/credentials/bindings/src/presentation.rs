//! Making and checking presentations.

use quorate_bbs::Signature;
use quorate_credential::presentation::{
    Held, ProofVersion, Query, QueryFields, Revealed, RevealedFields,
};
use quorate_credential::{Contents, ContentsFields, Error, HolderSecret, SEED_BYTES};
use quorate_curve::G1_BYTES;
use quorate_wasm_shared::{ErrorCode, Failure, Outcome, binding, system_rng};
use quorate_wire::{Digest, Malformed, Wire};

/// The `QuorateError` for an error of the credential crate.
pub(crate) fn failure(error: Error) -> Failure {
    let code = match error {
        Error::Signature(error) => return quorate_bbs_bindings::failure(error),
        Error::Malformed(_) => ErrorCode::Malformed,
        Error::Definition(..) | Error::Question(..) => ErrorCode::InvalidArgument,
        Error::Value(..) => ErrorCode::InvalidAttribute,
        Error::TooManyPredicates => ErrorCode::LimitExceeded,
        Error::Unsatisfied(_) => ErrorCode::Unsatisfied,
        Error::Expired => ErrorCode::Expired,
        Error::InvalidList(_) => ErrorCode::InvalidList,
        Error::InvalidProof => ErrorCode::InvalidProof,
    };
    Failure::sentence(code, error)
}

/// What a wallet answers a query with.
#[derive(Wire)]
pub struct Holdings<'a> {
    /// Of the holder's secret.
    seed: &'a [u8; SEED_BYTES],
    /// One for each part of the query.
    credentials: Vec<HeldFields<'a>>,
}

#[derive(Wire)]
struct HeldFields<'a> {
    contents: ContentsFields<'a>,
    signature: &'a [u8],
}

/// What the CFRG proofs in a presentation were made under.
#[derive(Wire)]
pub struct ProofHeaders {
    presentation_header: Digest,
    /// One for each credential.
    headers: Vec<Vec<u8>>,
}

fn check(
    query: QueryFields,
    holdings: Holdings,
    lists: &[&[u8]],
) -> Result<(Query, HolderSecret, Vec<Held>), Error> {
    let query = Query::new(query)?.with_lists(lists)?;
    if holdings.credentials.len() != query.parts.len() {
        return Err(Malformed("another number of credentials than was asked for").into());
    }
    let held = query.parts.iter().zip(&holdings.credentials).map(|(part, held)| {
        let definition = part.schema.definition();
        Ok(Held {
            contents: Contents::new(&held.contents, definition)?,
            signature: Signature::from_bytes(definition.scheme(), held.signature)?,
        })
    });
    let held = held.collect::<Result<_, Error>>()?;
    Ok((query, HolderSecret::from_seed(holdings.seed), held))
}

/// Fails if the query makes no sense for its definitions.
#[binding(queryCheck)]
pub fn query_check(query: QueryFields) -> Outcome<()> {
    Query::new(query).map(drop).map_err(failure)
}

/// Whether each candidate could answer the query's first part.
#[binding(presentationScreen)]
pub fn presentation_screen(
    query: QueryFields,
    candidates: Vec<ContentsFields>,
) -> Outcome<Vec<bool>> {
    let query = Query::new(query).map_err(failure)?;
    let definition = query.parts[0].schema.definition();
    let screen =
        |fields| Contents::new(fields, definition).map(|contents| query.accepts(&contents));
    candidates.iter().map(screen).collect::<Result<_, _>>().map_err(failure)
}

/// What a presentation of these credentials would reveal.
#[binding(presentationPreview)]
pub fn presentation_preview(query: QueryFields, holdings: Holdings) -> Outcome<RevealedFields> {
    let (query, secret, held) = check(query, holdings, &[]).map_err(failure)?;
    Ok(query.reveal(&secret, &held).map_err(failure)?.fields())
}

/// The proof for what `presentationPreview` gives. `lists` are the files that its heads name.
#[binding(presentationProve)]
pub fn presentation_prove(
    query: QueryFields,
    holdings: Holdings,
    lists: Vec<&[u8]>,
    version: ProofVersion,
) -> Outcome<Vec<u8>> {
    let (query, secret, held) = check(query, holdings, &lists).map_err(failure)?;
    query.with_version(version).present(&secret, &held, &mut system_rng()).map_err(failure)
}

/// The name of the terms of the query's ticket, if it has one.
#[binding(ticketBase)]
pub fn ticket_base(query: QueryFields) -> Outcome<Option<[u8; G1_BYTES]>> {
    Ok(Query::new(query).map_err(failure)?.ticket_base())
}

/// A proof that spends a ticket.
#[derive(Wire)]
pub struct Spent {
    tag: [u8; G1_BYTES],
    proof: Vec<u8>,
}

/// As `presentationProve`, for a query with a ticket.
#[binding(ticketSpend)]
pub fn ticket_spend(
    query: QueryFields,
    holdings: Holdings,
    lists: Vec<&[u8]>,
    version: ProofVersion,
    counter: u32,
) -> Outcome<Spent> {
    let (query, secret, held) = check(query, holdings, &lists).map_err(failure)?;
    let query = query.with_version(version);
    let (tag, proof) = query.spend(&secret, &held, counter, &mut system_rng()).map_err(failure)?;
    Ok(Spent { tag, proof })
}

/// Checks a proof of what is `revealed`.
#[binding(presentationVerify)]
pub fn presentation_verify(
    query: QueryFields,
    revealed: RevealedFields,
    proof: &[u8],
    lists: Vec<&[u8]>,
    version: ProofVersion,
) -> Outcome<ProofHeaders> {
    let query = Query::new(query).and_then(|query| query.with_lists(&lists)).map_err(failure)?;
    let query = query.with_version(version);
    let revealed = Revealed::new(&revealed, &query).map_err(failure)?;
    let presentation_header = query.verify(&revealed, proof).map_err(failure)?;
    let headers = query.parts.iter().map(|part| part.schema.header().into()).collect();
    Ok(ProofHeaders { presentation_header, headers })
}
