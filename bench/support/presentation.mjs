// Our presentation through the public API, with JSON text between wallet and verifier.

import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, QuorateError, Verifier, Wallet } from '@quorate/sdk';

import { attributes, definition, question } from './id-card.mjs';

export const origin = 'https://shop.example';

/** A new wallet with a card from the committee of `file`. */
export async function holderOf(file) {
  const wallet = await Wallet.open({ passphrase: 'benchmark passphrase', store: memoryStore() });
  const committee = await Committee.connect(file);
  await wallet.request({ committee, type: definition, attributes, token: 'holder' });
  committee.close();
  return { wallet, file };
}

/** A card that is not revocable. */
export async function plainCard(type = definition) {
  const local = await startLocalCommittee({ threshold: 2, size: 3, credentials: [type] });
  return holderOf(local.file).finally(() => local.close());
}

/** The request as a verifier of release 0.1.0 writes it, which gets a proof of version 1. */
function asReleased({ credentials: [first], ...request }) {
  return { ...request, credentials: [{ ...first, equal: undefined }] };
}

/** `ask` gives further fields of each request. With `released`, proofs have version 1. */
export function preparePresentation({ wallet, file }, { revocation, store, ask, released } = {}) {
  const verifier = new Verifier({ origin, trust: [file], revocation, store });
  const { disclose } = question;
  return {
    request: () => verifier.createRequest({ ...question, ...ask?.() }),
    present: async (request) =>
      JSON.stringify(await wallet.present(released ? asReleased(request) : request, { origin })),
    async verify(presentation, request) {
      try {
        const proved = await verifier.verify(presentation, { request });
        return disclose.every((name) => proved.attributes[name] === attributes[name]);
      } catch (error) {
        if (error instanceof QuorateError && error.code === 'invalid-proof') return false;
        throw error;
      }
    },
    readdress: (presentation, { nonce }) => JSON.stringify({ ...JSON.parse(presentation), nonce }),
    sizes(presentation, request) {
      const { nonce, credentials, proof } = JSON.parse(presentation);
      const [{ type, committee, attributes: shown }] = credentials;
      const proofBytes = Buffer.from(proof, 'base64url').length;
      const others = [
        Buffer.from(nonce, 'base64url'),
        Buffer.from(committee, 'hex'),
        Buffer.from(type + JSON.stringify(shown)),
      ];
      return {
        proofBytes,
        bytes: proofBytes + Buffer.concat(others).length,
        jsonBytes: Buffer.byteLength(presentation),
        requestBytes: Buffer.byteLength(JSON.stringify(request)),
      };
    },
  };
}
