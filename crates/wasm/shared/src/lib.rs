//! What the WebAssembly bindings of all areas have in common.
