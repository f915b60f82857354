// Keeps values that the holder chose apart from those that issuers checked.

import { attributesOf, quote } from '../credential/definition.js';
import {
  acceptorFor,
  type PresentationRequest,
  type RequestedCredential,
} from '../credential/query.js';
import { indexOf } from '../credential/question.js';
import { distinguishing, isRepeated } from '../credential/repeats.js';
import { invalid } from '../runtime/errors.js';
import type { TrustedSchema } from './trust.js';

type Request = PresentationRequest<unknown, unknown>;

/** The schemas that may answer an entry of a request. */
export function acceptedFor(
  asked: RequestedCredential,
  trusted: readonly TrustedSchema[],
): TrustedSchema[] {
  return trusted.filter(acceptorFor(asked));
}

/** Refuses a new request that would take a holder's word for the issuers'. */
export function checkNewRequest({ credentials }: Request, trusted: readonly TrustedSchema[]): void {
  for (const [k, asked] of credentials.entries()) {
    const where = k === 0 ? 'selfAsserted' : `also[${k - 1}].selfAsserted`;
    for (const { definition } of acceptedFor(asked, trusted))
      for (const name of asked.selfAsserted ?? []) indexOf(attributesOf(definition), name);
    const used = [...(asked.disclose ?? []), ...provedOf(credentials, k)];
    const name = unnamed(asked, trusted).find((each) => used.includes(each));
    if (name === undefined) continue;
    const message = `No issuer checks "${name}" of "${asked.type}": its holder chooses it. To ask for it all the same, name it in ${where}.`;
    throw invalid(message);
  }
  const type = indistinct(credentials);
  if (type === undefined) return;
  const message = `The request names ${quote(type)} more than once, and one credential could answer for all. Disclose in each entry an attribute that issuers check and that tells two apart, such as a seat.`;
  throw invalid(message);
}

/**
 * A stored request under today's marks, which may be newer than it is. A value that it discloses
 * becomes self-asserted. It is `undefined` if anything else that it asks has lost its worth.
 */
export function withMarks(
  request: Request,
  trusted: readonly TrustedSchema[],
): Request | undefined {
  const credentials: RequestedCredential[] = [];
  for (const [k, asked] of request.credentials.entries()) {
    const marks = unnamed(asked, trusted);
    if (provedOf(request.credentials, k).some((name) => marks.includes(name))) return undefined;
    credentials.push({ ...asked, selfAsserted: [...(asked.selfAsserted ?? []), ...marks] });
  }
  return indistinct(credentials) === undefined ? { ...request, credentials } : undefined;
}

/** A wallet needs `selfAsserted` only to pick credentials that differ, and refuses a field that it does not know. */
export function forWallet(request: Request): Request {
  const credentials = request.credentials.map((asked) => {
    const copy = { ...asked };
    if (!isRepeated(request.credentials, asked.type)) delete copy.selfAsserted;
    return copy;
  });
  return { ...request, credentials };
}

/** The attributes that some accepted committee leaves unchecked, and that the entry does not name as such. */
function unnamed(asked: RequestedCredential, trusted: readonly TrustedSchema[]): string[] {
  return acceptedFor(asked, trusted)
    .flatMap(({ selfAsserted }) => selfAsserted)
    .filter((name) => !asked.selfAsserted?.includes(name));
}

/** The attributes of one entry that are in a predicate, or on either side of an equality. */
function provedOf(all: readonly RequestedCredential[], k: number): string[] {
  const { prove = {}, equal = {} } = all[k] as RequestedCredential;
  const compared =
    k === 0 ? all.flatMap((each) => Object.values(each.equal ?? {})) : Object.keys(equal);
  return [...Object.keys(prove), ...compared];
}

/** A type that is named twice, with nothing to tell its credentials apart. */
function indistinct(all: readonly RequestedCredential[]): string | undefined {
  return all.find(({ type }) => isRepeated(all, type) && distinguishing(all, type).length === 0)
    ?.type;
}
