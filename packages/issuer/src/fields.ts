// The kinds of field that a configuration is made of. Each message follows the field's name.

import { z } from 'zod';

import { invalid } from './errors.js';
import { firstIssue, integer, must, nameOf } from './validation.js';

/** Text that `parse` turns into a value, or into `undefined` if it is not what is `wanted`. */
export function parsed<T>(wanted: string, parse: (text: string) => T | undefined): z.ZodType<T> {
  return z.string(must(wanted)).transform((text, context) => {
    const value = parse(text.trim());
    if (value === undefined) context.addIssue(`must be ${wanted}.`);
    return value as T;
  });
}

export const text = parsed('text', (given) => given || undefined);

/** Text that people are shown, where it must not turn or break the words around it. */
export const label = parsed('text of up to 80 characters, on one line', (given) =>
  /^[^\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]{1,80}$/u.test(given)
    ? given.normalize('NFC')
    : undefined,
);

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

/** Unlike a union, it reports the faults of the form that was meant. */
export function either<First, Second>(
  isFirst: (given: unknown) => boolean,
  first: z.ZodType<First>,
  second: z.ZodType<Second>,
): z.ZodType<First | Second> {
  return z.unknown().transform((given, context) => {
    const { data, error } = (isFirst(given) ? first : second).safeParse(given);
    context.issues.push(...((error?.issues ?? []) as z.core.$ZodRawIssue[]));
    return data as First | Second;
  });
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

/** The path of the first field at fault, and what to say of it. */
export function faultOf(error: z.ZodError): { field: PropertyKey[]; message: string } {
  const issue = firstIssue(error);
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  return { field: [...issue.path, ...unknown], message: issue.message };
}

export function readField<T>(schema: z.ZodType<T>, value: unknown, name: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { field, message } = faultOf(result.error);
  throw invalid(`${nameOf([name, ...field])} ${message}`);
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
