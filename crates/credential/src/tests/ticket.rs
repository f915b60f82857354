use std::collections::BTreeSet;

use quorate_curve::{G1Affine, G1Projective, decode_g1};

use super::*;

#[derive(Clone, Copy)]
struct Terms {
    origin: &'static str,
    scope: &'static str,
    limit: u32,
    from: u64,
    until: u64,
    has_pseudonym: bool,
}

const TERMS: Terms = Terms {
    origin: "news",
    scope: "articles",
    limit: 3,
    from: NOW,
    until: NOW + 1,
    has_pseudonym: false,
};

fn query(world: &World, terms: Terms) -> Result<Query, Error> {
    let mut writer = Writer::new();
    writer.bytes(terms.origin).array([0; 32]).u64(NOW);
    writer.optional(terms.has_pseudonym.then_some(""), Writer::bytes);
    writer.count(1).array(&world.encoding).array(question(&[], &[])).count(0);
    writer.flag(true).bytes(terms.scope).u32(terms.limit).u64(terms.from).u64(terms.until);
    Query::new(decode(&writer.count(0).finish()).unwrap())
}

fn with_tag(tag: [u8; 48]) -> Revealed {
    Revealed { answers: vec![vec![]], pseudonym: None, tag: Some(tag) }
}

#[test]
fn k_counters_give_k_tags_which_a_renewal_keeps() {
    let mut world = World::new();
    for limit in [1, 3] {
        let query = query(&world, Terms { limit, ..TERMS }).unwrap();
        let mut tags = BTreeSet::new();
        for name in ["Ada", "Renewed"] {
            let held = [world.card(&holder(1), 30, None, name)];
            for counter in 0..limit {
                let (tag, proof) = query.spend(&holder(1), &held, counter, &mut world.rng).unwrap();
                assert!(query.verify(&with_tag(tag), &proof).is_ok());
                tags.insert(tag);
            }
            assert!(query.spend(&holder(1), &held, limit, &mut world.rng).is_err());
            assert!(query.present(&holder(1), &held, &mut world.rng).is_err());
        }
        assert_eq!(tags.len(), limit as usize);
    }
}

/// The link to the tag is honest, and the range proof is that of a limit which fits the counter.
#[test]
fn a_counter_out_of_range_is_refused() {
    use quorate_zk::range::Width;

    use crate::linked::{self, Fact, Linker, Secrets, Side, Statement};
    use crate::ticket::{COUNTER, Ticket};

    let mut world = World::new();
    let terms = Writer::new().bytes("").u32(3).u64(NOW).u64(NOW + 1).finish();
    let ticket = Ticket::new(&decode(&terms).unwrap(), &[0; 96], "", NOW).unwrap();
    assert_ne!(Ticket::new(&decode(&terms).unwrap(), &[1; 96], "", NOW).unwrap().base, ticket.base);
    let cases = || vec![(2, 0, 2, true), (3, 0, 3, false), (-1, -1, 2, false)];
    for (version, (counter, min, max, valid)) in in_both(cases) {
        let asked = Statement::new(version, BINDING, ticket.facts().into(), None).unwrap();
        let facts = [(Side::AtLeast, min), (Side::AtMost, max)]
            .map(|(side, bound)| Fact::Bound(COUNTER, side, bound, Width::Bits32));
        let proved = Statement::new(version, BINDING, facts.into(), None).unwrap();
        let (counter, nonce) = (value::number_scalar(counter), Scalar::from(5));
        let secrets = Secrets { slot: &|_| Some((&counter, &nonce)), enrolment: None };
        let linker = Linker::commit(&proved, &secrets, &mut world.rng).unwrap();
        let (header, challenge) = (linker.header, Scalar::from(7));
        let (bytes, response) = (linker.respond(&[challenge]), nonce + challenge * counter);
        let check = |given: &[u8; 32]| {
            (*given == header).then_some(()).ok_or(quorate_bbs::Error::InvalidProof)
        };
        let verdict = linked::verify(&asked, &bytes, &|_| Some((&response, &challenge)), check);
        assert_eq!(verdict.is_ok(), valid);
    }
}

#[test]
fn a_tag_of_another_secret_or_counter_is_refused() {
    let mut world = World::new();
    let query = query(&world, TERMS).unwrap();
    let held = [world.card(&holder(1), 30, None, "Ada")];
    let messages = [world.schema().messages(&holder(1), &held[0].contents)];
    let base = G1Projective::from(decode_g1(&query.ticket_base().unwrap()).unwrap());
    let tag = |seed, counter: u64| {
        let inverse = (*holder(seed).scalar() + Scalar::from(counter)).invert().unwrap();
        G1Affine::from(quorate_curve::sum_public([(base.into(), inverse)])).to_compressed()
    };
    let identity = std::array::from_fn(|k| if k == 0 { 0xc0 } else { 0 });
    for (tag, valid) in
        [(tag(1, 1), true), (tag(2, 1), false), (tag(1, 3), false), (identity, false)]
    {
        let revealed = with_tag(tag);
        let proof = query.prove(&revealed, &messages, &held, Some(&Scalar::ONE), &mut world.rng);
        assert_eq!(proof.and_then(|proof| query.verify(&revealed, &proof)).is_ok(), valid);
    }
}

#[test]
fn other_terms_have_other_tags_and_take_no_proof_of_these() {
    let mut world = World::new();
    let held = [world.card(&holder(1), 30, None, "Ada")];
    let own = query(&world, TERMS).unwrap();
    let (tag, proof) = own.spend(&holder(1), &held, 0, &mut world.rng).unwrap();
    for terms in [
        Terms { origin: "shop", ..TERMS },
        Terms { scope: "", ..TERMS },
        Terms { limit: 4, ..TERMS },
        Terms { from: NOW - 1, ..TERMS },
        Terms { until: NOW + 2, ..TERMS },
    ] {
        let other = query(&world, terms).unwrap();
        assert_ne!(other.spend(&holder(1), &held, 0, &mut world.rng).unwrap().0, tag);
        assert_eq!(other.verify(&with_tag(tag), &proof), Err(Error::InvalidProof));
    }
    assert!(own.verify(&Revealed { tag: None, ..with_tag(tag) }, &proof).is_err());
    proptest!(seeded(40), |(back in 1..=160usize, flip in 1..=255u8)| {
        let mut changed = proof.clone();
        changed[proof.len() - back] ^= flip;
        prop_assert!(own.verify(&with_tag(tag), &changed).is_err());
        prop_assert!(own.verify(&with_tag(tag), &proof[..proof.len() - back]).is_err());
    });
}

#[test]
fn unusable_terms_are_refused() {
    let world = World::new();
    assert!(query(&world, Terms { limit: 1024, until: NOW + 400 * 86_400, ..TERMS }).is_ok());
    for terms in [
        Terms { limit: 0, ..TERMS },
        Terms { limit: 1025, ..TERMS },
        Terms { from: NOW + 1, until: NOW + 2, ..TERMS },
        Terms { from: NOW - 1, until: NOW, ..TERMS },
        Terms { until: NOW + 400 * 86_400 + 1, ..TERMS },
        Terms { has_pseudonym: true, ..TERMS },
    ] {
        assert!(matches!(query(&world, terms), Err(Error::Malformed(_))));
    }
}
