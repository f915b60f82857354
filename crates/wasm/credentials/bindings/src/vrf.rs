//! The VRF: asking a committee for an evaluation, and verifying one.

use quorate_curve::decode_g2;
use quorate_threshold::committee::Committee;
use quorate_threshold::issuance::evaluation;
use quorate_threshold::vrf::Evaluation;
use quorate_wasm_shared::{Handle, Outcome, Step, binding, handles, system_rng};

use crate::issuance::{RouteFields, failure};

/// Starts an evaluation. The step has the request for each signer.
#[binding(evaluationRequest)]
pub fn evaluation_request(committee: Handle, input: &[u8], route: RouteFields) -> Outcome<Step> {
    let route = route.check()?;
    let request = |committee: &mut Committee| {
        evaluation::request(committee, input, &route, &mut system_rng())
    };
    handles::with(committee, request)?.map(Step::new).map_err(failure)
}

/// Combines the replies into a verified evaluation.
#[binding(evaluationFinish)]
pub fn evaluation_finish(pending: Handle, replies: Vec<&[u8]>) -> Outcome<Evaluation> {
    handles::take::<evaluation::Pending>(pending)?.finish(&replies).map_err(failure)
}

/// Whether `output` and `proof` are the evaluation of `input`.
#[binding(vrfVerify)]
pub fn verify(key: &[u8], input: &[u8], output: &[u8], proof: &[u8]) -> Outcome<bool> {
    let key = key.try_into().ok().and_then(|key| decode_g2(key).ok());
    let key =
        key.ok_or_else(|| quorate_bbs_bindings::failure(quorate_bbs::Error::InvalidPublicKey))?;
    Ok(Evaluation::verify(&key, input, proof).is_some_and(|evaluation| evaluation.output == output))
}
