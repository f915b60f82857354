// One try at a request with one set of signers, with a nonce and proofs that no other try shares.

import { concat } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../runtime/wire.js';
import type { Answer } from './connection.js';
import { LEASE_BYTES, type RequestFrame } from '../protocol/frames.js';
import type { Token } from './options.js';
import type { ProgressListener } from './progress.js';
import { encodeRoute, fetchTokens } from './route.js';
import type { Search, Signer } from './search.js';
import { packMessages, readStep } from '../protocol/step.js';

export interface Job<T> {
  timeout: number;
  token: Token | undefined;
  onProgress?: ProgressListener | undefined;
  /** Issuers that must be among the signers. */
  required?: readonly number[];
  /** Whether e stays secret from the signers, for which each must first send a greeting. */
  masked: boolean;
  /** Whether signers must not learn the outcome, from a retry or from who is asked next. */
  once?: boolean;
  /** Gives the bindings' step. `now` is in Unix seconds, by the issuers' clocks. */
  begin(route: Uint8Array, signers: readonly number[], now: number): Promise<Uint8Array>;
  /** Combines the replies. Throws `misbehaviour` if they are wrong. */
  finish(handle: number, replies: Uint8Array): Promise<T>;
}

/** Gives the result, or nothing once `search` has learnt what went wrong. */
export async function attempt<T>(
  job: Job<T>,
  chosen: readonly Signer[],
  search: Search,
  now: number,
): Promise<{ result: T } | undefined> {
  const signers = chosen.map(({ issuer }) => issuer);
  const tokens = await search.obtain(fetchTokens(signers, job.token), noToken);
  const ask = (
    type: RequestFrame['type'],
    requests: readonly Uint8Array[],
  ): Promise<Uint8Array[] | undefined> => askAll(chosen, type, requests, search);

  const offers = job.masked
    ? await ask(
        'offer',
        tokens.map((token) => new Writer().text(token).finish()),
      )
    : [];
  if (!offers) return undefined;
  // An offer is the number by which the issuer will know its greeting, then the greeting.
  const greetings = offers.map((offer) => offer.subarray(LEASE_BYTES));
  search.reporter.step('preparing');
  let step;
  try {
    step = readStep(await job.begin(encodeRoute(chosen, now, tokens, greetings), signers, now));
  } catch (error) {
    search.learnFromResult(chosen, error);
    return undefined;
  }

  try {
    const leased = (request: Uint8Array, k: number): Uint8Array =>
      concat(offers[k]?.subarray(0, LEASE_BYTES) ?? new Uint8Array(), request);
    const replies = await ask(job.masked ? 'masked' : 'request', step.messages.map(leased));
    if (!replies) return undefined;
    search.reporter.step('verifying');
    try {
      return { result: await job.finish(step.handle, packMessages(replies)) };
    } catch (error) {
      if (job.once) throw notRetried(error, signers);
      search.learnFromResult(chosen, error);
      return undefined;
    }
  } finally {
    await credentials.call('release', step.handle);
  }
}

export function noToken(): QuorateError {
  return new QuorateError('timeout', 'The token function did not finish within the time-out.');
}

function notRetried(error: unknown, issuers: readonly number[]): unknown {
  if (!(error instanceof QuorateError) || error.code !== 'misbehaviour') return error;
  const { message, issuer } = error;
  const advice = 'It was not tried again, since that could let a signer test a guess at the input.';
  return new QuorateError(
    'misbehaviour',
    `With issuers ${issuers.join(', ')}: ${message} ${advice}`,
    { issuer, issuers },
  );
}

/** Asks every signer, and stops waiting as soon as the attempt is lost for a known reason. */
async function askAll(
  chosen: readonly Signer[],
  type: RequestFrame['type'],
  requests: readonly Uint8Array[],
  search: Search,
): Promise<Uint8Array[] | undefined> {
  const allowance = search.allowance();
  const patience = Math.floor(allowance * 0.85);
  let giveUp = (): void => undefined;
  const lost = new Promise<void>((resolve) => (giveUp = resolve));
  const answers = await Promise.all(
    chosen.map(async ({ issuer, connection }, index) => {
      const request = requests[index] ?? new Uint8Array();
      search.reporter.asked(issuer);
      const answer = await connection.ask(type, request, patience, allowance - patience, lost);
      // A greeting is not yet the issuer's answer.
      if (type !== 'offer' || !('reply' in answer)) search.reporter.heard(issuer, answer);
      if (isConclusive(answer)) giveUp();
      return answer;
    }),
  );
  const replies = answers.flatMap((answer) => ('reply' in answer ? [answer.reply] : []));
  if (replies.length === chosen.length) return replies;
  search.learnFromAnswers(chosen, answers);
  return undefined;
}

function isConclusive(answer: Answer): boolean {
  // Others may time out in the same moment, and each of them should be named.
  if (answer instanceof QuorateError) return answer.code !== 'timeout';
  return answer.type === 'failure' && answer.blamed.length === 0 && answer.code !== 'not-enrolled';
}
