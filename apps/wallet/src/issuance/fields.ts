// The attributes of a type as the fields of a form, and what is typed into them as values.

import type { AttributeOptions, AttributeValue, CredentialDefinition } from '@quorate/sdk';
import { hex } from '@scure/base';

import { isBirthDate, type Labels } from '../cards/labels.js';

export interface CardField extends AttributeOptions {
  name: string;
  label: string;
}

type Reading = { value: AttributeValue | undefined } | { fault: string };

export function fieldsOf({ attributes }: CredentialDefinition, labels: Labels): CardField[] {
  return labels.sorted(attributes).map(([name, spec]) => ({
    ...(typeof spec === 'string' ? { type: spec } : spec),
    name,
    label: labels.attribute(name),
  }));
}

export function textOf(value: AttributeValue | undefined): string {
  return typeof value === 'object' ? hex.encode(value) : String(value ?? '');
}

export function readField({ name, type, optional }: CardField, typed: string): Reading {
  const text = typed.trim();
  if (!/[^\s\p{Default_Ignorable_Code_Point}]/u.test(text))
    return optional ? { value: undefined } : { fault: 'Fill this in.' };
  switch (type) {
    case 'string':
      return { value: text };
    case 'boolean':
      return { value: text === 'true' };
    case 'date':
      return readDate(name, text);
    case 'integer':
      return /^[+-]?\d{1,15}$/.test(text)
        ? { value: Number(text) + 0 }
        : { fault: 'Give a whole number, in digits alone.' };
    case 'bytes': {
      const digits = text.replace(/^0x|[\s:]/gi, '').toLowerCase();
      return /^([\da-f]{2})+$/.test(digits)
        ? { value: hex.decode(digits) }
        : { fault: 'Give pairs of the digits 0 to 9 and the letters a to f.' };
    }
  }
}

/** A browser takes a year that is typed as 90 for the year 90. */
function readDate(name: string, day: string): Reading {
  if (!/^[1-9]\d{3}-/.test(day)) return { fault: 'Give the year in four digits.' };
  // In some time zone it is tomorrow already.
  const latest = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  if (isBirthDate(name) && (day < '1900' || day > latest))
    return { fault: 'Give a day between 1900 and today.' };
  return { value: day };
}
