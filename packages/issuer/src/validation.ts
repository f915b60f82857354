// The parts that options and the configuration are checked with. Each message follows a field's name.

import { z } from 'zod';

import { invalid } from './errors.js';

/** Longer timers fire at once. */
export const MAX_WHOLE = 2 ** 31 - 1;

export function must(wanted: string): { error: (issue: { input?: unknown }) => string } {
  return {
    error: ({ input }) => `${input === undefined ? 'is missing. It ' : ''}must be ${wanted}.`,
  };
}

export const flag = z.boolean(must('true or false'));

export function integer(least: number, most = MAX_WHOLE): z.ZodType<number> {
  const error = must(`a whole number from ${least} to ${most}`);
  return z.int(error).min(least, error).max(most, error);
}

/** Zod alone would take a Map, or a promise that was not awaited, for an object without fields. */
export function anObject(wanted = 'an object'): z.ZodType {
  const isObject = (given: unknown): boolean =>
    Object.prototype.toString.call(given) === '[object Object]';
  return z.custom(isObject, must(wanted));
}

export function optionsOf<Shape extends z.ZodRawShape>(
  shape: Shape,
  wanted = 'an object',
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const error = ({ keys }: z.core.$ZodRawIssue): string =>
    `has no option ${JSON.stringify((keys as string[])[0]?.slice(0, 128))}. Use: ${Object.keys(shape).join(', ')}.`;
  return anObject(wanted).pipe(z.strictObject(shape, { error }));
}

export function parseOptions<T>(schema: z.ZodType<T>, value: unknown, ...root: string[]): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = firstIssue(result.error);
  throw invalid(`${nameOf([...root, ...path]) || 'options'} ${message}`);
}

/** A misspelt field explains why another is missing, so it comes first. */
export function firstIssue({ issues }: z.ZodError): z.core.$ZodIssue {
  return issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
}

export function nameOf(field: readonly PropertyKey[]): string {
  const steps = field.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${String(step).slice(0, 64)}`,
  );
  return steps.join('').replace(/^\./, '');
}
