//! The attribute that exports a function from both WebAssembly and a Node addon.

use proc_macro::TokenStream;

/// `#[binding(name)]` exports a function under its JavaScript name: through wasm-bindgen on wasm32,
/// and through the addon in `quorate-wasm-shared` elsewhere. The build declares it in TypeScript.
#[proc_macro_attribute]
pub fn binding(name: TokenStream, function: TokenStream) -> TokenStream {
    let mut words = function.clone().into_iter().map(|token| token.to_string());
    words.find(|word| word == "fn");
    let rust_name = words.next().expect("a binding is a function");
    let exports = format!("::quorate_wasm_shared::export!({name}, {rust_name});");
    let mut output: TokenStream = exports.parse().expect("a binding's name is an identifier");
    output.extend(function);
    output
}
