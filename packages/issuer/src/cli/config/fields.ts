// The kinds of field that a configuration is made of. Each message follows the field's name.

import { z } from 'zod';

import { integer, must } from '../../validation.js';
import { DURATION, parseDuration } from './duration.js';

export interface Address {
  host: string;
  port: number;
}

/** Text that `parse` turns into a value, or into `undefined` if it is not what is `wanted`. */
export function parsed<T>(wanted: string, parse: (text: string) => T | undefined): z.ZodType<T> {
  return z.string(must(wanted)).transform((text, context) => {
    const value = parse(text.trim());
    if (value === undefined) context.addIssue(`must be ${wanted}.`);
    return value as T;
  });
}

export const text = parsed('text', (given) => given || undefined);
export const duration = parsed(DURATION, parseDuration);

export function whole(least: number, most?: number): z.ZodType<number> {
  const unquoted = (given: unknown): unknown =>
    typeof given === 'string' && /^\s*\d+\s*$/.test(given) ? Number(given) : given;
  return z.preprocess(unquoted, integer(least, most));
}

export function oneOf<const T extends string>(...words: T[]): z.ZodType<T> {
  return parsed(`one of ${words.join(', ')}`, (given) =>
    words.find((word) => word === given.toLowerCase()),
  );
}

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(item, must('a list, such as [first, second]'));
}

export function byName<T>(item: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(z.string(), item, must('a mapping, such as { name: value }'));
}

export function parseAddress(given: string): Address | undefined {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(given) ?? [];
  const host = ipv6 ?? name;
  return host && Number(port) <= 65_535 ? { host, port: Number(port) } : undefined;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

const FILLED = new WeakSet<object>();

/**
 * A field that guards something, and does less if it is left out. YAML reads a list or a mapping
 * whose entries are all commented out as blank, which must then not pass for leaving it out.
 */
export function filled<T>(schema: z.ZodType<T>, without: string): z.ZodOptional<z.ZodType<T>> {
  const checked = z
    .unknown()
    .refine(
      (given): boolean => given !== null,
      `is blank. Give it a value, or remove the line to ${without}.`,
    )
    .pipe(schema)
    .optional();
  FILLED.add(checked);
  return checked;
}

/** A mapping with only these fields, where a blank one counts as absent unless it is `filled`. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  wanted = `a mapping with the fields ${Object.keys(shape).join(', ')}`,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === 'unrecognized_keys'
      ? `is not a known field. ${advise(issue.keys[0] ?? '', Object.keys(shape))}`
      : must(wanted).error(issue);
  const mayBeBlank = (name: string): boolean =>
    Object.hasOwn(shape, name) && !FILLED.has(shape[name] as object);
  const withoutBlanks = (value: unknown): unknown =>
    isMapping(value)
      ? Object.fromEntries(
          Object.entries(value).filter(([name, each]) => each !== null || !mayBeBlank(name)),
        )
      : value;
  return z.preprocess(withoutBlanks, z.strictObject(shape, { error }));
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function advise(given: string, known: string[]): string {
  if (given === 'secret') return 'Keep the secret in storage.secretFile or QUORATE_SECRET.';
  const typed = given.slice(0, 64).toLowerCase();
  const [nearest] = known
    .map((name) => ({ name, edits: editDistance(typed, name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return nearest && nearest.edits <= Math.max(2, typed.length / 3)
    ? `Did you mean ${nearest.name}?`
    : `Use one of ${known.join(', ')}.`;
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const letter of from) {
    const above = row;
    let left = Infinity;
    row = above.map((cost, index) => {
      const diagonal = (above[index - 1] ?? Infinity) + Number(letter !== to[index - 1]);
      return (left = Math.min(left + 1, cost + 1, diagonal));
    });
  }
  return row[to.length] ?? 0;
}
