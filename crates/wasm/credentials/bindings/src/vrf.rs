//! The VRF: asking a committee for an evaluation, and verifying one.

use quorate_curve::decode_g2;
use quorate_threshold::committee::Committee;
use quorate_threshold::issuance::evaluation;
use quorate_threshold::vrf::Evaluation;
use quorate_wasm_shared::{Outcome, Secret, binding, handles, messages, step, system_rng};

use crate::issuance::{failure, read_route};

/// Starts an evaluation, and gives a step.
#[binding(evaluationRequest)]
pub fn evaluation_request(committee: u32, input: Secret, route: &[u8]) -> Outcome<Vec<u8>> {
    let route = read_route(route)?;
    let request = |committee: &mut Committee| {
        evaluation::request(committee, &input, &route, &mut system_rng())
    };
    handles::with(committee, request)?.map(step).map_err(failure)
}

/// Combines the replies. Gives the output, then its verified proof.
#[binding(evaluationFinish)]
pub fn evaluation_finish(pending: u32, packed: &[u8]) -> Outcome<Vec<u8>> {
    let pending: evaluation::Pending = handles::take(pending)?;
    let Evaluation { output, proof } = pending.finish(&messages(packed)?).map_err(failure)?;
    Ok([&output[..], &proof].concat())
}

/// Whether `output` and `proof` are the evaluation of `input`.
#[binding(vrfVerify)]
pub fn verify(key: &[u8], input: Secret, output: &[u8], proof: &[u8]) -> Outcome<bool> {
    let key = key.try_into().ok().and_then(|key| decode_g2(key).ok());
    let key = key.ok_or_else(|| crate::bbs::failure(quorate_bbs::Error::InvalidPublicKey))?;
    Ok(Evaluation::verify(&key, &input, proof)
        .is_some_and(|evaluation| evaluation.output == output))
}
