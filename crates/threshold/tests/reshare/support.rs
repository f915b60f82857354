//! An operator is named by the number of its [`local_identity`], which it keeps in every roster.

use std::sync::LazyLock;

use quorate_credential::Definition;
use quorate_curve::{Scalar, decode_scalar};
use quorate_testing::rng;
use quorate_threshold::ceremony::{Error, Handover, Message, Plan, Round};
use quorate_threshold::committee::{Member, Membership, Purpose, Roster, Secret};
use quorate_threshold::local::{
    Node, Outcome, local_identity, local_roster, run_locally, run_tampered,
};
use quorate_threshold::reshare::Epochs;
use quorate_threshold::sharing::{MAX_PARTIES, Party};
use quorate_wire::{Writer, decode};

pub const TOLERANCE: u32 = 8;

pub type Inboxes = [Vec<Message>];
pub type Results = Vec<Result<Outcome, Error>>;

/// Operators 1 to 3, with threshold 2.
pub static FIRST: LazyLock<Vec<Membership>> = LazyLock::new(|| run_locally(2, 3, &mut rng(1)));
static CARDS: LazyLock<Roster> = LazyLock::new(|| local_roster(2, MAX_PARTIES));

pub fn party(number: usize) -> Party {
    Party::new(number).expect("the number is valid")
}

pub fn card(operator: usize) -> Member {
    CARDS.members()[operator - 1].clone()
}

pub fn roster(threshold: usize, operators: &[usize]) -> Roster {
    Roster::new(threshold, operators.iter().copied().map(card).collect()).expect("it is valid")
}

/// A credential type without attributes.
pub fn definition(name: &str, valid_for: u32) -> Definition {
    let encoding = Writer::new().bytes(name).u8(0).u32(valid_for).count(0).finish();
    Definition::new(decode(&encoding).expect("it decodes")).expect("it is valid")
}

pub fn share(member: &Membership, purpose: Purpose) -> Scalar {
    let secret = member.secret();
    decode_scalar(&secret[1..].as_chunks().0[purpose as usize]).expect("it is a scalar")
}

/// The participants of a plan. Those listed as in the parent bring their secret from `old`.
pub fn nodes(plan: &Handover, old: &[Membership]) -> Vec<Node> {
    let node = |listed: &Member| {
        let signs = |card: &Member| card.identity.signing_key() == listed.identity.signing_key();
        let operator = CARDS.members().iter().position(signs).expect("it has a card") + 1;
        let mut identity = local_identity(party(operator));
        let seat = plan.parent().roster().members().iter().position(|member| member == listed);
        let secret = seat.map(|index| old[index].secret());
        if let Some(secret) = &secret {
            let secret = Secret::decode(secret).expect("it is valid");
            identity = identity.with_link_key(secret.link_key());
        }
        let epochs = Epochs { highest: 0, tolerance: TOLERANCE };
        Node { plan: Plan::Reshare(plan.clone().into()), identity, secret, epochs }
    };
    plan.participants().iter().map(node).collect()
}

/// Has every role: participants 1 and 3 stay and deal, 2 is new, and 4 deals and leaves.
pub fn usual_plan() -> Handover {
    Handover::new(FIRST[0].committee().clone(), &[1, 2, 3], roster(3, &[2, 4, 3]), vec![])
        .expect("it is valid")
}

/// Every run makes the same random choices, so a cheater can look ahead by running twice.
pub fn run(prepare: impl FnOnce(&mut [Node]), tamper: impl FnMut(Round, &mut Inboxes)) -> Results {
    let mut nodes = nodes(&usual_plan(), &FIRST);
    prepare(&mut nodes);
    run_tampered(nodes, &mut rng(2), tamper)
}

/// The new members after an honest run, in which all participants must get one certificate.
pub fn reshare(plan: &Handover, old: &[Membership], seed: u64) -> Vec<Membership> {
    let outcomes = run_tampered(nodes(plan, old), &mut rng(seed), |_, _| ()).into_iter();
    let outcomes: Vec<_> = outcomes.map(|each| each.expect("honest parties succeed")).collect();
    assert!(outcomes.iter().all(|(committee, _)| *committee == outcomes[0].0));
    outcomes.into_iter().filter_map(|(_, membership)| membership).collect()
}

pub fn errors(results: &Results) -> Vec<Option<Error>> {
    results.iter().map(|result| result.as_ref().err().cloned()).collect()
}
