// The path of every request, and the loop that repeats it: choose signers, attempt, classify.

import { abortable, enqueue, throwIfAborted } from '../runtime/abort.js';
import { QuorateError } from '../runtime/errors.js';
import { attempt, type Job } from './attempt.js';
import type { Call } from './call.js';
import { classify, excluding, type Finding, type Outcome } from './classify.js';
import { Selection } from './selection.js';
import { withAnswers, type Validity } from './shortening.js';

/** What the loop repeats: attempts with sets of signers, or the asking in a round of an enrolment. */
export interface Attempts<T> {
  /** Of the latest attempt. */
  readonly signers: readonly { issuer: number }[];
  next(): Promise<Outcome<T>>;
  record?(findings: readonly Finding[]): void;
  wait(pause: number): Promise<void>;
  noQuorum(): QuorateError;
}

/** Has `threshold` issuers do a job, and gives their numbers with the result. */
export function issue<T>(call: Call, job: Job<T>): Promise<{ result: T; signers: number[] }> {
  const awaitPlace = async (place: Promise<unknown>): Promise<void> => {
    while (!(await call.wait(place))) {
      call.enterNewestEpoch();
      if (call.usable <= 0)
        throw new QuorateError('busy', 'Earlier requests took all the time. Send fewer at once.');
    }
  };
  const start = (): Selection<T> => {
    call.enterNewestEpoch();
    job.enterEpoch?.(call.issuers.file);
    return new Selection(call, [...new Set(job.required)], (chosen) => attempt(call, job, chosen));
  };
  const run = enqueue(call.follower.queue, awaitPlace, () => retry(call, job, start));
  return abortable(run, call.signal).finally(() => call.reporter.end());
}

/** Resolves once `threshold` issuers have greeted. */
export async function connect(call: Call): Promise<void> {
  await retry(call, {}, () => {
    call.enterNewestEpoch();
    return new Selection(call, [], () => Promise.resolve({ result: undefined }));
  });
}

export async function retry<T>(
  call: Call,
  job: Partial<Job<T>>,
  start: () => Attempts<T>,
): Promise<{ result: T; signers: number[] }> {
  let attempts = start();
  let enrolledIn: number | undefined;
  let refusal: QuorateError | undefined;
  let validity: Validity | undefined;
  for (;;) {
    const { issuers } = call;
    const outcome = await attempts.next();
    throwIfAborted(call.signal);
    const signers = attempts.signers.map(({ issuer }) => issuer);
    if ('answers' in outcome && job.expires !== undefined) {
      const { expires, required = [], mayBeCharged = false } = job;
      const asked = { now: issuers.now(), expires, required, threshold: issuers.file.threshold };
      validity = withAnswers(
        { limits: new Map(), mayBeCharged, ...validity, ...asked },
        outcome.answers,
      );
    }
    const verdict = classify(outcome, {
      signers,
      isRetired: issuers.isRetired,
      mayEnrol: job.enrol !== undefined && enrolledIn !== issuers.file.epoch,
      refusal,
      hidesOutcome: job.hidesOutcome ?? false,
      validity,
    });
    if ('findings' in verdict) attempts.record?.(verdict.findings);
    switch (verdict.next) {
      case 'done':
        if (!job.hidesOutcome) issuers.suspicion.clear(signers);
        return { result: verdict.result, signers };
      case 'fail':
        throw 'error' in verdict ? verdict.error : (refusal ?? attempts.noQuorum());
      case 'other-signers':
        refusal ??= notEnrolledIn(verdict.findings);
        continue;
      case 'wait':
        await attempts.wait(verdict.pause);
        continue;
      case 'enrol':
        enrolledIn = issuers.file.epoch;
        refusal = await tryToEnrol(call, job);
        if (!refusal) break;
        attempts.record?.(excluding(signers, refusal));
        continue;
      case 'shorten':
        job.expires = verdict.expires;
        validity &&= { ...validity, expires: verdict.expires };
        break;
      case 'new-epoch':
        // Issuers may have other numbers now.
        validity &&= { ...validity, limits: new Map() };
    }
    // What went wrong so far says nothing of the new epoch or expiry, or of an enrolled account.
    attempts = start();
    call.throwIfLate();
  }
}

function notEnrolledIn([first]: readonly Finding[]): QuorateError | undefined {
  return first?.kind === 'excluded' && first.error.code === 'not-enrolled'
    ? first.error
    : undefined;
}

/** Gives a refusal that need not be final: the signers may only have missed the wallet's enrolment. */
async function tryToEnrol(
  { issuers }: Call,
  job: Partial<Job<unknown>>,
): Promise<QuorateError | undefined> {
  try {
    await job.enrol?.();
  } catch (error) {
    if (issuers.isRetired) return undefined;
    if (job.hasCertificate && error instanceof QuorateError && error.code === 'refused')
      return error;
    throw error;
  }
  return undefined;
}
