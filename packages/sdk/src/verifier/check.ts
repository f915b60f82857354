import { verifying } from '#threads';

import { fromBase64Url, fromHex } from '../runtime/text.js';
import { attributesOf, laterVersion, quote, versionOf } from '../credential/definition.js';
import { digestOf } from '../credential/heads.js';
import { disclosedBy } from '../credential/question.js';
import {
  acceptorFor,
  offeredVersion,
  proofVersion,
  queryFields,
  type Presentation,
  type PresentationRequest,
  type RequestedCredential,
  type Schema,
} from '../credential/query.js';
import { differ, distinguishing } from '../credential/repeats.js';
import type { Attributes } from '../credential/types.js';
import { decodeValues, valuesFromJson, valuesToJson } from '../credential/values.js';
import { QuorateError } from '../runtime/errors.js';
import type { ProofHeaders } from '../generated/types.js';
import type { RevocationLists } from './revocation.js';

/** What a presentation proved of one credential. */
export interface VerifiedCredential<Disclosed = Attributes, SelfAsserted = Attributes> {
  type: string;
  /** Of the type, if it is not the first. */
  version?: number;
  /** The BBS public key, in hex, of the committee that issued it. */
  committee: string;
  /** The disclosed values that issuers checked. An optional one that is proved absent is left out. */
  attributes: Disclosed;
  /** The disclosed values that the holder chose, and nobody checked. */
  selfAsserted: SelfAsserted;
}

/** Checks a presentation against the verifier's own request. */
export async function checkPresentation(
  presentation: Presentation,
  request: PresentationRequest<unknown, unknown>,
  origin: string,
  trusted: readonly Schema[],
  source?: RevocationLists,
): Promise<{ proved: VerifiedCredential[]; headers: ProofHeaders }> {
  const { pseudonym, ticket, proof } = presentation;
  if (presentation.credentials.length !== request.credentials.length)
    throw mismatch('has another number of credentials');
  if (!pseudonym !== !request.pseudonym)
    throw mismatch(pseudonym ? 'adds a pseudonym' : 'lacks the pseudonym');
  if (!ticket !== !request.ticket) throw mismatch(ticket ? 'adds a ticket' : 'lacks the ticket');
  if (presentation.version > offeredVersion(request))
    throw mismatch('has a version that was not offered');

  const parts = presentation.credentials.map((entry, k) => {
    const { type, committee, attributes: shown } = entry;
    const asked = request.credentials[k] as RequestedCredential;
    if (type !== asked.type) {
      const message = `The presentation is of ${quote(type)}, not "${asked.type}".`;
      throw new QuorateError('unknown-type', message);
    }
    const schema = trusted
      .filter(acceptorFor(asked))
      .find(
        (each) => each.committee === committee && versionOf(each.definition) === versionOf(entry),
      );
    if (!schema) {
      const message = `The "${type}" is from a committee that is not trusted for it, or of a version that was not asked for.`;
      throw new QuorateError('untrusted-committee', message);
    }
    const disclosed = disclosedBy(attributesOf(schema.definition), asked);
    const extra = Object.keys(shown).find((name) => !disclosed.some((each) => each.name === name));
    if (extra !== undefined) throw mismatch(`adds ${quote(extra)}`);
    const missing = disclosed.find(({ name }) => !Object.hasOwn(shown, name));
    if (missing) throw mismatch(`lacks "${missing.name}"`);
    const values = valuesFromJson(disclosed, shown);
    return { type, asked, schema, disclosed, values, json: valuesToJson(disclosed, values) };
  });
  for (const [k, { type, json }] of parts.entries()) {
    const names = distinguishing(request.credentials, type);
    const earlier = parts.slice(0, k).filter((other) => other.type === type);
    if (earlier.some((other) => !differ(names, json, other.json)))
      throw mismatch(
        `shows one "${type}" twice, or two that do not differ in ${names.join(' or ')}`,
      );
  }
  const revealed = {
    answers: parts.map(({ values }) => values),
    pseudonym: pseudonym ? fromHex(pseudonym) : undefined,
    tag: ticket ? fromHex(ticket) : undefined,
  };

  const schemas = parts.map(({ schema }) => schema);
  const query = queryFields(request, origin, schemas);
  const bytes = fromBase64Url(proof, 'The proof');
  const lists: Uint8Array[] = [];
  for (const [k, head] of query.heads.entries()) {
    if (!head) continue;
    const file = await source?.file((schemas[k] as Schema).committee, digestOf(head));
    if (!file) {
      const message =
        "The store has lost the request's list of revoked credentials. Make a new request.";
      throw new QuorateError('unknown-request', message);
    }
    lists.push(file);
  }
  const format = proofVersion(presentation.version);
  const headers = await verifying.call('presentationVerify', query, revealed, bytes, lists, format);
  const proved = parts.map(({ type, asked: { selfAsserted = [] }, schema, disclosed, values }) => {
    const all = Object.entries(decodeValues(disclosed, values));
    return {
      type,
      ...laterVersion(schema.definition),
      committee: schema.committee,
      attributes: Object.fromEntries(all.filter(([name]) => !selfAsserted.includes(name))),
      selfAsserted: Object.fromEntries(all.filter(([name]) => selfAsserted.includes(name))),
    };
  });
  return { proved, headers };
}

function mismatch(fault: string): QuorateError {
  const message = `The presentation does not answer the request: it ${fault}.`;
  return new QuorateError('invalid-presentation', message);
}
