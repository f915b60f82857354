//! Definitions, contents, questions, queries, applications, presentations and revocation lists.

#![no_main]

use quorate_bbs::{Scheme, SecretKey, Signature, Suite};
use quorate_credential::application::Applicant;
use quorate_credential::presentation::{Held, ProofVersion, Query, Revealed};
use quorate_credential::{Contents, Definition, HolderSecret, Question, Schema};
use quorate_curve::{Scalar, decode_scalar};
use quorate_fuzz::credential::{NOW, contents, contents_bytes, definition, question};
use quorate_fuzz::{Case, keep, rng, target};
use quorate_wire::{Reader, Writer, decode, encode};
use quorate_zk::not_root::{self, Polynomial};
use quorate_zk::pedersen::Opening;

target!(cases);

const BINDING: [u8; 32] = [1; 32];

fn cases() -> Vec<Case> {
    let card = keep(definition(Scheme::Bbs));
    let mut cases = vec![
        Case::canonical("definition", encode(card.fields()), |bytes| {
            Some(encode(Definition::new(decode(bytes).ok()?).ok()?.fields()))
        }),
        Case::new("contents", contents_bytes(), |bytes| {
            Contents::new(&decode(bytes).ok()?, card).ok()
        }),
        Case::canonical("question", encode(&question(card).fields()), |bytes| {
            Some(encode(&Question::new(decode(bytes).ok()?, card).ok()?.fields()))
        }),
    ];
    cases.extend(issued_and_shown(card));
    cases.extend(not_listed());
    cases
}

fn not_listed() -> [Case; 2] {
    let rng = &mut rng(1);
    let list = Polynomial::default().with_root(&1.into()).unwrap();
    let opening = Opening::new(2.into(), rng);
    let proof = not_root::prove(&BINDING, &opening, &list, rng).unwrap();
    [
        Case::canonical("list", list.to_bytes(), |bytes| {
            Some(Polynomial::from_bytes(bytes).ok()?.to_bytes())
        }),
        Case::unforgeable("proof of no listing", proof, move |bytes| {
            not_root::verify(&BINDING, &opening.commit(), &list, bytes).then_some(())
        }),
    ]
}

fn issued_and_shown(card: &Definition) -> Vec<Case> {
    let rng = &mut rng(1);
    let key = SecretKey::generate(Suite::Sha256, rng).unwrap();
    let public = key.public_key().to_bytes();
    let schema = || Schema::new(card.clone(), public, key.public_key()).unwrap();
    let secret = HolderSecret::from_seed(&[2; 32]);

    let applicant = Applicant::new(schema(), &secret, contents(card), true, &[3; 32]).unwrap();
    let evidence = applicant.evidence(&secret, 1, question(card), &BINDING, rng).unwrap();
    let (_, base) = applicant.application.check(&schema(), 1, &evidence, &BINDING).unwrap();
    // With e = 1 - x, the signature's A is the base itself.
    let (one, zero) = (Scalar::from(1_u64), Scalar::from(0_u64));
    let e = one - decode_scalar(&key.to_bytes()).unwrap();
    let signature = applicant.finish(base.times(&one, &zero), e, zero).unwrap();
    let applicant = Applicant::new(schema(), &secret, contents(card), true, &[3; 32]).unwrap();
    let issuer_schema = schema();

    // The credential twice, the second time to show that its `country` is the same.
    let mut asked = Writer::new();
    asked.bytes("https://shop.example").array([4; 32]).u64(NOW).flag(true).bytes("poll").count(2);
    asked.value(card.fields()).array(public).array(public).value(&question(card).fields()).count(0);
    asked.value(card.fields()).array(public).array(public).value(&Question::default().fields());
    let asked = asked.count(1).count(1).count(1).flag(false).count(0).finish();
    // The ticket below has the other version.
    let query = Query::new(decode(&asked).unwrap()).unwrap().with_version(ProofVersion::One);
    let held = [(); 2].map(|()| Held {
        contents: contents(card),
        signature: Signature::from_bytes(Scheme::Bbs, &signature.to_bytes()).unwrap(),
    });
    let mut presentation = Writer::new();
    presentation.value(&query.reveal(&secret, &held).unwrap().fields());
    presentation.array(query.present(&secret, &held, rng).unwrap());

    let mut limited = Writer::new();
    limited.bytes("https://shop.example").array([4; 32]).u64(NOW).flag(false).count(1);
    limited.value(card.fields()).array(public).array(public).value(&Question::default().fields());
    let limited = limited
        .count(0)
        .flag(true)
        .bytes("articles")
        .u32(3)
        .u64(NOW)
        .u64(NOW + 1)
        .count(0)
        .finish();
    let with_ticket = Query::new(decode(&limited).unwrap()).unwrap();
    let (tag, proof) = with_ticket.spend(&secret, &held[..1], 2, rng).unwrap();

    vec![
        Case::new("query with a ticket", limited, |bytes| Query::new(decode(bytes).ok()?).ok()),
        Case::unforgeable("ticket", [&tag[..], &proof].concat(), move |bytes| {
            let (tag, proof) = bytes.split_first_chunk()?;
            let revealed = Revealed { answers: vec![vec![]], pseudonym: None, tag: Some(*tag) };
            with_ticket.verify(&revealed, proof).ok()
        }),
        Case::unforgeable("application", evidence, move |bytes| {
            applicant.application.check(&issuer_schema, 1, bytes, &BINDING).ok()
        }),
        Case::new("query", asked, |bytes| Query::new(decode(bytes).ok()?).ok()),
        Case::unforgeable("presentation", presentation.finish(), move |bytes| {
            let (fields, proof) =
                Reader::whole(bytes, |reader| reader.value().map(|fields| (fields, reader.rest())))
                    .ok()?;
            let revealed = Revealed::new(&fields, &query).ok()?;
            assert_eq!(Writer::new().value(&revealed.fields()).array(proof).finish(), bytes);
            query.verify(&revealed, proof).ok()
        }),
    ]
}
