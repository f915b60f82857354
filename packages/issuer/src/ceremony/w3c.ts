// The rules for types with a W3C copy that Rust cannot judge: their names, and the history of the key.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { isUsableName } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';
import { hasSignedRaw } from '../store/audit.js';
import type { Store } from '../store/store.js';
import { numberAmong } from '../types/card.js';
import type { Proposal } from '../types/ceremony.js';

const REASON =
  'Raw signing by release 0.1.0 could have made W3C credentials that no policy allowed.';

export function checkW3cNames(credentials: readonly CredentialDefinition[]): void {
  for (const { type, attributes } of credentials.filter(({ w3c }) => w3c)) {
    if (type.includes('_:'))
      throw invalid(
        `"_:" in "${type}" has another meaning in a W3C credential. Rename the type, or leave w3c out.`,
      );
    const name = Object.keys(attributes).find((each) => !isUsableName(each));
    if (name !== undefined)
      throw invalid(
        `"${name}" of "${type}" has another meaning in a W3C credential. Rename the attribute, or leave w3c out.`,
      );
  }
}

/** A new key has always refused those headers. An older one is taken to have, once its operators affirm it. */
export function reservesW3cHeaders(
  parent: CommitteeFile | undefined,
  types: readonly string[],
): boolean {
  return !parent || parent.reservesW3cHeaders === true || types.length > 0;
}

interface Operator {
  store: Store;
  hasRawSigning: boolean;
  affirms: boolean;
  /** How the operator would affirm it. */
  option: string;
}

/** Throws unless this operator may take part in giving an older key its first W3C type. */
export async function expectAffirmed(
  { parent, issuers, dealers = [], credentials = [], retired = [] }: Proposal,
  { store, hasRawSigning, affirms, option }: Operator,
): Promise<void> {
  if (!parent || parent.reservesW3cHeaders || ![...credentials, ...retired].some(({ w3c }) => w3c))
    return;
  if (hasRawSigning || (await store.read(hasSignedRaw))) {
    const fact = hasRawSigning ? 'has rawSigning on' : 'has signed raw messages';
    throw invalid(
      `This node ${fact}, so its key cannot sign W3C copies. ${REASON} Make a new committee for them.`,
    );
  }
  const absent =
    1 +
    parent.issuers.findIndex((card, k) => !dealers.includes(k + 1) && !numberAmong(issuers, card));
  if (absent > 0)
    throw invalid(
      `Issuer ${absent} takes no part, and every operator must affirm that raw signing was never on. Add the W3C type in a resharing of its own.`,
    );
  if (!affirms)
    throw invalid(
      `${REASON} If no issuer of this committee, present or former, ever had rawSigning on, affirm that with ${option}.`,
    );
}
