//! How a call crosses the boundary. Its arguments come as one encoding. Its answer is a flag for
//! success, and then the result or the [`Failure`](crate::Failure).

use quorate_wire::{Reader, Wire, Writer};

use crate::Outcome;

/// A function whose arguments, of the types `Arguments`, and result can all cross the boundary.
pub trait Function<'a, Arguments> {
    /// Calls it.
    fn apply(self, arguments: &'a [u8]) -> Vec<u8>;
}

macro_rules! functions {
    ($(($($type:ident)*))*) => {$(
        impl<'a, T, R: Wire<'a>, $($type: Wire<'a>),*> Function<'a, ($($type,)*)> for T
        where
            T: FnOnce($($type),*) -> Outcome<R>,
        {
            #[allow(non_snake_case, unused_variables)]
            fn apply(self, arguments: &'a [u8]) -> Vec<u8> {
                let arguments = Reader::whole(arguments, |reader| Ok(($(reader.value::<$type>()?,)*)));
                match arguments.and_then(|($($type,)*)| self($($type),*)) {
                    Ok(result) => Writer::new().flag(true).value(&result).finish(),
                    Err(failure) => Writer::new().flag(false).value(&failure).finish(),
                }
            }
        }
    )*};
}

functions!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// What `#[binding]` expands to.
#[doc(hidden)]
#[macro_export]
macro_rules! export {
    ($name:ident, $function:path) => {
        const _: () = {
            #[cfg_attr(target_arch = "wasm32", ::wasm_bindgen::prelude::wasm_bindgen(js_name = $name))]
            pub fn exported(arguments: &[u8]) -> Vec<u8> {
                $crate::Function::apply($function, arguments)
            }

            #[cfg(not(target_arch = "wasm32"))]
            $crate::addon::submit!($crate::addon::Binding { name: stringify!($name), run: exported });
        };
    };
}
