// A chain of version 1 may give a type another definition, and so may two branches of any chain.
// Such a chain is followed, but the holder's values do not go to the issuers under the new one.

import { attributesOf, findDefinition, quote, versionOf } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import type { CredentialDefinition } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';

/** A definition that only this wallet was led to would mark its holder. */
export function expectUnchanged(
  first: CredentialDefinition,
  now: CredentialDefinition,
  asked: string | CredentialDefinition,
): void {
  if (findDefinition([first], { revocable: false, ...now })) return;
  if (versionOf(now) > versionOf(first)) {
    if (typeof asked !== 'string') return;
    const message = `The issuers have moved to version ${versionOf(now)} of ${quote(now.type)}. Pass its published definition as type, or connect with the current file from its publisher.`;
    throw new QuorateError('unknown-type', message);
  }
  const message = `The issuers define ${quote(now.type)} otherwise than the committee file does. Get the current file from its publisher.`;
  throw new QuorateError('invalid-committee', message);
}

export function expectNothingExposed(held: readonly Schema[], wanted: Schema): void {
  const { type } = wanted.definition;
  const earlier = held.findLast(
    ({ committee, definition }) => committee === wanted.committee && definition.type === type,
  );
  if (!earlier) return;
  const now = attributesOf(wanted.definition);
  const exposed = attributesOf(earlier.definition).find(({ name, hidden, owner }) => {
    const same = now.find((each) => each.name === name);
    return same && !same.hidden && (hidden || (owner !== undefined && owner !== same.owner));
  });
  if (!exposed) return;
  const message = `Issuers would see ${quote(exposed.name)}, which the wallet's ${quote(type)} kept from them. To allow that, remove that credential first.`;
  throw new QuorateError('invalid-committee', message);
}
