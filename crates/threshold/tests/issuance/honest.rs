use proptest::prelude::*;
use proptest::sample::subsequence;
use quorate_bbs::{Context, PublicKey, Scheme, Signature, Suite};
use quorate_threshold::issuance::raw::RawOrder;

use crate::network::{Network, order};

pub fn verifies(network: &Network, order: &RawOrder, signature: &Signature) -> bool {
    let key = PublicKey::from_point(*network.committee.public_key(order.scheme.into()));
    let context = Context::new(order.scheme, order.suite, &key, order.header, order.messages.len())
        .expect("the order is valid");
    let scalars: Vec<_> = order.messages.iter().map(|m| context.message_scalar(m)).collect();
    context.verify(signature, &scalars).is_ok()
}

fn committees() -> impl Strategy<Value = (usize, Vec<usize>)> {
    (2..=6usize).prop_flat_map(|n| (Just(n), subsequence(Vec::from_iter(1..=n), 2..=n)))
}

proptest! {
    #![proptest_config(quorate_testing::seeded(12))]

    #[test]
    fn any_signers_sign_any_order(
        (size, set) in committees(),
        slots in prop::collection::vec((any::<Vec<u8>>(), any::<bool>()), 0..6),
        (scheme, suite) in (0..2usize, 0..2usize),
        seed: u64,
    ) {
        let mut network = Network::unlinked(set.len(), size, seed);
        network.link_all(&set);
        let order = RawOrder {
            scheme: Scheme::ALL[scheme],
            suite: Suite::ALL[suite],
            messages: Vec::from_iter(slots.iter().map(|(message, _)| &message[..])),
            hidden: Vec::from_iter((0..slots.len()).filter(|&k| slots[k].1)),
            ..order(Scheme::Bbs, &[])
        };
        let signature = network.sign(&order, &set)?;
        prop_assert!(verifies(&network, &order, &signature));
    }
}

#[test]
fn every_pair_of_three_signs_in_every_mode_with_a_new_e() {
    let mut network = Network::new(2, 3);
    let mut seen = std::collections::BTreeSet::new();
    for set in [[1, 2], [1, 3], [2, 3]] {
        for scheme in Scheme::ALL {
            for hidden in [&[][..], &[0], &[0, 1, 2]] {
                let order = order(scheme, hidden);
                let signature = network.sign(&order, &set).unwrap();
                assert!(verifies(&network, &order, &signature));
                assert!(seen.insert(signature.to_bytes()[48..80].to_vec()));
            }
        }
    }
}

#[test]
fn six_of_thirty_two_sign() {
    let (mut network, order) = (Network::unlinked(6, 32, 1), order(Scheme::Bbs, &[0]));
    let set = [1, 2, 9, 17, 31, 32];
    network.link_all(&set);
    let signature = network.sign(&order, &set).unwrap();
    assert!(verifies(&network, &order, &signature));
}

#[test]
fn a_request_holds_no_hidden_message() {
    let mut network = Network::unlinked(2, 2, 1);
    for scheme in Scheme::ALL {
        let (_, requests) = network.request(&order(scheme, &[0]), &[1, 2]);
        let holds = |text: &[u8]| requests[0].windows(text.len()).any(|window| window == text);
        assert!(holds(b"Ada") && !holds(b"secret"));
    }
}
