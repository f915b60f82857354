// Each `rule` is a sentence that says what a driver must do.

import { toHex } from '@quorate/sdk/internal/runtime';

import { hasCode } from '../../common/errors.js';

export function must(holds: unknown, rule: string, ...got: [] | [unknown]): asserts holds {
  if (!holds) throw new Error(got.length > 0 ? `${rule} Got ${show(got[0])}.` : rule);
}

export function mustEqual(got: unknown, expected: unknown, rule: string): void {
  must(show(got) === show(expected), `${rule} Expected ${show(expected)}.`, got);
}

export async function mustFail(
  work: () => unknown,
  code: Parameters<typeof hasCode>[1],
  rule: string,
): Promise<void> {
  let outcome: unknown = 'no error';
  try {
    await work();
  } catch (error) {
    if (hasCode(error, code)) return;
    outcome = String(error);
  }
  must(false, `${rule} Expected a QuorateError with the code ${code}.`, outcome);
}

export function mustBeJson(value: unknown, name: string): void {
  must(isJson(value), `${name} must be plain JSON, with no bigint, bytes or Infinity.`, value);
}

function isJson(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return ['string', 'boolean', 'undefined'].includes(typeof value);
  if (value === null) return true;
  const isPlain =
    Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null;
  return isPlain && Object.values(value).every(isJson);
}

function show(value: unknown): string {
  const readable = (_: string, each: unknown): unknown => {
    if (typeof each === 'bigint') return `${each}n`;
    return each instanceof Uint8Array ? toHex(each) : each;
  };
  return JSON.stringify(value, readable)?.replace(/"(-?\d+n)"/g, '$1') ?? 'undefined';
}
