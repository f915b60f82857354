// The path of every request, and the loop that repeats it: choose signers, attempt, classify.
// An enrolment is one step of this loop, within which a single issuer may be asked again.

import { abortable, enqueue, throwIfAborted } from '../runtime/abort.js';
import { QuorateError } from '../runtime/errors.js';
import { attempt, type Job } from './attempt.js';
import type { Call } from './call.js';
import { classify, type Outcome } from './classify.js';
import { Selection } from './selection.js';

/** Has `threshold` issuers do a job, and gives their numbers with the result. */
export function issue<T>(call: Call, job: Job<T>): Promise<{ result: T; signers: number[] }> {
  const awaitPlace = async (place: Promise<unknown>): Promise<void> => {
    while (!(await call.wait(place))) {
      call.enterNewestEpoch();
      if (call.usable <= 0)
        throw new QuorateError('busy', 'Earlier requests took all the time. Send fewer at once.');
    }
  };
  const run = enqueue(call.follower.queue, awaitPlace, () =>
    retry(call, job, (selection) => attempt(call, job, selection)),
  );
  return abortable(run, call.signal).finally(() => call.reporter.end());
}

/** Resolves once `threshold` issuers have greeted. */
export async function connect(call: Call): Promise<void> {
  await retry(call, {}, () => Promise.resolve({ result: undefined }));
}

async function retry<T>(
  call: Call,
  job: Partial<Job<T>>,
  send: (selection: Selection) => Promise<Outcome<T>>,
): Promise<{ result: T; signers: number[] }> {
  const start = (): Selection => {
    call.enterNewestEpoch();
    job.enterEpoch?.(call.issuers.file);
    return new Selection(call, [...new Set(job.required)]);
  };
  let selection = start();
  let enrolledIn: number | undefined;
  for (;;) {
    const { issuers } = call;
    const outcome = selection.choose()
      ? await send(selection).catch((error: unknown) => ({ error }))
      : selection.shortage();
    throwIfAborted(call.signal);
    const signers = selection.signers.map(({ issuer }) => issuer);
    const verdict = classify(outcome, {
      signers,
      isRetired: issuers.isRetired,
      mayEnrol: job.enrol !== undefined && enrolledIn !== issuers.file.epoch,
      hidesOutcome: job.hidesOutcome ?? false,
    });
    if ('findings' in verdict) selection.record(verdict.findings);
    switch (verdict.next) {
      case 'done':
        if (!job.hidesOutcome) issuers.suspicion.clear(signers);
        return { result: verdict.result, signers };
      case 'fail':
        throw 'error' in verdict ? verdict.error : selection.noQuorum();
      case 'other-signers':
        continue;
      case 'wait':
        await selection.wait(verdict.pause);
        continue;
      case 'enrol':
        enrolledIn = issuers.file.epoch;
        await job.enrol?.().catch((error: unknown) => {
          if (!issuers.isRetired) throw error;
        });
        break;
      case 'new-epoch':
    }
    // What went wrong so far says nothing of the new epoch, or of an enrolled account.
    selection = start();
    call.throwIfLate();
  }
}
