use quorate_curve::{Field, G1Affine, Scalar, random_nonzero_scalar, sum_secret};
use quorate_zk::linear::{Witness, Witnesses, first_message};
use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Proof, challenge, to_affine};
use crate::statement::Statement;
use crate::{Context, Error, Signature};

/// A disclosure proof that waits for its presentation header.
pub struct Prover<'a> {
    statement: Statement<'a>,
    /// `Abar`, `Bbar` and `D`.
    points: [G1Affine; 3],
    /// `T1` and `T2`.
    first_messages: [G1Affine; 2],
    /// `e`, `-r1` and `-r3`.
    witnesses: [Witness; 3],
    hidden: Witnesses,
}

impl<'a> Prover<'a> {
    /// The draft's "Proof Initialization", disclosing the given positions, in any order.
    ///
    /// Refuses an invalid signature, because a signer could recognise proofs of one that it had
    /// crafted. That costs a pairing check, unless the signature is among the last 64 that were
    /// verified or proved with this context and these messages.
    pub fn commit(
        context: &'a Context,
        signature: &Signature,
        messages: &[Scalar],
        disclosed: &[usize],
        rng: &mut impl CryptoRng,
    ) -> Result<Self, Error> {
        let slots = context.signed_slots(signature, messages)?;
        let statement = Statement::select(context, &slots, disclosed)?;

        // Drawn in the draft's order, on which its test vectors depend.
        let r1 = Zeroizing::new(random_nonzero_scalar(rng));
        let r2 = Zeroizing::new(random_nonzero_scalar(rng));
        let r3 = Zeroizing::new(r2.invert().expect("r2 is not zero"));
        let witnesses = [signature.e, -*r1, -*r3].map(|value| Witness::new(value, rng));
        let hidden = statement.witnesses(&slots, rng);

        let d = sum_secret(context.base_terms(&slots, *r2));
        let a_bar = sum_secret([(signature.a.into(), *r1 * *r2)]);
        let b_bar = sum_secret([(d.into(), *r1), (a_bar.into(), -signature.e)]);
        let [for_e, for_r1, for_r3] = &witnesses;
        let t1 = first_message([(a_bar.into(), for_e), (d.into(), for_r1)]);
        let t2 =
            first_message(statement.hidden_terms(hidden.as_slice()).chain([(d.into(), for_r3)]));
        let [a_bar, b_bar, d, t1, t2] = to_affine([a_bar, b_bar, d, t1, t2]);

        // This is the signature's equation, multiplied by r1 * r2.
        context.ensure_verified(signature, &slots, || context.key.cancels(&a_bar, &-b_bar))?;
        Ok(Self {
            statement,
            points: [a_bar, b_bar, d],
            first_messages: [t1, t2],
            witnesses,
            hidden,
        })
    }

    /// The secret nonce of the message at `position`, if that is hidden.
    pub fn nonce(&self, position: usize) -> Option<&Scalar> {
        self.statement.nonce(&self.hidden, position)
    }

    /// The draft's "Challenge Calculation" and "Proof Finalization".
    pub fn respond(self, presentation_header: &[u8]) -> Proof<'a> {
        let Self { statement, points, first_messages, witnesses, hidden } = self;
        let challenge = challenge(&statement, &points, &first_messages, presentation_header);
        let responses = witnesses.map(|witness| witness.respond(&challenge));
        let hidden_responses = hidden.respond(&challenge);
        Proof { statement, points, responses, hidden_responses, challenge }
    }
}

#[cfg(test)]
mod tests {
    use quorate_curve::CurveAffine;
    use quorate_testing::rng;

    use super::*;
    use crate::{Scheme, SecretKey, Suite};

    #[test]
    fn only_the_pairing_stops_a_prover_who_has_no_signature() {
        let (rng, messages) = (&mut rng(1), [Scalar::ONE]);
        let key = SecretKey::generate(Suite::Sha256, rng).unwrap().public_key();
        for scheme in Scheme::ALL {
            let context = Context::new(scheme, Suite::Sha256, &key, &[], 1).unwrap();
            let forged =
                Signature { scheme, a: G1Affine::generator(), e: Scalar::ONE, s: Scalar::ONE };
            // A cheater skips the prover's own check.
            let slots = context.signed_slots(&forged, &messages).unwrap();
            context.ensure_verified(&forged, &slots, || true).unwrap();

            let proof =
                Prover::commit(&context, &forged, &messages, &[], rng).unwrap().respond(&[]);
            assert_eq!(proof.verify_relations(&[]).unwrap().verify(), Err(Error::InvalidProof));
            assert_eq!(proof.verify(&[]), Err(Error::InvalidProof));
            assert_eq!(context.verify(&forged, &messages), Err(Error::InvalidSignature));
        }
    }
}
