// Plain words for the names and values in credentials.

import type { AttributeValue } from '@quorate/sdk';
import { hex } from '@scure/base';
import type { VNode } from 'preact';

import { UserText } from '../ui/index.js';

const LABELS = new Map([
  ['id-card', 'ID card'],
  ['name', 'Name'],
  ['country', 'Country'],
  ['birthDate', 'Birth date'],
  ['nickname', 'Nickname'],
]);
const DAY = /^\d{4}-\d\d-\d\d$/;

/** For a type or an attribute. The SDK allows only plain ASCII in their names. */
export function labelOf(name: string): string {
  return LABELS.get(name) ?? name;
}

/** The SDK sorts attributes by name. People expect the order of `LABELS`, and any others last. */
export function entriesOf<T>(attributes: Record<string, T>): [string, T][] {
  const known = [...LABELS.keys()];
  const place = (name: string): number => (LABELS.has(name) ? known.indexOf(name) : known.length);
  return Object.entries(attributes).sort(([a], [b]) => place(a) - place(b));
}

export function formatDate(date: Date, timeZone?: string): string {
  return date.toLocaleDateString('en-GB', { dateStyle: 'long', timeZone });
}

/** A calendar day, written `YYYY-MM-DD`, is the same in every time zone. */
export function formatDay(day: string): string {
  return formatDate(new Date(day), 'UTC');
}

export function listOf(items: readonly (string | number)[]): string {
  return new Intl.ListFormat('en-GB').format(items.map(String));
}

function textOf(name: string, value: AttributeValue): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string')
    return name === 'birthDate' && DAY.test(value) ? formatDay(value) : value;
  return hex.encode(value);
}

interface ValueProps {
  name: string;
  value: AttributeValue | undefined;
  exact?: boolean;
}

export function Value({ name, value, exact }: ValueProps): VNode {
  if (value === undefined || value === '') return <i>{value === '' ? 'empty' : 'not given'}</i>;
  return <UserText text={textOf(name, value)} exact={exact} />;
}

/** Rows for `<Facts>`. */
export function rowsOf(
  attributes: Record<string, AttributeValue | undefined>,
  label = labelOf,
): [string, VNode][] {
  return entriesOf(attributes).map(([name, value]) => [
    label(name),
    <Value name={name} value={value} />,
  ]);
}
