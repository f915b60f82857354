// Definitions that read as something else than their author probably meant. A committee that has
// one already keeps it, so they are refused only on their way into a committee.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { findDefinition, typesOf } from '@quorate/sdk/internal/protocol';

import { looksLikeDays } from '../../ceremony/lifetimes.js';
import { invalid } from '../../errors.js';
import { isMapping } from '../../fields.js';

export interface Ambiguity {
  definition: CredentialDefinition;
  message: string;
}

type Fault = [field: string[], fault: string];

/** `written` is a valid definition as the file has it. */
export function faultsOf(written: unknown): Fault[] {
  if (!isMapping(written) || !isMapping(written.attributes)) return [];
  const { validFor, attributes } = written;
  const blanks = (value: unknown, path: string[]): Fault[] =>
    Object.entries(isMapping(value) ? value : {})
      .filter(([, each]) => each === null)
      .map(([name]) => [[...path, name], 'is blank. Give it a value, or remove the line.']);
  const faults = [
    ...blanks(written, []),
    ...Object.entries(attributes).flatMap(([name, each]) => blanks(each, ['attributes', name])),
  ];
  if (typeof validFor === 'number' && looksLikeDays(validFor)) {
    const fault = `has no unit. Write ${validFor}d for days, or ${validFor}s for seconds.`;
    faults.push([['validFor'], fault]);
  }
  return faults;
}

export function refuseAmbiguous(ambiguities: readonly Ambiguity[], parent?: CommitteeFile): void {
  const known = typesOf(parent ?? {});
  const fresh = ambiguities.find(({ definition }) => !findDefinition(known, definition));
  if (fresh) throw invalid(fresh.message);
}
