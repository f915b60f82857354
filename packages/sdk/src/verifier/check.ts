import { fromBase64Url, fromHex } from '../bytes.js';
import { attributesOf, quote } from '../credential/definition.js';
import { disclosedBy } from '../credential/question.js';
import {
  encodeQuery,
  type Presentation,
  type PresentationRequest,
  type RequestedCredential,
  type Schema,
} from '../credential/query.js';
import type { Attributes } from '../credential/types.js';
import { decodeValues, valuesFromJson } from '../credential/values.js';
import { QuorateError } from '../errors.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../wire.js';

/** What a presentation proved of one credential. */
export interface VerifiedCredential<Disclosed = Attributes> {
  type: string;
  /** The BBS public key, in hex, of the committee that issued it. */
  committee: string;
  /** The disclosed values. An optional attribute that is proved absent is left out. */
  attributes: Disclosed;
}

/**
 * Checks a presentation against the verifier's own request. `headers` holds the presentation
 * header of the CFRG proofs, then the header of each.
 */
export async function checkPresentation(
  presentation: Presentation,
  request: PresentationRequest<unknown>,
  origin: string,
  trusted: readonly Schema[],
): Promise<{ proved: VerifiedCredential[]; headers: Uint8Array }> {
  const { pseudonym, proof } = presentation;
  if (presentation.credentials.length !== request.credentials.length)
    throw mismatch('has another number of credentials');
  if (!pseudonym !== !request.pseudonym)
    throw mismatch(pseudonym ? 'adds a pseudonym' : 'lacks the pseudonym');

  const revealed = new Writer();
  const parts = presentation.credentials.map(({ type, committee, attributes: shown }, k) => {
    const asked = request.credentials[k] as RequestedCredential;
    if (type !== asked.type) {
      throw new QuorateError(
        'unknown-type',
        `The presentation is of ${quote(type)}, not "${asked.type}".`,
      );
    }
    const schema = trusted.find(
      (each) => each.committee === committee && each.definition.type === type,
    );
    if (!schema || !asked.committees.includes(committee)) {
      throw new QuorateError(
        'untrusted-committee',
        `The "${type}" is from a committee that is not trusted for it.`,
      );
    }
    const disclosed = disclosedBy(attributesOf(schema.definition), asked);
    const extra = Object.keys(shown).find((name) => !disclosed.some((each) => each.name === name));
    if (extra !== undefined) throw mismatch(`adds ${quote(extra)}`);
    const missing = disclosed.find(({ name }) => !Object.hasOwn(shown, name));
    if (missing) throw mismatch(`lacks "${missing.name}"`);
    const values = valuesFromJson(disclosed, shown);
    for (const value of values) revealed.bytes(value);
    return { schema, disclosed, values };
  });
  revealed.optional(pseudonym || undefined, (_, hex) => revealed.array(fromHex(hex)));

  const query = encodeQuery(
    request,
    origin,
    parts.map(({ schema }) => schema),
  );
  const headers = await credentials.call(
    'presentationVerify',
    query,
    revealed.finish(),
    fromBase64Url(proof, 'The proof'),
  );
  const proved = parts.map(({ schema: { definition, committee }, disclosed, values }) => ({
    type: definition.type,
    committee,
    attributes: decodeValues(disclosed, values),
  }));
  return { proved, headers };
}

function mismatch(fault: string): QuorateError {
  return new QuorateError(
    'invalid-presentation',
    `The presentation does not answer the request: it ${fault}.`,
  );
}
