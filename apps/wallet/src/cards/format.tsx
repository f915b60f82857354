// Plain words for the values in credentials.

import type { AttributeValue } from '@quorate/sdk';
import { hex } from '@scure/base';
import type { VNode } from 'preact';

import { UserText } from '../ui/index.js';
import type { Labels } from './labels.js';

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

/** The first use of each format loads locale data, which would lengthen the pause of the first card. */
export function prepareFormats(): void {
  setTimeout(() => formatDate(new Date()));
  setTimeout(() => listOf([]));
}

function textOf(value: AttributeValue, isDate = false): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string') return isDate ? formatDay(value) : value;
  return hex.encode(value);
}

interface ValueProps {
  value: AttributeValue | undefined;
  isDate?: boolean;
  exact?: boolean;
}

export function Value({ value, isDate, exact }: ValueProps): VNode {
  if (value === undefined || value === '') return <i>{value === '' ? 'empty' : 'not given'}</i>;
  return <UserText text={textOf(value, isDate)} exact={exact} />;
}

/** Rows for `<Facts>`. */
export function rowsOf(
  attributes: Readonly<Record<string, AttributeValue | undefined>>,
  labels: Labels,
): [string, VNode][] {
  return labels
    .sorted(attributes)
    .map(([name, value]) => [
      labels.attribute(name),
      <Value value={value} isDate={labels.isDate(name)} />,
    ]);
}
