// Our presentation through the public API, with JSON text between wallet and verifier.

import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, QuorateError, Verifier, Wallet } from '@quorate/sdk';

const origin = 'https://shop.example';

export async function preparePresentation({ definition, attributes, disclose, prove }) {
  const wallet = await Wallet.open({ passphrase: 'benchmark passphrase', store: memoryStore() });
  const local = await startLocalCommittee({ threshold: 2, size: 3, credentials: [definition] });
  const committee = await Committee.connect(local.file);
  await wallet.request({ committee, type: definition, attributes });
  committee.close();
  await local.close();
  const verifier = new Verifier({ origin, trust: [local.file] });
  return {
    request: () => verifier.createRequest({ type: definition, disclose, prove }),
    present: async (request) => JSON.stringify(await wallet.present(request, { origin })),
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
    sizes(presentation) {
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
      };
    },
  };
}
