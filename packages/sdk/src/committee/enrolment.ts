// Reserves an account at a quorum of issuers, and only then binds it to the holder's secret.

import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { Call } from './call.js';
import { lagPauses, suggestsLag } from './lag.js';
import type { Answer, Connection } from './connection.js';
import { Handle } from './handle.js';
import type { Reporter } from './progress.js';
import { recipientsOf, fetchTokens } from './recipients.js';

/** A reservation that is not released in this time lapses by itself. */
const RELEASE_TIMEOUT = 1_000;

/** Gives the certificate. `beforeBinding` runs before anything leaves that could bind the account. */
export async function enrol(
  call: Call,
  seed: Uint8Array,
  validFor: number,
  beforeBinding: () => Promise<void>,
): Promise<Uint8Array> {
  const { issuers, reporter } = call;
  const { committee, connections, file } = issuers;
  reporter.step('enrolling');
  const numbers = connections.map(({ issuer }) => issuer);
  const tokens = await fetchTokens(call, numbers);
  const to = recipientsOf(connections, issuers.now(), tokens);
  const needed = await credentials.call('enrolmentQuorum', file.threshold, connections.length);
  const requests = await credentials.call('enrolmentRequest', committee.id, seed, validFor, to);
  return new Handle(requests.handle).use(async (pending) => {
    const combine = (binding: 'enrolmentCommit' | 'enrolmentCertify') => (replies: Reply[]) =>
      credentials.call(binding, committee.id, pending, replies);
    call.throwIfInterrupted();
    const answers = new Map<number, Answer>();
    let commit;
    try {
      const round = { needed, combine: combine('enrolmentCommit'), reporter, answers };
      commit = await collect(call, requests.reserve, round);
      await beforeBinding();
      call.throwIfInterrupted();
    } catch (error) {
      if (!issuers.isRetired) await release(call, requests.release, answers);
      throw error;
    }
    const commits = connections.map(() => commit);
    return collect(call, commits, { needed, combine: combine('enrolmentCertify') });
  });
}

/** Lets another wallet of the account enrol at once, also after an abort. */
async function release(
  { follower, issuers }: Call,
  requests: readonly Uint8Array[],
  answers: ReadonlyMap<number, Answer>,
): Promise<void> {
  const granted = issuers.connections.map((connection, k) => {
    const [answer, request] = [answers.get(connection.issuer), requests[k] as Uint8Array];
    if (answer && 'reply' in answer) return request;
    // One that has not answered may have reserved too. Waiting for it would overrun the time-out.
    if (!answer?.blamed) void connection.ask('enrolment', request, RELEASE_TIMEOUT, 0);
    return undefined;
  });
  const round = { needed: granted.filter(Boolean).length, combine: () => Promise.resolve(true) };
  const call = new Call(follower, { timeout: RELEASE_TIMEOUT });
  await collect(call, granted, round).catch(() => false);
}

interface Reply {
  issuer: number;
  reply: Uint8Array;
}

interface Round<T> {
  /** How many replies it takes. */
  needed: number;
  /** The result, if these replies are enough for one. */
  combine: (replies: Reply[]) => Promise<T | undefined>;
  reporter?: Reporter;
  /** Where to put each issuer's answer. */
  answers?: Map<number, Answer>;
}

/** Asks each issuer that has a request, and resolves as soon as enough have replied. */
async function collect<T>(
  call: Call,
  requests: readonly (Uint8Array | undefined)[],
  round: Round<T>,
): Promise<T> {
  call.throwIfInterrupted();
  const { needed, combine, reporter, answers } = round;
  const { connections } = call.issuers;
  let stop = (): void => undefined;
  // Just after the deadline, so that an issuer that is silent until then is named as that.
  const stopped = call.wait(new Promise<void>((resolve) => (stop = resolve)), call.remaining + 1);
  const waiting = new Map<number, Promise<[number, Answer]>>();
  for (const [k, connection] of connections.entries()) {
    const [{ issuer }, request] = [connection, requests[k]];
    if (!request) continue;
    reporter?.asked(issuer);
    const entry = (answer: Answer): [number, Answer] => [issuer, answer];
    waiting.set(issuer, ask(call, connection, request, stopped).then(entry));
  }
  const replies: Reply[] = [];
  const faults: QuorateError[] = [];
  try {
    while (waiting.size > 0) {
      const [issuer, answer] = await Promise.race(waiting.values());
      waiting.delete(issuer);
      reporter?.answered(issuer, answer);
      answers?.set(issuer, answer);
      if ('reply' in answer) replies.push({ issuer, reply: answer.reply });
      else faults.push(answer.error);
      const result = 'reply' in answer && replies.length >= needed && (await combine(replies));
      if (result) return result;
    }
  } finally {
    stop();
  }
  const refusal = faults.find(({ code }) => code === 'refused');
  if (refusal) throw refusal;
  const details = faults.map(({ message }) => message).join(' ');
  const message = `No quorum: enrolling an account takes ${needed} of the ${connections.length} issuers. ${details || 'They do not agree on the account.'}`;
  // A cause names the error if the issuers that have it would have made up the quorum.
  const code = (['busy', 'unsupported-version'] as const).find((cause) => {
    const { length } = faults.filter(({ code }) => code === cause);
    return length > 0 && replies.length + length >= needed;
  });
  const issuers = faults.flatMap(({ issuer }) => issuer ?? []).sort((a, b) => a - b);
  throw new QuorateError(code ?? 'no-quorum', message, { issuers });
}

/**
 * Asks again while the issuer is busy or lags. An enrolment cannot turn to other issuers, and
 * starting it anew would give up the reservations that the others have granted.
 */
async function ask(
  call: Call,
  connection: Connection,
  request: Uint8Array,
  stopped: Promise<void>,
): Promise<Answer> {
  const pauses = lagPauses();
  let isStopped = false;
  void stopped.then(() => (isStopped = true));
  for (let tries = 1; ; tries++) {
    connection.dial();
    await Promise.race([connection.dialling, stopped]);
    const patience = Math.max(0, Math.floor(call.remaining));
    const answer = await connection.ask('enrolment', request, patience, 0, stopped);
    if ('reply' in answer) return answer;
    const mayRecover = answer.blamed
      ? suggestsLag(answer.error.code)
      : connection.isLagging || !!connection.dialling || tries < connection.addresses.length;
    const isBusy = answer.blamed && answer.error.code === 'busy';
    const pause = isBusy ? connection.backOff.left : mayRecover ? pauses.next().value : undefined;
    if (pause === undefined) return answer;
    await call.wait(stopped, pause);
    if (isStopped) return answer;
  }
}
