// Issuers charge once for one set of signed messages, so a retry that repeats them is free.

import { validFor } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { randomText, type Draft, type WalletState } from './state.js';

/** A retry yields a credential with at least this part of its type's validity. */
const MIN_VALIDITY = 3 / 4;
/** Seconds by which the issuers' agreed time may have gone back. */
const CLOCK_SLACK = 60;

export function newDraft({ definition }: Schema, now: number): Draft {
  return { blinding: randomText(32), expires: now + validFor(definition) };
}

/** The draft of an unfinished request if it is still good, or else a new one. */
export function resumeDraft({ drafts }: WalletState, schema: Schema, now: number): Draft {
  const stored = drafts?.[slotOf(schema)];
  const validity = validFor(schema.definition);
  const left = (stored?.expires ?? 0) - now;
  const isGood = left >= validity * MIN_VALIDITY && left <= validity + CLOCK_SLACK;
  return stored && isGood ? stored : newDraft(schema, now);
}

export function withDraft(state: WalletState, schema: Schema, draft: Draft): WalletState {
  return { ...state, drafts: { ...state.drafts, [slotOf(schema)]: draft } };
}

/** Leaves alone a draft that another request has stored since. */
export function withoutDraft(state: WalletState, draft: Draft | undefined): WalletState {
  const others = Object.entries(state.drafts ?? {}).filter(
    ([, { blinding }]) => blinding !== draft?.blinding,
  );
  return { ...state, drafts: Object.fromEntries(others) };
}

function slotOf({ committee, definition }: Schema): string {
  return `${committee} ${definition.type}`;
}
