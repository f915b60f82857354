//! What a WebAssembly instance gives for free: handles of its own, and an end to a panic.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};

use super::Fault;
use crate::handles::{self, Table};
use crate::stack::wipe_stack;

thread_local! {
    static PANICKED_AT: Cell<String> = const { Cell::new(String::new()) };
}

/// Notes where a panic happens. Its message stays behind, since it could quote a secret. Each addon
/// has its own copy of the standard library, so no other's hook is replaced.
pub fn report_panics() {
    set_hook(Box::new(|panic| {
        let Some(location) = panic.location() else { return };
        let place = format!("{}:{}", location.file(), location.line());
        // Fails only while the thread ends.
        let _ = PANICKED_AT.try_with(|noted| noted.set(place));
    }));
}

/// The values behind one instance's handles. A fault drops them, and ends the instance.
pub struct Instance(Cell<Option<Table>>);

impl Instance {
    pub fn new() -> Self {
        Self(Cell::new(Some(Table::new())))
    }

    pub fn run(&self, work: impl FnOnce() -> Result<Vec<u8>, Fault>) -> Result<Vec<u8>, Fault> {
        let mut table = self.0.take().ok_or("it has ended")?;
        handles::swap(&mut table);
        let result = contain(work);
        handles::swap(&mut table);
        self.0.set(Some(table));
        if result.is_err() {
            self.end();
        }
        wipe_stack();
        result
    }

    pub fn end(&self) {
        let _ = contain(|| {
            drop(self.0.take());
            Ok(Vec::new())
        });
    }
}

/// Not inlined, so that all of `work` uses the part of the stack that `wipe_stack` reaches.
#[inline(never)]
fn contain(work: impl FnOnce() -> Result<Vec<u8>, Fault>) -> Result<Vec<u8>, Fault> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(format!("a panic at {}", PANICKED_AT.take())))
}
