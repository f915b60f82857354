//! Checking a committee's list of revoked handles.

use quorate_credential::revocation::read_list;
use quorate_curve::{SCALAR_BYTES, decode_scalar};
use quorate_wasm_shared::{Outcome, binding};
use quorate_wire::Digest;

use crate::presentation::failure;

/// Checks that a file is the list with this digest, and then says of each handle whether it is listed.
#[binding(listCheck)]
pub fn list_check(
    file: &[u8],
    digest: Digest,
    handles: Vec<&[u8; SCALAR_BYTES]>,
) -> Outcome<Vec<bool>> {
    let list = read_list(file, &digest).map_err(failure)?;
    handles.into_iter().map(|handle| Ok(list.has_root(&decode_scalar(handle)?))).collect()
}
