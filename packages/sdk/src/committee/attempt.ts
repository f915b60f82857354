// One try at a request with one set of signers, with a nonce and proofs that no other try shares.

import { type RouteFields, type Step } from '../generated/types.js';
import type { CommitteeFile } from '../protocol/file.js';
import { LEASE_BYTES, type RequestFrame } from '../protocol/frames.js';
import { expiryAllowedBy } from '../protocol/validity.js';
import { concat } from '../runtime/bytes.js';
import { Writer } from '../runtime/wire.js';
import type { Call } from './call.js';
import type { Outcome, SignerAnswer } from './classify.js';
import type { Failure, Question } from './connection.js';
import { Handle } from './handle.js';
import { recipientsOf, fetchTokens, withProof } from './recipients.js';
import type { Selection } from './selection.js';

/** What tells one kind of request from another. */
export interface Job<T> {
  /** Issuers that must be among the signers. */
  required?: readonly number[];
  /** Whether e stays secret from the signers, for which each must first send a mask offer. */
  masked: boolean;
  /** Whether signers must not learn the outcome, from a retry or from who is asked next. */
  hidesOutcome?: boolean;
  /** Runs before anything is sent in an epoch, and throws if the job does not fit it. */
  enterEpoch?(file: CommitteeFile): void;
  enrol?(): Promise<void>;
  /** Whether the wallet began with a certificate of enrolment. */
  hasCertificate?: boolean;
  /** Of a credential, in Unix seconds. The loop lowers it where the issuers allow less. */
  expires?: number | undefined;
  /** Whether issuers may have charged for that expiry already, in an earlier call or for a copy. */
  mayBeCharged?: boolean | undefined;
  /** Makes a request for each signer, and the handle that `finish` takes. */
  begin(recipients: RouteFields): Promise<Step>;
  /** Combines the replies. Throws `misbehaviour` if they are wrong. */
  finish(handle: number, replies: readonly Uint8Array[]): Promise<T>;
}

export async function attempt<T>(
  call: Call,
  job: Job<T>,
  selection: Selection<unknown>,
): Promise<Outcome<T>> {
  const now = call.issuers.now();
  const signers = selection.signers.map(({ issuer }) => issuer);
  const tokens = await fetchTokens(call, signers);
  const asks = job.masked ? tokens.map((token) => new Writer().text(token).finish()) : undefined;
  const offers = asks ? await askAll(call, selection, 'offer', asks) : [];
  if ('answers' in offers) return offers;

  call.reporter.step('preparing');
  // A mask offer comes after the lease by which its issuer will know it.
  const masks = offers.map((offer) => offer.subarray(LEASE_BYTES));
  const recipients = recipientsOf(selection.signers, now, tokens, masks);
  const { handle, messages } = await job.begin(recipients);
  return new Handle(handle).use(async (pending): Promise<Outcome<T>> => {
    const requests = messages.map((request, k) =>
      concat(offers[k]?.subarray(0, LEASE_BYTES) ?? new Uint8Array(), request),
    );
    const replies = await askAll(call, selection, job.masked ? 'masked' : 'request', requests);
    if ('answers' in replies) return replies;
    call.reporter.step('verifying');
    return job.finish(pending, replies).then(
      (result) => ({ result }),
      (error: unknown) => ({ error, isVerifying: true }),
    );
  });
}

/** Gives every signer's reply, or all answers as soon as the attempt has failed for a known reason. */
async function askAll(
  call: Call,
  selection: Selection<unknown>,
  type: RequestFrame['type'],
  requests: readonly Uint8Array[],
): Promise<Uint8Array[] | { answers: SignerAnswer[] }> {
  const questions = await Promise.all(
    selection.signers.map(({ issuer }, k) =>
      withProof(call, issuer, { type, request: requests[k] as Uint8Array }),
    ),
  );
  call.throwIfInterrupted();
  const allowance = selection.allowance();
  const patience = Math.floor(allowance * 0.85);
  let giveUp = (): void => undefined;
  const givenUp = new Promise<void>((resolve) => (giveUp = resolve));
  call.signal?.addEventListener('abort', giveUp);
  const answers = await Promise.all(
    selection.signers.map(async ({ issuer, connection }, index) => {
      const question = questions[index] as Question;
      call.reporter.asked(issuer);
      const answer = await connection.ask(question, patience, allowance - patience, givenUp);
      // A mask offer is not yet the issuer's answer.
      if (type !== 'offer' || !('reply' in answer)) call.reporter.answered(issuer, answer);
      if ('error' in answer && isConclusive(answer)) giveUp();
      return { connection, answer };
    }),
  ).finally(() => call.signal?.removeEventListener('abort', giveUp));
  const replies = answers.flatMap(({ answer }) => ('reply' in answer ? [answer.reply] : []));
  if (replies.length === answers.length) return replies;
  return {
    answers: answers.map(({ connection, answer }) => selection.noteAnswer(connection, answer)),
  };
}

function isConclusive({ error: { code, message }, blamed }: Failure): boolean {
  // Whether the expiry may be shortened depends on the others' answers.
  if (code === 'refused' && expiryAllowedBy(message)) return false;
  // Others may time out in the same moment, and each of them should be named.
  return blamed ? blamed.length === 0 && code !== 'not-enrolled' : code !== 'timeout';
}
