//! The attribute that exports a function from both WebAssembly and a Node addon.

use proc_macro::TokenStream;

/// `#[binding(name)]` exports a function under its JavaScript name: through wasm-bindgen on wasm32,
/// and through the addon in `quorate-wasm-shared` elsewhere.
#[proc_macro_attribute]
pub fn binding(name: TokenStream, function: TokenStream) -> TokenStream {
    let mut words = function.clone().into_iter().map(|token| token.to_string());
    words.find(|word| word == "fn");
    let rust_name = words.next().expect("a binding is a function");
    let exports = format!(
        r#"#[cfg(not(target_arch = "wasm32"))]
        ::quorate_wasm_shared::export!({name}, {rust_name});
        #[cfg_attr(target_arch = "wasm32", ::wasm_bindgen::prelude::wasm_bindgen(js_name = {name}))]"#
    );
    let mut output: TokenStream = exports.parse().expect("a binding's name is an identifier");
    output.extend(function);
    output
}
