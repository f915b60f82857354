// A W3C copy as JSON, and the bytes of its `proofValue`.

import { concat, isBytes } from '../runtime/bytes.js';
import { overLimit, QuorateError } from '../runtime/errors.js';
import { fromBase64Url, fromHex, toBase64Url } from '../runtime/text.js';
import { headerOf, isCredentialFirst, namesOf, type Terms, type Values } from './statements.js';

/** The third byte of a `proofValue`. */
const [BASE, DERIVED] = [2, 3];
/** Room for the longest proof and presentation header. */
const MAX_PROOF_VALUE = 2 ** 17;
const MANDATORY_POINTERS = ['/issuer', '/validUntil', '/credentialSubject/type'];
const MANDATORY_INDEXES = [0, 1, 2, 3, 4, 5];

let cbor: Promise<typeof import('cborg')> | undefined;
/** On first use, since loading it needs a `TextEncoder`, which not every test environment has. */
const loadCbor = (): Promise<typeof import('cborg')> =>
  (cbor ??= import('cborg').catch((error: unknown) => {
    cbor = undefined;
    throw error;
  }));

/** A W3C Verifiable Credential 2.0 with a `bbs-2023` proof. Dates and bytes in base64url are strings. */
export interface W3cCredential {
  '@context': [string, { '@vocab': string }];
  /** The second is `urn:quorate:` and the name of the type. */
  type: [string, string];
  /** The committee's BBS key, as a `did:key`. */
  issuer: string;
  validUntil: string;
  credentialSubject: Record<string, string | number | boolean>;
  proof: Record<
    'type' | 'cryptosuite' | 'proofPurpose' | 'verificationMethod' | 'proofValue',
    string
  >;
}

export interface Derivation {
  proof: Uint8Array;
  /** Of the disclosed values, among all. */
  indexes: number[];
  presentationHeader: Uint8Array;
}

export async function baseDocument(
  terms: Terms,
  values: Values,
  signature: Uint8Array,
): Promise<W3cCredential> {
  // Either key labels the credential b0. A random one would mark each holder with one bit.
  const hmacKey = new Uint8Array(32).fill((await isCredentialFirst(terms, values)) ? 3 : 0);
  const parts = [
    signature,
    await headerOf(terms),
    fromHex(terms.committee),
    hmacKey,
    MANDATORY_POINTERS,
  ];
  return documentOf(terms, values, BASE, parts);
}

export async function derivedDocument(
  terms: Terms,
  disclosed: Values,
  { proof, indexes, presentationHeader }: Derivation,
): Promise<W3cCredential> {
  const labels = new Map(((await isCredentialFirst(terms, disclosed)) ? [0, 1] : [1, 0]).entries());
  const parts = [proof, labels, MANDATORY_INDEXES, indexes, presentationHeader];
  return documentOf(terms, disclosed, DERIVED, parts);
}

/** Only the BBS proof is taken from a derived `proofValue`. A verifier works out all the rest. */
export async function proofIn(proofValue: unknown): Promise<Uint8Array> {
  if (typeof proofValue === 'string' && proofValue.length > MAX_PROOF_VALUE)
    throw overLimit(`The proofValue is longer than ${MAX_PROOF_VALUE} characters.`);
  const { decode } = await loadCbor();
  let [kind, parts]: [number?, unknown?] = [];
  try {
    const bytes = fromBase64Url((proofValue as string).slice(1));
    kind = bytes[2];
    parts = decode(bytes.subarray(3), { useMaps: true });
  } catch {
    // Refused below.
  }
  const [proof] = Array.isArray(parts) ? (parts as unknown[]) : [];
  if (kind === DERIVED && isBytes(proof)) return proof;
  const message =
    kind === BASE
      ? 'This is a base credential, which a holder must not show. Its wallet derives one to show.'
      : 'The proofValue is no derived proof of bbs-2023. Holder binding and pseudonyms are not supported.';
  throw new QuorateError('malformed', message);
}

async function documentOf(
  terms: Terms,
  values: Values,
  kind: number,
  parts: unknown[],
): Promise<W3cCredential> {
  const { encode } = await loadCbor();
  const { type, issuer, method, validUntil } = namesOf(terms);
  return {
    '@context': ['https://www.w3.org/ns/credentials/v2', { '@vocab': `${type}#` }],
    type: ['VerifiableCredential', type],
    issuer,
    validUntil,
    credentialSubject: { type: 'Subject', ...(values as W3cCredential['credentialSubject']) },
    proof: {
      type: 'DataIntegrityProof',
      cryptosuite: 'bbs-2023',
      proofPurpose: 'assertionMethod',
      verificationMethod: method,
      proofValue: `u${toBase64Url(concat(Uint8Array.of(0xd9, 0x5d, kind), encode(parts)))}`,
    },
  };
}
