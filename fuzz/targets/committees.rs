//! Rosters, plans, certificates, stored shares, enrolments, requests, orders and heads.

#![no_main]

use quorate_bbs::{Scheme, SecretKey, Suite};
use quorate_credential::revocation::{Head, SignedHead, Statement};
use quorate_credential::{HolderSecret, Question};
use quorate_fuzz::committee::{generate, parties, raw_order, refresh, roster, route};
use quorate_fuzz::credential::{NOW, VALID_FOR, contents, definition, question};
use quorate_fuzz::{Case, keep, rng, target};
use quorate_threshold::ceremony::{Plan, PlanFields};
use quorate_threshold::committee::{
    CertificateFields, Committee, Membership, Purpose, Roster, RosterFields, Version,
    read_ancestors,
};
use quorate_threshold::enrolment::reservation::{EnrolmentStep, Reservation};
use quorate_threshold::enrolment::{Account, Certificate, Enrolment};
use quorate_threshold::issuance::revocation::RevocationSubject;
use quorate_threshold::issuance::{
    Checked, MaskOffer, RequestKind, Signer, credential, evaluation, raw,
};
use quorate_threshold::local::local_identity;
use quorate_threshold::revocation::{RevocationOrder, SaltShares, SignedOrder};
use quorate_wire::{Reader, Writer, decode, encode};

target!(cases);

const ACCOUNT: &str = "ada";
/// Of an empty annex: three counts and a flag.
const ANNEX_BYTES: usize = 13;

fn cases() -> Vec<Case> {
    let mut members = generate(<[u8]>::to_vec).unwrap();
    let documents = documents(&members);
    let signers = keep([(); 2].map(|()| Signer::new(members.remove(0), 1).unwrap()));
    let (enrolments, certificate) = enrolments(signers[0].committee());
    [documents, enrolments, requests(signers, certificate), revocations(signers)]
        .into_iter()
        .flatten()
        .collect()
}

fn documents(members: &[Membership]) -> Vec<Case> {
    let committee = members[0].committee().clone();
    let first = keep(committee.encode());
    let second = keep(refresh(members, <[u8]>::to_vec).unwrap()[0].0.encode());
    let fields = |parent, dealers, transfers| {
        encode(&PlanFields { roster: roster().fields(), parent, dealers, transfers })
    };
    let (keygen, resharing) =
        (fields(None, vec![], vec![]), fields(Some(first), vec![1, 2], vec![2]));
    let plan = |bytes: &[u8]| Some(Plan::new(decode(bytes).ok()?).ok()?.digest());
    let certificate = |bytes: &[u8]| Some(Committee::decode(bytes).ok()?.encode());
    vec![
        Case::canonical("roster", roster_with_annex(), |bytes| {
            let roster = Reader::whole(bytes, |reader| RosterFields::read(reader, Version::Two));
            let roster = Roster::from_fields(roster.ok()?).ok()?;
            Some(roster.fields().write(&mut Writer::new()).finish())
        }),
        Case::new("ancestors", first, |bytes| {
            Committee::decode_in_chain(second, Some(first), &read_ancestors(&[bytes]).ok()?).ok()
        }),
        Case::new("plan of key generation", keygen, plan),
        Case::new("plan of resharing", resharing, plan),
        Case::canonical("unchecked certificate", second, |bytes| {
            Some(CertificateFields::from_certificate(bytes).ok()?.to_certificate())
        }),
        Case::canonical("first certificate", first, certificate),
        Case::canonical("later certificate", second, certificate),
        Case::unforgeable("successor", second, |bytes| {
            Committee::decode_in_chain(bytes, Some(first), &[]).ok()
        }),
        Case::new("parent", first, |bytes| {
            Committee::decode_in_chain(second, Some(bytes), &[]).ok()
        }),
        Case::canonical("stored shares", &members[0].secret()[..], move |bytes| {
            Some(Membership::restore(committee.clone(), bytes).ok()?.secret())
        }),
    ]
}

/// It has retired its one type, all of whose attributes are marked.
fn roster_with_annex() -> Vec<u8> {
    let retired = definition(Scheme::Bbs);
    let bare = roster().issuing(Vec::new()).unwrap().fields().write(&mut Writer::new()).finish();
    let mut writer = Writer::new();
    let (terms, rest) = bare.split_at(bare.len() - ANNEX_BYTES);
    writer.array(terms).count(1).value(retired.fields());
    writer.array(vec![1; retired.attributes().len()]).array(&rest[4..]).finish()
}

fn account() -> Account<'static> {
    Account { name: ACCOUNT, handle: Some(7.into()) }
}

fn holder() -> HolderSecret {
    HolderSecret::from_seed(&[2; 32])
}

fn enrolments(committee: &'static Committee) -> (Vec<Case>, Certificate) {
    let commitment = holder().commitment(&committee.public_key(Purpose::Bbs).to_compressed());
    let enrolment = move || Enrolment::new(commitment, NOW, VALID_FOR.into());
    let [first, second] = parties()
        .map(|party| enrolment().acknowledge(committee, &local_identity(party), account()));
    let certify = move |reply: &[u8]| {
        enrolment().certify(committee, &[(parties()[0], reply), (parties()[1], &second)])
    };
    let certificate = certify(&first).unwrap();
    let encoded = certificate.write(&mut Writer::new()).finish();
    let reservation = Reservation::new(enrolment(), NOW);
    let grants = parties().map(|k| reservation.grant(committee, &local_identity(k), account()));
    let commit = reservation.commit(committee, &[0, 1].map(|k| (parties()[k], &grants[k][..])));
    let cases = vec![
        Case::canonical("reservation", reservation.reserve(committee, "token"), |bytes| {
            match Reservation::admit(committee, bytes, NOW).ok()? {
                (reservation, EnrolmentStep::Reserve, token) => {
                    Some(reservation.reserve(committee, token.name))
                }
                (reservation, EnrolmentStep::Release, token) => {
                    Some(reservation.release(committee, token.name))
                }
                (_, EnrolmentStep::Commit, _) => None,
            }
        }),
        Case::unforgeable("commit", commit.unwrap(), |bytes| {
            let (_, step, _) = Reservation::admit(committee, bytes, NOW).ok()?;
            (step == EnrolmentStep::Commit).then_some(())
        }),
        Case::unforgeable("acknowledgement", first, certify),
        Case::canonical("enrolment certificate", encoded, |bytes| {
            Some(Reader::whole(bytes, Certificate::read).ok()?.write(&mut Writer::new()).finish())
        }),
    ];
    (cases, certificate)
}

fn requests(signers: &'static [Signer; 2], certificate: Certificate) -> Vec<Case> {
    let (signer, rng) = (&signers[0], &mut rng(2));
    let offers = signers.each_ref().map(|signer| MaskOffer::new(signer, rng).1);
    let masked = route([Some(&offers[0]), Some(&offers[1])]);
    let (committee, route) = (signer.committee(), route([None; 2]));
    let card = definition(Scheme::Bbs);
    let order = credential::Order {
        definition: &card,
        contents: contents(&card),
        secret: &holder(),
        blinding: &[3; 32],
        certificate: Some(certificate),
        extras: vec![question(&card), Question::default()],
    };
    let honest = [
        order.request(committee, &route, rng).unwrap().1,
        raw_order().request(committee, &route, rng).unwrap().1,
        evaluation::request(committee, b"input", &masked, rng).unwrap().1,
    ];
    Vec::from(
        honest.map(|requests| Case::new("request", &requests[0], |bytes| check(signer, bytes))),
    )
}

fn revocations(signers: &'static [Signer; 2]) -> Vec<Case> {
    let (signer, rng) = (&signers[0], &mut rng(3));
    let key = SecretKey::generate(Suite::Sha256, rng).unwrap();
    let public = keep(key.public_key());
    let mut sign = |statement: Statement, bytes: Vec<u8>| {
        let context = statement.context(public).unwrap();
        let signature = context.sign(&key, &[context.message_scalar(&bytes)], rng).unwrap();
        [bytes, signature.to_bytes()].concat()
    };
    let order = RevocationOrder::new(&roster(), ACCOUNT.into(), 1, true, NOW);
    let head = Head { version: 1, time: NOW, list: [1; 32] };
    let mut cases = vec![
        Case::unforgeable("order", sign(Statement::Order, encode(&order)), |bytes| {
            decode::<SignedOrder>(bytes).ok()?.check(public).ok()
        }),
        Case::unforgeable("head", sign(Statement::Head, encode(&head)), |bytes| {
            decode::<SignedHead>(bytes).ok()?.check(public, NOW).ok()
        }),
        Case::unforgeable("share of the salt", &SaltShares::new(&signers[1]).1[..], |bytes| {
            SaltShares::new(signer).0.add(signer.committee(), parties()[1], bytes).ok()
        }),
    ];
    let mut route = route([None; 2]);
    route.signers.iter_mut().for_each(|signer| signer.token = "");
    for subject in [RevocationSubject::Order(order), RevocationSubject::Head(head)] {
        let requests = subject.request(signer.committee(), &route, rng).unwrap().1;
        cases.push(Case::new("request of an issuer", &requests[0], |bytes| check(signer, bytes)));
    }
    cases
}

fn check(signer: &Signer, request: &[u8]) -> Option<Checked> {
    let (committee, addressed) = (signer.committee(), signer.admit(request, NOW).ok()?);
    addressed.request.ticket(committee).ok()?;
    match addressed.request.kind() {
        RequestKind::Evaluation => evaluation::check(&addressed).ok(),
        RequestKind::Credential | RequestKind::Copy => Some(
            credential::CredentialView::check(committee, &addressed, Some(account()), NOW).ok()?.1,
        ),
        RequestKind::Revocation => {
            Some(RevocationSubject::check(committee, &addressed, NOW).ok()?.1)
        }
        RequestKind::Messages => Some(raw::Subject::check(committee, &addressed).ok()?.1),
    }
}
