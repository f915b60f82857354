//! The W3C copy of a credential. Here its messages are the values' own encodings.

use quorate_bbs::{Context, PublicKey, Scheme, Signature, Suite};
use quorate_credential::{Contents, ContentsFields, HolderSecret, Question};
use quorate_curve::{G1Projective, Group};
use quorate_threshold::committee::{Committee, Purpose, Roster};
use quorate_threshold::issuance::credential::{CredentialView, Order, Pending};
use quorate_threshold::issuance::raw::RawOrder;
use quorate_threshold::issuance::{Error, RequestKind};
use quorate_threshold::local::local_roster;
use quorate_wire::{Writer, decode};

use crate::network::{NOW, Network, order, replace, route, slices};

/// With two types under BBS+, of which `copied` has a copy.
fn network() -> Network {
    let members = Vec::from_iter(local_roster(2, 2).members().iter().map(|each| each.fields()));
    let mut writer = Writer::new();
    writer.u8(2).count(2).value(&members).list(["copied", "single"], |writer, name| {
        writer.bytes(name).u8(1).u32(1000).count(1).bytes("on").u8(3).array([0; 3])
    });
    writer.count(0).value(&vec![vec![false]; 2]).bytes("").flag(true).count(1).bytes("copied");
    let roster = Roster::from_fields(decode(&writer.finish()).expect("it decodes"));
    let mut network = Network::of(&roster.expect("it is valid"), 1);
    network.link_all(&[1, 2]);
    network
}

fn request(network: &mut Network, kind: RequestKind) -> (Pending, Vec<Vec<u8>>) {
    let Network { committee, rng, .. } = network;
    let definition = committee.roster().credential("copied").expect("it is issued");
    let contents = ContentsFields { expires: NOW + 100, values: vec![&[3, 1]], handle: None };
    let order = Order {
        definition,
        contents: Contents::new(&contents, definition).expect("they fit"),
        secret: &HolderSecret::from_seed(&[1; 32]),
        blinding: &[7; 32],
        certificate: None,
        extras: vec![Question::default(), Question::default()],
    };
    order.request_as(kind, committee, &route(&[1, 2], NOW + 60), rng).expect("it is valid")
}

fn context(committee: &Committee) -> Context {
    let key = PublicKey::from_point(*committee.public_key(Purpose::Bbs));
    Context::new(Scheme::Bbs, Suite::Sha256, &key, &[0; 64], 1).expect("it is valid")
}

#[test]
fn a_wallet_takes_only_a_signature_on_the_base_that_all_signers_name() {
    let mut network = network();
    let mut finish = |change: &dyn Fn(&mut [Vec<u8>])| {
        let (pending, requests) = request(&mut network, RequestKind::Copy);
        let mut replies = network.replies(&[1, 2], &requests, |_, _| ()).unwrap();
        change(&mut replies);
        pending.finish(&slices(&replies)).map(|issued| issued.signature)
    };
    let other_base = |reply: &mut Vec<u8>| {
        *reply.last_chunk_mut().unwrap() = G1Projective::generator().to_compressed();
    };
    assert_eq!(finish(&|all| other_base(&mut all[1])), Err(Error::RepliesDisagree));
    assert_eq!(finish(&|all| all.iter_mut().for_each(other_base)), Err(Error::WrongResult));
    assert_eq!(finish(&|all| all[0][144] ^= 1), Err(Error::WrongResult));
    assert_eq!(finish(&|all| all[0].truncate(47)), Err(Error::WrongResult));
    let signature = Signature::from_bytes(Scheme::Bbs, &finish(&|_| ()).unwrap()).unwrap();
    let context = context(&network.committee);
    assert!(context.verify(&signature, &[context.message_scalar(&[3, 1])]).is_ok());
}

#[test]
fn a_copy_has_the_ticket_of_its_credential_and_neither_is_signed_as_the_other() {
    let mut network = network();
    let [card, copy] = [RequestKind::Credential, RequestKind::Copy]
        .map(|kind| request(&mut network, kind).1.remove(0));
    let Network { committee, signers, rng, .. } = &mut network;
    let [card, copy] = [&card, &copy].map(|request| signers[0].admit(request, NOW).unwrap());
    assert_eq!(card.request.ticket(committee), copy.request.ticket(committee));
    let [card, copy] =
        [card, copy].map(|each| CredentialView::check(committee, &each, None, NOW).unwrap().1);
    assert_eq!(card.for_copy(committee, &[0; 64], &[]).err(), Some(Error::WrongKey));
    assert!(signers[0].start(copy, "", None, NOW, rng).is_err());
}

#[test]
fn there_is_no_copy_of_another_type_nor_by_raw_signing() {
    let mut network = network();
    let honest = request(&mut network, RequestKind::Copy).1.remove(0);
    let other = replace(&honest, b"copied", b"single");
    assert_eq!(network.check(1, &other).err(), Some(Error::WrongKey));

    // The wallet's own check is on the scheme, which is one byte of the request.
    let raw = RawOrder { header: &[0; 64], ..order(Scheme::BbsPlus, &[]) };
    let (digest, plus) = (*network.committee.digest(), network.request(&raw, &[1, 2]).1.remove(0));
    assert!(network.check(1, &plus).is_ok());
    let forged = replace(&plus, &[&digest[..], &[1]].concat(), &[&digest[..], &[0]].concat());
    assert_eq!(network.check(1, &forged).err(), Some(Error::ReservedLength));
}
