//! A committee of two, its ceremonies, and a request to it.

use quorate_bbs::{Scheme, Suite};
use quorate_threshold::ceremony::{Handover, Message, Plan, Round};
use quorate_threshold::committee::{Membership, Roster};
use quorate_threshold::issuance::{Addressee, Route, raw};
use quorate_threshold::local::{
    Node, Outcome, local_identity, local_roster, run_roster, run_tampered,
};
use quorate_threshold::reshare::Epochs;
use quorate_threshold::sharing::Party;

use crate::credential::{NOW, definition};
use crate::rng;

/// Two raw messages, the first of them hidden.
pub fn raw_order() -> raw::RawOrder<'static> {
    raw::RawOrder {
        scheme: Scheme::BbsPlus,
        suite: Suite::Sha256,
        header: b"header",
        messages: vec![b"secret", b"Ada"],
        hidden: vec![0],
        blinding: &[1; 32],
    }
}

/// Both members.
pub fn parties() -> [Party; 2] {
    [1, 2].map(|number| Party::new(number).expect("the number is in range"))
}

/// To both members. With their mask offers, the signature is hidden from them.
pub fn route(mask_offers: [Option<&[u8]>; 2]) -> Route<'_> {
    let addressee =
        |(party, mask_offer)| Addressee { party, replica: 1, token: "token", mask_offer };
    let signers = parties().into_iter().zip(mask_offers).map(addressee).collect();
    Route { signers, expires: NOW + 60 }
}

/// The second member has two replicas.
pub fn roster() -> Roster {
    let mut members = local_roster(2, 2).members().to_vec();
    members[1].replicas.push("ws://[::1]:8080/second".into());
    let roster = Roster::new(2, members).expect("the roster is valid");
    roster.issuing(vec![definition(Scheme::Bbs)]).expect("the definition fits")
}

/// Key generation. `deliver` carries what the second member sends to the first.
pub fn generate(deliver: impl FnMut(&[u8]) -> Vec<u8>) -> Option<Vec<Membership>> {
    run_roster(&roster(), &mut rng(1), to_first(deliver)).into_iter().map(Result::ok).collect()
}

/// A refresh, carried as for [`generate`].
pub fn refresh(
    members: &[Membership],
    deliver: impl FnMut(&[u8]) -> Vec<u8>,
) -> Option<Vec<Outcome>> {
    let plan = Handover::new(members[0].committee().clone(), &[1, 2], roster(), vec![]);
    let plan = Plan::Reshare(plan.expect("it is valid").into());
    let node = |member: &Membership| Node {
        plan: plan.clone(),
        identity: local_identity(member.party()),
        secret: Some(member.secret()),
        epochs: Epochs { highest: 1, tolerance: 8 },
    };
    let nodes = members.iter().map(node).collect();
    let outcomes = run_tampered(nodes, &mut rng(2), to_first(deliver));
    outcomes.into_iter().map(Result::ok).collect()
}

fn to_first(mut deliver: impl FnMut(&[u8]) -> Vec<u8>) -> impl FnMut(Round, &mut [Vec<Message>]) {
    move |_, inboxes| {
        for message in &mut inboxes[0] {
            message.bytes = deliver(&message.bytes).into();
        }
    }
}
