//! Writes the JavaScript glue of a WebAssembly binary, and the TypeScript of the boundary.

mod boundary;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        // The bundler target writes glue with no loader in it; ours is in packages/sdk/src/runtime.
        ["glue", binary, name, folder] => {
            Bindgen::new().bundler(true)?.input_path(binary).out_name(name).generate(folder)
        }
        ["boundary", crates, folder] => boundary::write(crates, folder.as_ref()),
        _ => bail!("Usage: quorate-bindgen glue BINARY NAME FOLDER | boundary CRATES FOLDER"),
    }
}
