use super::*;

fn shown(world: &World, disclose: &[usize], contents: &Contents) -> Shown {
    let definition = world.schema().definition;
    let question =
        Question::new(decode(&question(disclose, &[])).expect("it decodes"), &definition).unwrap();
    Shown { answer: question.answer(&definition, contents).unwrap(), question }
}

#[test]
fn a_signer_sees_what_the_definition_says_and_no_more() {
    let world = World::new();
    let (schema, contents) = (world.schema(), world.contents(30, None, "Ada", NOW));
    let applicant = Applicant::new(
        world.schema(),
        &holder(1),
        world.contents(30, None, "Ada", NOW),
        false,
        &[2; 32],
    )
    .unwrap();
    let check = |shown: Shown| {
        let evidence = applicant.prove(&holder(1), &shown, &BINDING, &mut rng(2))?;
        applicant.application.check(&schema, 1, &evidence, &BINDING).map(drop)
    };
    assert_eq!(check(shown(&world, &[LEVEL, NAME], &contents)), Ok(()));
    assert!(
        matches!(check(shown(&world, &[LEVEL], &contents)), Err(Error::Question(name, _)) if name == "name")
    );
    assert!(
        matches!(check(shown(&world, &[AGE, LEVEL, NAME], &contents)), Err(Error::Question(name, _)) if name == "age")
    );
    let lie = shown(&world, &[LEVEL, NAME], &world.contents(30, None, "Eve", NOW));
    assert_eq!(check(lie), Err(Error::InvalidProof));
}

#[test]
fn a_signer_is_not_made_to_check_long_lists() {
    let world = World::new();
    let definition = world.schema().definition;
    let lists = [
        Vec::from_iter((0..200).map(integer)),
        Vec::from_iter((0..200).map(|k| string(&k.to_string()))),
    ];
    let asked = question(&[], &[(AGE, None, None, &lists[0]), (NAME, None, None, &lists[1])]);
    let shown = Shown {
        question: Question::new(decode(&asked).expect("it decodes"), &definition).unwrap(),
        answer: vec![],
    };
    let applicant = Applicant::new(
        world.schema(),
        &holder(1),
        world.contents(30, None, "7", NOW),
        false,
        &[2; 32],
    )
    .unwrap();
    assert_eq!(
        applicant.prove(&holder(1), &shown, &BINDING, &mut rng(3)),
        Err(Error::TooManyPredicates)
    );
}

#[test]
fn an_applicant_cannot_change_the_secret_the_expiry_or_the_size_of_a_hidden_number() {
    let world = World::new();
    let shown = shown(&world, &[LEVEL, NAME], &world.contents(30, None, "Ada", NOW));
    let apply = |enrolled: u8, cheat: &dyn Fn(&mut Applicant)| {
        let mut applicant = Applicant::new(
            world.schema(),
            &holder(1),
            world.contents(30, None, "Ada", NOW),
            true,
            &[2; 32],
        )?;
        cheat(&mut applicant);
        let evidence = applicant.prove(&holder(enrolled), &shown, &BINDING, &mut rng(3))?;
        applicant.application.check(&world.schema(), 1, &evidence, &BINDING).map(drop)
    };
    assert_eq!(apply(1, &|_| ()), Ok(()));
    let enrolled = holder(2).commitment(&world.schema().committee);
    assert_eq!(
        apply(2, &|applicant| applicant.application.enrolled = Some(enrolled)),
        Err(Error::InvalidProof)
    );
    assert_eq!(
        apply(1, &|applicant| applicant.application.enrolled = Some(enrolled)),
        Err(Error::InvalidProof)
    );
    assert_eq!(apply(1, &|applicant| applicant.application.expires -= 1), Err(Error::InvalidProof));
    let huge = Scalar::from(u64::MAX).square();
    assert_eq!(
        apply(1, &|applicant| applicant.messages[position(AGE)] = huge),
        Err(Error::InvalidProof)
    );
}

#[test]
fn contents_have_exactly_one_value_for_each_attribute() {
    let definition = World::new().schema().definition;
    let values = [integer(30), integer(1), string("Ada"), string("Eve")];
    let error = |count: usize| {
        let values = values[..count].iter().map(Vec::as_slice).collect();
        Contents::new(&ContentsFields { expires: NOW, values, handle: None }, &definition).err()
    };
    assert_eq!(error(3), None);
    for count in [0, 2, 4] {
        assert_eq!(
            error(count),
            Some(Malformed("another number of values than of attributes").into())
        );
    }
}
