//! Values that stay inside the instance, known to TypeScript by number.
//!
//! A number comes round again only after 2^32 - 1 others, and never while its value is held.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::{ErrorCode, Failure, Outcome, binding, host};

/// Never 0.
pub type Handle = u32;

/// Empty while its value is lent out.
type Slot = Option<Box<dyn Any>>;
pub(crate) type Table = BTreeMap<Handle, Slot>;

thread_local! {
    static SLOTS: RefCell<Table> = const { RefCell::new(Table::new()) };
}

/// The instances of an addon share a thread, so each brings its own table to a call.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn swap(table: &mut Table) {
    SLOTS.with_borrow_mut(|slots| std::mem::swap(slots, table));
}

/// Keeps `value` until it is taken or released.
pub fn insert<T: 'static>(value: T) -> Handle {
    SLOTS.with_borrow_mut(|slots| {
        let mut handle = host::next_handle();
        while handle == 0 || slots.contains_key(&handle) {
            handle = host::next_handle();
        }
        slots.insert(handle, Some(Box::new(value)));
        handle
    })
}

/// Takes the value out, which spends the handle.
pub fn take<T: 'static>(handle: Handle) -> Outcome<T> {
    let value = lend(handle)?;
    release(handle)?;
    Ok(*value)
}

/// Runs `work` on the value. It may use other handles, but not this one.
pub fn with<T: 'static, R>(handle: Handle, work: impl FnOnce(&mut T) -> R) -> Outcome<R> {
    let mut value = lend::<T>(handle)?;
    let result = work(&mut value);
    SLOTS.with_borrow_mut(|slots| {
        if let Some(slot) = slots.get_mut(&handle) {
            *slot = Some(value);
        }
    });
    Ok(result)
}

/// Drops the value behind a handle, if there still is one.
#[binding(release)]
pub fn release(handle: Handle) -> Outcome<()> {
    drop(SLOTS.with_borrow_mut(|slots| slots.remove(&handle)));
    Ok(())
}

fn lend<T: 'static>(handle: Handle) -> Outcome<Box<T>> {
    SLOTS.with_borrow_mut(|slots| {
        let slot = slots.get_mut(&handle).ok_or_else(|| {
            Failure::new(
                ErrorCode::Closed,
                "This object is closed or already used. Create a new one.",
            )
        })?;
        let value =
            slot.take().ok_or_else(|| Failure::new(ErrorCode::Internal, "A handle is in use."))?;
        value.downcast().map_err(|other| {
            *slot = Some(other);
            Failure::new(ErrorCode::Internal, "A handle refers to another kind of value.")
        })
    })
}
