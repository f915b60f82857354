// Reserves an account at a quorum of issuers, and only then binds it to the holder's secret.

import { credentials } from '../wasm/credentials.js';
import { Call } from './call.js';
import type { Question } from './connection.js';
import { Handle } from './handle.js';
import { retry } from './issue.js';
import { recipientsOf, fetchTokens, withProof } from './recipients.js';
import { Round, type Reply } from './round.js';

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
    const frames = (each: readonly Uint8Array[]): Promise<Question[]> =>
      Promise.all(each.map((request, k) => withProof(call, k + 1, { type: 'enrolment', request })));
    const [reserves, releases] = [await frames(requests.reserve), await frames(requests.release)];
    const first = { needed, combine: combine('enrolmentCommit'), reportsProgress: true };
    const reserving = new Round(call, reserves, first);
    let commit: Uint8Array;
    try {
      commit = await run(reserving);
      await beforeBinding();
      call.throwIfInterrupted();
    } catch (error) {
      if (!issuers.isRetired) await release(reserving, releases);
      throw error;
    }
    const commits = connections.map(() => ({ type: 'enrolment' as const, request: commit }));
    return run(new Round(call, commits, { needed, combine: combine('enrolmentCertify') }));
  });
}

async function run<T>(round: Round<T>): Promise<T> {
  return (await retry(round.call, {}, () => round).finally(round.end)).result;
}

/** Lets another wallet of the account enrol at once, also after an abort. */
async function release(reserving: Round<unknown>, requests: readonly Question[]): Promise<void> {
  const { follower, issuers } = reserving.call;
  const granted = issuers.connections.map((connection, k) => {
    const [answer, request] = [reserving.answerOf(connection), requests[k] as Question];
    if (answer && 'reply' in answer) return request;
    // One that has not answered may have reserved too. Waiting for it would overrun the time-out.
    if (!answer?.blamed) void connection.ask(request, RELEASE_TIMEOUT, 0);
    return undefined;
  });
  const all = { needed: granted.filter(Boolean).length, combine: () => Promise.resolve(true) };
  const call = new Call(follower, { timeout: RELEASE_TIMEOUT });
  await run(new Round(call, granted, all)).catch(() => false);
}
