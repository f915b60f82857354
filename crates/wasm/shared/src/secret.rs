use std::fmt;
use std::ops::Deref;

use wasm_bindgen::convert::{FromWasmAbi, OptionFromWasmAbi};
use wasm_bindgen::describe::WasmDescribe;
use zeroize::Zeroizing;

/// A `Uint8Array` argument that is wiped on drop and redacted when printed.
pub struct Secret(Zeroizing<Vec<u8>>);

#[cfg(not(target_arch = "wasm32"))]
impl Secret {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self(Zeroizing::new(bytes))
    }
}

impl Deref for Secret {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl WasmDescribe for Secret {
    fn describe() {
        Vec::<u8>::describe();
    }
}

#[allow(unsafe_code)]
impl FromWasmAbi for Secret {
    type Abi = <Vec<u8> as FromWasmAbi>::Abi;

    unsafe fn from_abi(abi: Self::Abi) -> Self {
        // SAFETY: `describe` makes the glue pass exactly what it passes for a `Vec<u8>`.
        Self(Zeroizing::new(unsafe { Vec::from_abi(abi) }))
    }
}

impl OptionFromWasmAbi for Secret {
    fn is_none(abi: &Self::Abi) -> bool {
        <Vec<u8> as OptionFromWasmAbi>::is_none(abi)
    }
}
