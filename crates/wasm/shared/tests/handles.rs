//! The table of handles and the source of randomness.

use std::rc::Rc;

use quorate_wasm_shared::{handles, system_rng};
use rand_core::Rng;

#[test]
fn a_taken_handle_is_spent_and_not_given_out_again() {
    let first = handles::insert(7_u8);
    assert_eq!(handles::take::<u8>(first), Ok(7));
    assert_ne!(handles::insert(8_u8), first);
    assert!(handles::take::<u8>(first).is_err());
}

#[test]
fn asking_for_the_wrong_type_leaves_the_value_in_place() {
    let handle = handles::insert(7_u8);
    assert!(handles::take::<u16>(handle).is_err());
    assert!(handles::with(handle, |_: &mut u16| ()).is_err());
    assert_eq!(handles::take::<u8>(handle), Ok(7));
}

#[test]
fn loans_nest_for_different_handles_only() {
    let (outer, inner) = (handles::insert(1_u8), handles::insert(2_u8));
    let nested = handles::with(outer, |sum: &mut u8| {
        assert!(handles::take::<u8>(outer).is_err());
        handles::with(inner, |term: &mut u8| *sum += *term)
    });
    assert_eq!(nested, Ok(Ok(())));
    assert_eq!(handles::take::<u8>(outer), Ok(3));
}

#[test]
fn release_drops_the_value_and_may_be_repeated() {
    let value = Rc::new(());
    let handle = handles::insert(Rc::clone(&value));
    assert_eq!(handles::release(handle), Ok(()));
    assert_eq!(handles::release(handle), Ok(()));
    assert_eq!(Rc::strong_count(&value), 1);
}

#[test]
fn each_generator_has_its_own_seed() {
    assert_ne!(system_rng().next_u64(), system_rng().next_u64());
}
