// Digital Bazaar's bbs-2023, with a document loader that knows the W3C's context and `did:key`.

import {
  createDiscloseCryptosuite,
  createVerifyCryptosuite,
} from '@digitalbazaar/bbs-2023-cryptosuite';
import { contexts } from '@digitalbazaar/credentials-context';
import { DataIntegrityProof } from '@digitalbazaar/data-integrity';
import jsigs from 'jsonld-signatures';

function resolve(url) {
  if (contexts.has(url)) return contexts.get(url);
  const [did, fragment] = url.split('#');
  if (!did.startsWith('did:key:')) throw new Error(`No document for ${url}`);
  const key = did.slice('did:key:'.length);
  const id = `${did}#${key}`;
  return fragment
    ? {
        '@context': 'https://w3id.org/security/multikey/v1',
        type: 'Multikey',
        id,
        controller: did,
        publicKeyMultibase: key,
      }
    : { '@context': 'https://www.w3.org/ns/did/v1', id: did, assertionMethod: [id] };
}

const documentLoader = async (url) => ({
  contextUrl: null,
  documentUrl: url,
  document: resolve(url),
});
const purpose = new jsigs.purposes.AssertionProofPurpose();

export function derive(base, disclose, presentationHeader) {
  const selectivePointers = disclose.map((name) => `/credentialSubject/${name}`);
  const cryptosuite = createDiscloseCryptosuite({ selectivePointers, presentationHeader });
  return jsigs.derive(base, {
    suite: new DataIntegrityProof({ cryptosuite }),
    purpose,
    documentLoader,
  });
}

export async function verify(derived, expectedPresentationHeader) {
  const cryptosuite = createVerifyCryptosuite({ expectedPresentationHeader });
  const suite = new DataIntegrityProof({ cryptosuite });
  return (await jsigs.verify(derived, { suite, purpose, documentLoader })).verified;
}
