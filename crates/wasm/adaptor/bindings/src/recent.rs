//! The locks used last, with their tables.
//!
//! TypeScript holds each lock as its curve's code followed by its snapshot, where no caller can
//! reach it. So a lock needs no freeing, and outlives both this cache and this instance.

use std::any::Any;
use std::cell::RefCell;

use quorate_adaptor::{Curve, Error, Lock};

use crate::curves;

/// With both of its tables, a lock takes about 240 kB.
const CAPACITY: usize = 32;

struct Entry {
    token: Vec<u8>,
    lock: Box<dyn Any>,
}

thread_local! {
    /// The most recently used comes last.
    static RECENT: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn token<C: Curve>(lock: &Lock<C>) -> Vec<u8> {
    [vec![C::CODE], lock.to_snapshot()].concat()
}

pub(crate) fn curve(token: &[u8]) -> curves::Curve {
    curves::Curve::of_code(token.first().copied())
}

pub(crate) fn with_lock<C: Curve, T>(
    token: &[u8],
    work: impl FnOnce(&mut Lock<C>) -> Result<T, Error>,
) -> Result<T, Error> {
    RECENT.with_borrow_mut(|recent| {
        let mut entry = match recent.iter().rposition(|entry| entry.token == token) {
            Some(index) => recent.remove(index),
            None => {
                let lock = Lock::<C>::from_trusted_snapshot(token.get(1..).unwrap_or_default())?;
                Entry { token: token.to_vec(), lock: Box::new(lock) }
            }
        };
        let result = entry.lock.downcast_mut().ok_or(Error::CurveMismatch("lock")).and_then(work);
        if recent.len() == CAPACITY {
            recent.remove(0);
        }
        recent.push(entry);
        result
    })
}
