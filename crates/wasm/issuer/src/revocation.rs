//! The salt, handles and lists, and the asking for an order or a head.

use quorate_bbs::PublicKey;
use quorate_committee_bindings::refused;
use quorate_credential::revocation::{Head, List, VERSION};
use quorate_curve::{SCALAR_BYTES, Scalar, decode_scalar};
use quorate_threshold::committee::{Roster, RosterFields};
use quorate_threshold::issuance::revocation::{Pending, RevocationSubject};
use quorate_threshold::issuance::{Addressee, Error, MAX_LIFETIME, Route, Signer};
use quorate_threshold::revocation::{self, RevocationOrder, Salt, SaltShares, SignedOrder};
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wasm_shared::{Handle, Outcome, Step, binding, handles, system_rng};
use quorate_wire::{Digest, Malformed, Wire};

use crate::signing::{failure, with_signer};

/// One generation of an account's cards.
#[derive(Wire)]
pub struct Generation<'a> {
    account: &'a str,
    generation: u32,
}

/// Who signs an order or a head, ascending.
#[derive(Wire)]
pub struct SignerSet {
    #[wire(max = MAX_PARTIES)]
    signers: Vec<SignerFields>,
    /// In Unix seconds.
    now: u64,
}

#[derive(Wire)]
struct SignerFields {
    issuer: usize,
    replica: u8,
}

/// A list of revoked handles, as it is published.
#[derive(Wire)]
pub struct ListFile {
    file: Vec<u8>,
    digest: Digest,
}

/// Starts to collect the salt. The step's one message is this signer's share, for its peers alone.
#[binding(saltBegin)]
pub fn salt_begin(signer: Handle) -> Outcome<Step> {
    let (shares, own) = with_signer(signer, |signer| Ok(SaltShares::new(signer)))?;
    Ok(Step::new((shares, vec![own.to_vec()])))
}

/// Takes a peer's share, and gives the salt if there are enough.
#[binding(saltAdd)]
pub fn salt_add(
    signer: Handle,
    shares: Handle,
    peer: usize,
    share: &[u8],
) -> Outcome<Option<Handle>> {
    let peer = Party::new(peer)?;
    let add = |all: &mut SaltShares| with_signer(signer, |it| all.add(it.committee(), peer, share));
    Ok(handles::with(shares, add)??.map(handles::insert))
}

/// The handle of each generation.
#[binding(saltHandles)]
pub fn salt_handles(
    salt: Handle,
    generations: Vec<Generation>,
) -> Outcome<Vec<[u8; SCALAR_BYTES]>> {
    handles::with(salt, |salt: &mut Salt| {
        generations.iter().map(|it| salt.handle(it.account, it.generation).to_bytes_be()).collect()
    })
}

/// The list of these handles.
#[binding(listBuild)]
pub fn list_build(listed: Vec<&[u8; SCALAR_BYTES]>) -> Outcome<ListFile> {
    Ok(to_file(&List::from_roots(scalars(listed)?)?))
}

/// A list with a few changes, which is quicker than building it anew.
#[binding(listChange)]
pub fn list_change(
    file: &[u8],
    added: Vec<&[u8; SCALAR_BYTES]>,
    removed: Vec<&[u8; SCALAR_BYTES]>,
) -> Outcome<ListFile> {
    let mut list = List::from_bytes(file)?;
    for root in scalars(removed)? {
        list = list.without_root(&root).ok_or(Malformed("a handle that is not listed"))?;
    }
    let list = scalars(added)?.iter().try_fold(list, |list, root| list.with_root(root))?;
    Ok(to_file(&list))
}

/// Checks that the committee with this BBS key signed each order.
#[binding(ordersCheck)]
pub fn orders_check(committee: &[u8], orders: Vec<SignedOrder>) -> Outcome<()> {
    let key = PublicKey::from_bytes(committee).map_err(|error| failure(error.into()))?;
    orders.iter().try_for_each(|order| order.check(&key)).map_err(failure)
}

/// The end of an order that a committee would sign at `now`.
#[binding(orderEnd)]
pub fn order_end(roster: RosterFields, now: u64) -> Outcome<u64> {
    Ok(revocation::order_end(&Roster::from_fields(roster).map_err(refused)?, now))
}

/// Starts a request for an order. The step has the request for each signer.
#[binding(orderRequest)]
pub fn order_request(
    signer: Handle,
    ended: Generation,
    bar: bool,
    set: SignerSet,
) -> Outcome<Step> {
    with_signer(signer, |signer| {
        let (roster, account) = (signer.committee().roster(), ended.account.into());
        let order = RevocationOrder::new(roster, account, ended.generation, bar, set.now);
        request(signer, &RevocationSubject::Order(order), &set)
    })
}

/// Starts a request for a head.
#[binding(headRequest)]
pub fn head_request(signer: Handle, time: u64, list: Digest, set: SignerSet) -> Outcome<Step> {
    let subject = RevocationSubject::Head(Head { version: VERSION, time, list });
    with_signer(signer, |signer| request(signer, &subject, &set))
}

/// Combines the replies into the signed order or head.
#[binding(revocationFinish)]
pub fn revocation_finish(pending: Handle, replies: Vec<&[u8]>) -> Outcome<Vec<u8>> {
    handles::take::<Pending>(pending)?.finish(&replies).map_err(failure)
}

fn request(signer: &Signer, subject: &RevocationSubject, set: &SignerSet) -> Result<Step, Error> {
    let addressee = |&SignerFields { issuer, replica }| {
        Ok(Addressee { party: Party::new(issuer)?, replica, token: "", mask_offer: None })
    };
    let signers = set.signers.iter().map(addressee).collect::<Result<_, Error>>()?;
    let route = Route { signers, expires: set.now + MAX_LIFETIME / 2 };
    subject.request(signer.committee(), &route, &mut system_rng()).map(Step::new)
}

fn scalars(encodings: Vec<&[u8; SCALAR_BYTES]>) -> Result<Vec<Scalar>, Malformed> {
    encodings.into_iter().map(decode_scalar).collect()
}

fn to_file(list: &List) -> ListFile {
    ListFile { file: list.to_bytes(), digest: *list.digest() }
}
