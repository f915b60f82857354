use super::*;

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_range_is_shown_exactly_when_it_holds(
        base in prop_oneof![Just(0), Just(3 - (1i64 << 53)), Just((1i64 << 53) - 6)],
        level in prop::option::of(-2..3i64),
        min in prop::option::of(-2..=0i64),
        max in prop::option::of(0..3i64),
        version in prop::sample::select(&VERSIONS[..]),
    ) {
        prop_assume!(min.is_some() || max.is_some());
        let mut world = World::new();
        let [level, min, max] = [level, min, max].map(|offset| offset.map(|offset| base + offset));
        let held = [world.card(&holder(1), 0, level, "Ada")];
        let query = world.simple(&question(&[], &[(LEVEL, min, max, &[])])).with_version(version);
        let holds = level.is_some_and(|v| min.is_none_or(|min| v >= min) && max.is_none_or(|max| v <= max));
        prop_assert_eq!(query.accepts(&held[0].contents), holds);
        prop_assert_eq!(world.show(&query, &holder(1), &held).is_ok(), holds);
        let revealed = world.simple(&question(&[], &[])).reveal(&holder(1), &held).unwrap();
        prop_assert_eq!(world.force(&query, &revealed, &[1], &held).is_ok(), holds);
    }
}

#[test]
fn a_false_predicate_on_a_disclosed_value_is_refused() {
    let mut world = World::new();
    let held = [world.card(&holder(1), 17, None, "Ada")];
    let query = world.simple(&question(&[AGE], &[(AGE, Some(18), None, &[])]));
    let revealed = world.simple(&question(&[AGE], &[])).reveal(&holder(1), &held).unwrap();
    assert_eq!(world.force(&query, &revealed, &[1], &held), Err(Error::InvalidProof));
}

#[test]
fn another_holders_pseudonym_is_refused() {
    let mut world = World::new();
    let (held, query) =
        ([world.card(&holder(1), 30, None, "Ada")], world.simple(&question(&[], &[])));
    let [own, other] = [1, 2].map(|seed| query.reveal(&holder(seed), &held).unwrap());
    assert_eq!(world.force(&query, &own, &[1], &held), Ok(()));
    assert_eq!(world.force(&query, &other, &[1], &held), Err(Error::InvalidProof));
    assert_eq!(
        world.show(&query, &holder(2), &held),
        Err(quorate_bbs::Error::InvalidSignature.into())
    );
    let identity =
        Revealed { pseudonym: Some(std::array::from_fn(|k| if k == 0 { 0xc0 } else { 0 })), ..own };
    assert_eq!(world.force(&query, &identity, &[1], &held), Err(Error::InvalidProof));
}

/// The honest steps but one: the commitment is to another value than the signed one, so the range
/// and list proofs are valid and only the link can fail.
#[test]
fn a_predicate_on_an_unsigned_value_is_refused() {
    use crate::linked::{self, Fact, Linker, Secrets, Side, Slot, Statement};

    let mut world = World::new();
    let (schema, held) = (world.schema(), world.card(&holder(1), 17, None, "Ada"));
    let messages = schema.messages(&holder(1), &held.contents);
    let slot = Slot { part: 0, position: position(AGE) };
    for (version, (committed, min, valid)) in in_both(|| vec![(17, 17, true), (18, 18, false)]) {
        let fact = Fact::Bound(slot, Side::AtLeast, min, quorate_zk::range::Width::Bits32);
        let statement = Statement::new(version, BINDING, vec![fact], None).unwrap();
        let prover = quorate_bbs::Prover::commit(
            &schema.context,
            &held.signature,
            &messages,
            &[],
            &mut world.rng,
        )
        .unwrap();
        let value = Scalar::from(committed);
        let hidden = |slot: Slot| Some((&value, prover.nonce(slot.position)?));
        let linker =
            Linker::commit(&statement, &Secrets { slot: &hidden, enrolment: None }, &mut world.rng)
                .unwrap();
        let proof = prover.respond(&linker.header);
        let bytes = linker.respond(&[*proof.challenge()]);
        let responses = |slot: Slot| Some((proof.response(slot.position)?, proof.challenge()));
        assert_eq!(
            linked::verify(&statement, &bytes, &responses, |header| proof.verify(header)).is_ok(),
            valid
        );
    }
}

/// The reverse: the link is honest, and the proofs of the facts are for an easier statement.
#[test]
fn the_proofs_of_an_easier_fact_are_refused() {
    use quorate_zk::range::Width;

    use crate::linked::{self, Fact, Linker, Secrets, Side, Slot, Statement};

    let mut world = World::new();
    let (schema, held) = (world.schema(), world.card(&holder(1), 17, None, "Ada"));
    let messages = schema.messages(&holder(1), &held.contents);
    let slot = |part| Slot { part, position: position(AGE) };
    let bound = |part, min| Fact::Bound(slot(part), Side::AtLeast, min, Width::Bits32);
    let list = |value: u64| Fact::OneOf(slot(0), vec![value.into()]);
    // Three runs of bounds, as two credentials with a ticket have.
    let runs = |[a, b, c]: [_; 3]| vec![bound(0, a), bound(1, b), bound(0, c)];
    let cases = || {
        vec![
            (vec![bound(0, 17), list(17)], vec![bound(0, 17), list(17)], true),
            (vec![bound(0, 17)], vec![bound(0, 18)], false),
            (vec![list(17)], vec![list(18)], false),
            (vec![list(17)], vec![list(17), bound(0, 18)], false),
            (runs([17; 3]), runs([17; 3]), true),
            (runs([17; 3]), runs([17, 18, 17]), false),
            (runs([17; 3]), runs([17, 17, 18]), false),
        ]
    };
    for (version, (proved, asked, valid)) in in_both(cases) {
        let [proved, asked] =
            [proved, asked].map(|facts| Statement::new(version, BINDING, facts, None).unwrap());
        let provers = [(); 2].map(|()| {
            let rng = &mut world.rng;
            quorate_bbs::Prover::commit(&schema.context, &held.signature, &messages, &[], rng)
                .unwrap()
        });
        let hidden =
            |slot: Slot| Some((&messages[slot.position], provers[slot.part].nonce(slot.position)?));
        let linker =
            Linker::commit(&proved, &Secrets { slot: &hidden, enrolment: None }, &mut world.rng)
                .unwrap();
        let proofs = provers.map(|prover| prover.respond(&linker.header));
        let bytes = linker.respond(&proofs.each_ref().map(|proof| *proof.challenge()));
        let responses = |slot: Slot| {
            let proof = &proofs[slot.part];
            Some((proof.response(slot.position)?, proof.challenge()))
        };
        let verified = linked::verify(&asked, &bytes, &responses, |header| {
            proofs.iter().try_for_each(|proof| proof.verify(header))
        });
        assert_eq!(verified.is_ok(), valid);
    }
}

#[test]
fn two_holders_cannot_pool_their_credentials() {
    let mut world = World::new();
    let nothing = question(&[], &[]);
    let query = world.query("shop", NOW, &[(&nothing, &[]), (&nothing, &[NAME])]);
    let mut pair = |seed, name| {
        [world.card(&holder(1), 30, None, "Ada"), world.card(&holder(seed), 40, None, name)]
    };
    let (own, pooled, renamed) = (pair(1, "Ada"), pair(2, "Ada"), pair(1, "Eve"));
    let revealed = query.reveal(&holder(1), &own).unwrap();
    assert_eq!(world.force(&query, &revealed, &[1, 1], &own), Ok(()));
    assert_eq!(world.force(&query, &revealed, &[1, 2], &pooled), Err(Error::InvalidProof));
    assert_eq!(world.force(&query, &revealed, &[1, 1], &renamed), Err(Error::InvalidProof));
    assert_eq!(world.show(&query, &holder(1), &renamed), Err(Error::Unsatisfied("name".into())));
}

#[test]
fn a_credential_ends_at_its_expiry() {
    let mut world = World::new();
    let (held, nothing) = ([world.card(&holder(1), 30, None, "Ada")], question(&[], &[]));
    let revealed = world.simple(&nothing).reveal(&holder(1), &held).unwrap();
    for version in VERSIONS {
        let late = world.query("shop", NOW + 1, &[(&nothing, &[])]).with_version(version);
        assert_eq!(world.show(&late, &holder(1), &held), Err(Error::Expired));
        assert_eq!(world.force(&late, &revealed, &[1], &held), Err(Error::InvalidProof));
    }
}

#[test]
fn the_second_credential_ends_at_its_own_expiry() {
    let (mut world, nothing) = (World::new(), question(&[], &[]));
    let held =
        [NOW + 2, NOW + 1].map(|end| world.issue(&holder(1), world.contents(30, None, "Ada", end)));
    for (time, verdict) in [(NOW, Ok(())), (NOW + 1, Err(Error::InvalidProof))] {
        let query = |time| world.query("shop", time, &[(&nothing, &[]), (&nothing, &[])]);
        let (revealed, query) = (query(NOW).reveal(&holder(1), &held).unwrap(), query(time));
        assert_eq!(world.force(&query, &revealed, &[1, 1], &held), verdict);
    }
}

#[test]
fn a_proof_holds_under_its_own_version_only() {
    let mut world = World::new();
    let held = [world.card(&holder(1), 30, Some(1), "Ada")];
    // The second has so many bits that both versions take a Bulletproof.
    for bounds in [&[][..], &[(AGE, Some(18), None, &[][..]), (LEVEL, Some(0), None, &[])]] {
        let queries =
            VERSIONS.map(|version| world.simple(&question(&[], bounds)).with_version(version));
        let revealed = queries[0].reveal(&holder(1), &held).unwrap();
        let proofs = queries
            .each_ref()
            .map(|query| query.present(&holder(1), &held, &mut world.rng).unwrap());
        assert_eq!(proofs[0].len() == proofs[1].len(), !bounds.is_empty());
        for (made, read) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            assert_eq!(queries[read].verify(&revealed, &proofs[made]).is_ok(), made == read);
        }
    }
}

#[test]
fn no_changed_presentation_verifies() {
    VERSIONS.into_iter().for_each(refuses_changes);
}

fn refuses_changes(version: ProofVersion) {
    let mut world = World::new();
    let held = [world.card(&holder(1), 30, Some(-2), "Ada")];
    let asked = question(
        &[LEVEL],
        &[(AGE, Some(18), None, &[]), (NAME, None, None, &[string("Ada"), string("Eve")])],
    );
    let query = world.simple(&asked).with_version(version);
    let revealed = query.reveal(&holder(1), &held).unwrap();
    let proof = query.present(&holder(1), &held, &mut world.rng).unwrap();
    assert!(query.verify(&revealed, &proof).is_ok());
    assert_eq!(
        world.query("other", NOW, &[(&asked, &[])]).with_version(version).verify(&revealed, &proof),
        Err(Error::InvalidProof)
    );
    proptest!(seeded(100), |(at in 0..proof.len(), flip in 1..=255u8)| {
        let mut changed = proof.clone();
        changed[at] ^= flip;
        prop_assert!(query.verify(&revealed, &changed).is_err());
        prop_assert!(query.verify(&revealed, &proof[..at]).is_err());
    });
}

#[test]
fn exactly_the_values_that_were_asked_for_are_revealed() {
    let query = World::new().simple(&question(&[AGE, NAME], &[]));
    let values = [integer(30), string("Ada"), string("Eve")];
    let error = |counts: &[usize]| {
        let answers = Vec::from_iter(counts.iter().map(|&count| values[..count].to_vec()));
        let bytes = Writer::new().value(&answers).flag(true).array([0; 48]).flag(false).finish();
        Revealed::new(&decode(&bytes).unwrap(), &query).err()
    };
    let malformed = |fault| Some(Error::Malformed(Malformed(fault)));
    assert_eq!(error(&[2]), None);
    for count in [0, 1, 3] {
        assert_eq!(error(&[count]), malformed("another number of values than of attributes"));
    }
    for counts in [&[][..], &[2, 2]] {
        assert_eq!(error(counts), malformed("another number of answers than of credentials"));
    }
}
