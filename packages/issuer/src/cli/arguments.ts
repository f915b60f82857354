// Parsers for the values of options and arguments.

import { InvalidArgumentError } from 'commander';

import { DURATION, parseDuration } from './config/duration.js';

const MAX_TIMEOUT = 7 * 86_400;

export function whole(text: string): number {
  if (/^\s*\d{1,15}\s*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function numbers(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...text.split(',').map(whole)];
}

export function paths(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function numberedCards(text: string, earlier: [number, string][] = []): [number, string][] {
  const [, number, path] = /^\s*(\d+)\s*=\s*(.+)$/.exec(text) ?? [];
  if (path) return [...earlier, [Number(number), path]];
  throw new InvalidArgumentError("It must be an issuer's number and a card, as in 2=card.json.");
}

/** In seconds. */
export function timeout(text: string): number {
  const seconds = parseDuration(text);
  if (seconds !== undefined && seconds <= MAX_TIMEOUT) return seconds;
  throw new InvalidArgumentError(`It must be ${DURATION}, and at most 7d.`);
}
