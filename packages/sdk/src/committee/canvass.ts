import { QuorateError } from '../runtime/errors.js';
import type { Closing } from './closing.js';
import { reported, type Answer, type Connection } from './connection.js';
import type { Reporter } from './progress.js';
import { mayPass, settlingPauses } from './settling.js';

/** One request to every issuer, each of which answers alone. */
export interface Round<T> {
  /** The request for each issuer. One that has none is not asked. */
  requests: readonly (Uint8Array | undefined)[];
  /** How many replies it takes. */
  needed: number;
  /** The result, if these replies, by issuer, are enough for one. */
  combine(replies: ReadonlyMap<number, Uint8Array>): Promise<T | undefined>;
  /** Milliseconds for this round, if it is not to have the rest of the call's time. */
  allowance?: number;
  /** Hears of each issuer that is asked, and of its answer. */
  reporter: Pick<Reporter, 'asked' | 'heard'>;
}

export type Canvass = <T>(round: Round<T>) => Promise<T>;

/** Runs one round of an enrolment, and resolves as soon as enough issuers have answered. */
export async function canvass<T>(
  connections: readonly Connection[],
  round: Round<T>,
  remaining: number,
  closed: Closing,
): Promise<T> {
  closed.throwIfClosed();
  const { needed, reporter, allowance = remaining } = round;
  let stop = (): void => undefined;
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  closed.waiting.add(stop);
  const deadline = performance.now() + allowance;
  const askOnce = async (connection: Connection, request: Uint8Array): Promise<Answer> => {
    connection.dial();
    await Promise.race([connection.dialling, stopped]);
    const patience = Math.max(0, Math.floor(deadline - performance.now()));
    return connection.ask('enrolment', request, patience, 0, stopped);
  };
  const ask = async (connection: Connection, request: Uint8Array): Promise<Answer> => {
    const pauses = settlingPauses();
    for (let tries = 1; ; tries++) {
      const answer = await askOnce(connection, request);
      const mayRecover =
        answer instanceof QuorateError
          ? connection.behind || !!connection.dialling || tries < connection.addresses.length
          : answer.type === 'failure' && mayPass(answer.code);
      const settling = mayRecover ? pauses.next().value : undefined;
      const pause = isBusy(answer) ? connection.backOff.left : settling;
      if (pause === undefined || !(await outlasts(pause, stopped))) return answer;
    }
  };
  const timer = setTimeout(stop, allowance + 1);
  const waiting = new Map(
    connections.flatMap((connection, k) => {
      const [{ issuer }, request] = [connection, round.requests[k]];
      if (!request) return [];
      reporter.asked(issuer);
      return [[issuer, ask(connection, request).then((answer) => ({ issuer, answer }))] as const];
    }),
  );
  const replies = new Map<number, Uint8Array>();
  const faults: QuorateError[] = [];
  try {
    while (waiting.size > 0) {
      const { issuer, answer } = await Promise.race(waiting.values());
      waiting.delete(issuer);
      reporter.heard(issuer, answer);
      if ('reply' in answer) replies.set(issuer, answer.reply);
      else faults.push(answer instanceof QuorateError ? answer : reported(issuer, answer));
      const result = 'reply' in answer && replies.size >= needed && (await round.combine(replies));
      if (result) return result;
    }
  } finally {
    clearTimeout(timer);
    closed.waiting.delete(stop);
    stop();
  }
  const refusal = faults.find(({ code }) => code === 'refused');
  if (refusal) throw refusal;
  const details =
    faults.length > 0
      ? faults.map(({ message }) => message)
      : ['They do not agree on the account.'];
  const message = `No quorum: enrolling an account takes ${needed} of the ${connections.length} issuers. ${details.join(' ')}`;
  const busy = faults.filter(({ code }) => code === 'busy').length;
  const code = busy > 0 && replies.size + busy >= needed ? 'busy' : 'no-quorum';
  throw new QuorateError(code, message, {
    issuers: faults.flatMap(({ issuer }) => issuer ?? []).sort((a, b) => a - b),
  });
}

function isBusy(answer: Answer): boolean {
  return 'blamed' in answer && answer.code === 'busy';
}

/** Waits for `pause` milliseconds, and gives false if `stopped` comes first. */
function outlasts(pause: number, stopped: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, pause, true);
    void stopped.then(() => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}
