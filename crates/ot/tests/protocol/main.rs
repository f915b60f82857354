//! The whole protocol through its public interface.

mod cheating;
mod honest;
mod plain;

use quorate_curve::Scalar;
use quorate_ot::{Alice, AliceSetup, Bob, Extension, Multiplication};
use quorate_testing::rng;
use quorate_wire::Digest;

const PAIR: Digest = [1; 32];
const SID: Digest = [2; 32];

fn set_up(seed: u64) -> (Alice, Bob) {
    let rng = &mut rng(seed);
    let (setup, points) = AliceSetup::begin(&PAIR, rng);
    let (bob, trees) = Bob::set_up(&PAIR, &points, rng).expect("the points are honest");
    (setup.finish(&trees).expect("the trees are honest"), bob)
}

/// Multiplies honestly up to Bob's last step. Returns Bob's state, `c` and Alice's message.
fn exchange(
    (alice, bob): &(Alice, Bob),
    a: Scalar,
    b: Scalar,
    seed: u64,
) -> (Multiplication, Scalar, Vec<u8>) {
    let rng = &mut rng(seed);
    let (multiplication, first) = bob.start(&SID, &b, rng);
    let first = Extension::parse(&first).expect("the message is well formed");
    let (c, second) = alice.respond(&SID, &first, &a, rng).expect("Bob is honest");
    (multiplication, *c, second)
}
