//! The wire reader, BLS12-381 encodings, and BBS keys, signatures, proofs and blind requests.

#![no_main]

use quorate_bbs::blind::{Holder, RequestProof};
use quorate_bbs::{Context, Proof, Prover, PublicKey, Scheme, SecretKey, Signature, Suite};
use quorate_fuzz::{Case, keep, rng, target};
use quorate_wire::{Malformed, Reader, Writer};

target!(cases);

const BINDING: [u8; 32] = [1; 32];

fn cases() -> Vec<Case> {
    let key = SecretKey::generate(Suite::Sha256, &mut rng(1)).unwrap();
    let mut cases = vec![
        wire(),
        Case::canonical("secret key", key.to_bytes(), |bytes| {
            Some(SecretKey::from_bytes(bytes).ok()?.to_bytes())
        }),
        Case::canonical("public key", key.public_key().to_bytes(), |bytes| {
            Some(PublicKey::from_bytes(bytes).ok()?.to_bytes())
        }),
    ];
    cases.extend(Scheme::ALL.into_iter().flat_map(|scheme| of_scheme(scheme, &key)));
    cases
}

/// Each field's tag says which of the reader's methods reads it.
fn wire() -> Case {
    let mut honest = Writer::new();
    honest.u8(0).u8(1).u8(1).u32(2).u8(2).u64(3).u8(3).count(4).u8(4).flag(true);
    honest.u8(5).bytes([5]).u8(6).bytes("é").u8(7).array([7; 3]);
    honest.u8(8).list([[8], [9]], Writer::bytes).u8(9).optional(Some(10), Writer::u32);
    Case::canonical("record", honest.finish(), |bytes| {
        let recode = |reader: &mut Reader| {
            let mut writer = Writer::new();
            while !reader.is_empty() {
                let tag = reader.u8()?;
                writer.u8(tag);
                match tag {
                    0 => writer.u8(reader.version(1).map(|()| 1)?),
                    1 => writer.u32(reader.u32()?),
                    2 => writer.u64(reader.u64()?),
                    3 => writer.count(reader.count()?),
                    4 => writer.flag(reader.flag()?),
                    5 => writer.bytes(reader.bytes()?),
                    6 => writer.bytes(reader.text()?),
                    7 => writer.array(reader.array::<3>()?),
                    8 => writer.list(reader.list(64, Reader::bytes)?, Writer::bytes),
                    9 => writer.optional(reader.optional(Reader::u32)?, Writer::u32),
                    _ => writer.array(reader.rest()),
                };
            }
            Ok::<_, Malformed>(writer.finish())
        };
        Reader::whole(bytes, recode).ok()
    })
}

fn of_scheme(scheme: Scheme, key: &SecretKey) -> Vec<Case> {
    let rng = &mut rng(2);
    let context = keep(Context::new(scheme, Suite::Sha256, &key.public_key(), b"", 3).unwrap());
    let messages = [b"a", b"b", b"c"].map(|message| context.message_scalar(message));
    let shown = [(1, messages[1])];
    let signature = context.sign(key, &messages, rng).unwrap();
    let proof = Prover::commit(context, &signature, &messages, &[1], rng).unwrap().respond(b"");
    let holder = Holder::seeded(context, &messages, &[3; 32]).unwrap();
    let commitment = holder.commitment().unwrap().to_compressed();
    let request = [
        &commitment[..],
        &holder
            .commit(context, &[1], rng)
            .map(|prover| prover.respond(&BINDING).to_bytes())
            .unwrap(),
    ]
    .concat();
    vec![
        Case::unforgeable("signature", signature.to_bytes(), move |bytes| {
            let signature = Signature::from_bytes(scheme, bytes).ok()?;
            assert_eq!(signature.to_bytes(), bytes);
            context.verify(&signature, &messages).ok()
        }),
        Case::unforgeable("proof", proof.to_bytes(), move |bytes| {
            let count = Proof::message_count(scheme, bytes, shown.len());
            let proof = Proof::parse(context, &shown, bytes).ok()?;
            assert_eq!(count.ok(), Some(messages.len()));
            assert_eq!(proof.to_bytes(), bytes);
            proof.verify(b"").ok()
        }),
        Case::unforgeable("blind request", request, move |bytes| {
            let (commitment, bytes) = bytes.split_first_chunk()?;
            let proof = RequestProof::parse(context, commitment, &shown, bytes).ok()?;
            assert_eq!(proof.to_bytes(), bytes);
            proof.verify(&BINDING).ok()
        }),
    ]
}
