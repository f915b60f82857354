use wasm_bindgen::prelude::wasm_bindgen;

/// The deepest binding, an issuer's set-up of a link, uses about 76 kB. Falcon's go deeper, and
/// wipe for themselves.
const DEPTH: usize = 128 * 1024;

/// Overwrites what the last call left on the stack: the copies of secrets that moves and
/// arithmetic make, which no destructor sees. It runs after every binding.
#[wasm_bindgen(js_name = wipeStack)]
#[cfg_attr(not(target_arch = "wasm32"), inline(never))]
pub fn wipe_stack() {
    zeroize::optimization_barrier(&[std::hint::black_box(0_u8); DEPTH]);
}
