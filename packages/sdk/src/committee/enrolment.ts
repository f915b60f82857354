// Reserves an account at a quorum of issuers, and only then binds it to the holder's secret.

import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { Call } from './call.js';
import { catchUpPauses, isTransient } from './catch-up.js';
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
  const { committee, connections } = issuers;
  reporter.step('enrolling');
  const numbers = connections.map(({ issuer }) => issuer);
  const tokens = await fetchTokens(call, numbers);
  const recipients = recipientsOf(connections, issuers.now(), tokens);
  const needed = await credentials.call(
    'enrolmentQuorum',
    issuers.file.threshold,
    connections.length,
  );
  const {
    handle,
    reserve,
    release: releases,
  } = await credentials.call('enrolmentRequest', committee.id, seed, validFor, recipients);
  return new Handle(handle).use(async (pending) => {
    const combine = (binding: 'enrolmentCommit' | 'enrolmentCertify') => (replies: Replies) =>
      credentials.call(
        binding,
        committee.id,
        pending,
        Array.from(replies, ([issuer, reply]) => ({ issuer, reply })),
      );
    const grants: Replies = new Map();
    let commit;
    try {
      const round = { needed, combine: combine('enrolmentCommit'), reporter, replies: grants };
      commit = await collectEnrolments(call, reserve, round);
      await beforeBinding();
      call.throwIfInterrupted();
    } catch (error) {
      // Lets another wallet of the account enrol at once, also after an abort.
      const requests = releases.map((request, k) => (grants.has(k + 1) ? request : undefined));
      const round = { needed: grants.size, combine: () => Promise.resolve(true) };
      const release = new Call(call.follower, { timeout: RELEASE_TIMEOUT });
      if (!issuers.isRetired) await collectEnrolments(release, requests, round).catch(() => false);
      throw error;
    }
    const commits = connections.map(() => commit);
    return collectEnrolments(call, commits, { needed, combine: combine('enrolmentCertify') });
  });
}

/** By issuer. */
type Replies = Map<number, Uint8Array>;

interface Round<T> {
  /** How many replies it takes. */
  needed: number;
  /** The result, if these replies are enough for one. */
  combine(replies: Replies): Promise<T | undefined>;
  reporter?: Reporter;
  /** Where to put the replies. */
  replies?: Replies;
}

/** Asks each issuer that has a request, and resolves as soon as enough have replied. */
async function collectEnrolments<T>(
  call: Call,
  requests: readonly (Uint8Array | undefined)[],
  round: Round<T>,
): Promise<T> {
  call.throwIfInterrupted();
  const { needed, reporter, replies = new Map<number, Uint8Array>() } = round;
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
  const faults: QuorateError[] = [];
  try {
    while (waiting.size > 0) {
      const [issuer, answer] = await Promise.race(waiting.values());
      waiting.delete(issuer);
      reporter?.heard(issuer, answer);
      if ('reply' in answer) replies.set(issuer, answer.reply);
      else faults.push(answer.error);
      const result = 'reply' in answer && replies.size >= needed && (await round.combine(replies));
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
    return length > 0 && replies.size + length >= needed;
  });
  const issuers = faults.flatMap(({ issuer }) => issuer ?? []).sort((a, b) => a - b);
  throw new QuorateError(code ?? 'no-quorum', message, { issuers });
}

/** An enrolment cannot turn to other issuers, so it waits for one that is busy or lags. */
async function ask(
  call: Call,
  connection: Connection,
  request: Uint8Array,
  stopped: Promise<void>,
): Promise<Answer> {
  const pauses = catchUpPauses();
  for (let tries = 1; ; tries++) {
    connection.dial();
    await Promise.race([connection.dialling, stopped]);
    const patience = Math.max(0, Math.floor(call.remaining));
    const answer = await connection.ask('enrolment', request, patience, 0, stopped);
    if ('reply' in answer) return answer;
    const mayRecover = answer.blamed
      ? isTransient(answer.error.code)
      : connection.behind || !!connection.dialling || tries < connection.addresses.length;
    const isBusy = answer.blamed && answer.error.code === 'busy';
    const pause = isBusy ? connection.backOff.left : mayRecover ? pauses.next().value : undefined;
    if (pause === undefined || !(await sleep(pause, stopped))) return answer;
  }
}

/** Gives false if `stopped` comes first. */
function sleep(milliseconds: number, stopped: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, true);
    void stopped.then(() => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}
