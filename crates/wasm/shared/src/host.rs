//! What the loader provides to each instance, as `Host` in its TypeScript.

#[cfg(target_arch = "wasm32")]
mod loader {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen(js_namespace = host)]
    extern "C" {
        /// The count is kept outside, so that a handle from a discarded instance means nothing to
        /// its successor.
        #[wasm_bindgen(js_name = nextHandle)]
        pub fn next_handle() -> u32;

        fn panicked(file: &str, line: u32);
    }

    /// Reports where a panic happened. Its message stays behind, since it could quote a secret.
    #[wasm_bindgen(start, private)]
    fn report_panics() {
        std::panic::set_hook(Box::new(|panic| {
            if let Some(location) = panic.location() {
                panicked(location.file(), location.line());
            }
        }));
    }
}

#[cfg(target_arch = "wasm32")]
pub use loader::next_handle;

#[cfg(not(target_arch = "wasm32"))]
pub fn next_handle() -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering};

    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
