// Issuers charge once for one set of signed messages, so a retry that repeats them is free.

import { toHex } from '../runtime/text.js';
import type { Token } from '../committee/options.js';
import { nameOf, validFor } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { endOfDay } from '../protocol/validity.js';
import { Writer } from '../runtime/wire.js';
import { randomText, type Draft, type WalletState } from './state.js';

/** A retry yields a credential with at least this part of its type's validity. */
const MIN_VALIDITY = 3 / 4;
/** Seconds by which two readings of the issuers' agreed time may be out. */
export const CLOCK_SLACK = 60;
const MAX_DRAFTS = 64;
const DAY = 24 * 3600;

export function newDraft({ definition }: Schema, now: number): Draft {
  return { blinding: randomText(32), expires: roundedExpiry(now, validFor(definition)) };
}

/** Issuers see the expiry, so many cards must share it. */
export function roundedExpiry(now: number, validity: number): number {
  const step = Math.max(1, Math.min(DAY, Math.floor(validity / 64)));
  return Math.floor((now + validity) / step) * step;
}

/** The draft of an unfinished request if it is still good, or else a new one. */
export function resumeDraft(
  { drafts }: WalletState,
  key: string,
  schema: Schema,
  now: number,
): Draft {
  const stored = drafts?.[key];
  const validity = validFor(schema.definition);
  const left = (stored?.expires ?? 0) - now;
  const isGood = left >= validity * MIN_VALIDITY && left <= validity + CLOCK_SLACK;
  return stored && isGood ? stored : newDraft(schema, now);
}

/** What a call asks for at first: the sign-in's own limit, or else what an earlier call came to. */
export function firstExpiry(
  { expires, shortened = 0 }: Draft,
  token: Token | undefined,
  now: number,
): { expires: number; mayBeCharged?: boolean } {
  const limit = (typeof token === 'object' && endOfDay(token?.validUntil)) || 0;
  if (limit > now && limit < expires) return { expires: limit, mayBeCharged: true };
  return shortened > now ? { expires: shortened, mayBeCharged: true } : { expires };
}

export function withDraft(state: WalletState, key: string, draft: Draft): WalletState {
  const others = Object.entries(state.drafts ?? {}).filter(([each]) => each !== key);
  return {
    ...state,
    drafts: { ...Object.fromEntries(others.slice(1 - MAX_DRAFTS)), [key]: draft },
  };
}

/** Leaves alone a draft that another request has stored since. */
export function withoutDraft(state: WalletState, draft: Draft | undefined): WalletState {
  const others = Object.entries(state.drafts ?? {}).filter(
    ([, { blinding }]) => blinding !== draft?.blinding,
  );
  return { ...state, drafts: Object.fromEntries(others) };
}

/** Names a request by all that it asks for. */
export async function draftKeyOf(
  { committee, definition }: Schema,
  values: readonly Uint8Array[],
): Promise<string> {
  const asked = new Writer()
    .text(committee)
    .text(nameOf(definition))
    .list(values, (writer, value) => writer.bytes(value))
    .finish();
  return toHex(new Uint8Array(await crypto.subtle.digest('SHA-256', new Uint8Array(asked))));
}
