//! Makes an area, compiled for the host, a Node addon with the same bindings as its WebAssembly.

mod instance;
mod node;
mod value;

pub use inventory::submit;
pub use value::{Fault, Function, Value};

/// A function that JavaScript can call.
pub struct Binding {
    /// Its name in JavaScript.
    pub name: &'static str,
    /// Converts the arguments, calls it, and converts the result.
    pub run: fn(&[Value]) -> Result<Value, Fault>,
}

inventory::collect!(Binding);

/// What `#[binding]` expands to outside WebAssembly.
#[doc(hidden)]
#[macro_export]
macro_rules! export {
    ($name:ident, $function:path) => {
        $crate::addon::submit!($crate::addon::Binding {
            name: stringify!($name),
            run: |arguments| $crate::addon::Function::apply($function, arguments),
        });
    };
}

export!(release, crate::handles::release);
export!(probePanic, probe_panic);

/// Lets tests see what a panic does in the very binary that ships, since no input causes one.
fn probe_panic() -> crate::Outcome<()> {
    panic!("a message that must not leave the addon")
}
