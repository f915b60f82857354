// A recovery file's checksum only catches accidents, so the fields that every swap has are checked too.

import type { ChainSource } from '../chains/driver.js';
import { MAX_LEGS, type SwapState } from '../protocol/state.js';

type Fields = Record<string, unknown>;

export function isSources(chains: unknown): chains is ChainSource[] {
  return isListOf(chains, ({ kind }) => typeof kind === 'string');
}

export function isSwap({ id, role, seed, created, addresses, patience, legs }: SwapState): boolean {
  return (
    [id, seed].every((each) => typeof each === 'string' && /^(?:[0-9a-f]{2}){1,64}$/.test(each)) &&
    (role === 'chooser' || role === 'counterparty') &&
    [created, patience].every(Number.isFinite) &&
    isRecord(addresses) &&
    isListOf(legs, isLeg) &&
    legs.length > 0 &&
    legs.length <= MAX_LEGS
  );
}

function isLeg({ offer, revision, asked, deposits, rounds, transactions }: Fields): boolean {
  return (
    typeof offer === 'string' &&
    Number.isInteger(revision) &&
    Array.isArray(asked) &&
    [deposits, transactions].every(isRecord) &&
    isListOf(rounds, ({ bindings, preSignatures }) => isRecord(bindings) && isRecord(preSignatures))
  );
}

function isListOf(list: unknown, fits: (item: Fields) => boolean): boolean {
  return Array.isArray(list) && list.every((item) => isRecord(item) && fits(item));
}

function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
