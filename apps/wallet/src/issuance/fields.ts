import type { CredentialDefinition } from '@quorate/sdk';

import { entriesOf } from '../cards/format.js';

export interface CardField {
  name: string;
  isDate: boolean;
  isHidden: boolean;
}

/** The attributes that the committee file gives a type. This wallet asks for text and dates. */
export function fieldsOf({ attributes }: CredentialDefinition): CardField[] {
  return entriesOf(attributes).map(([name, spec]) => {
    const { type, hidden } = typeof spec === 'string' ? { type: spec, hidden: false } : spec;
    return { name, isDate: type === 'date', isHidden: hidden === true };
  });
}
