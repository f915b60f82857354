// Many calls at once: what they share, and that worker threads change no result.

import { once } from 'node:events';
import threads from 'node:worker_threads';

import { Verifier } from '@quorate/sdk';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { Pool } from '../src/threads/pool.js';
import { Thread } from '../src/threads/thread.js';
import { credentials } from '../src/wasm/credentials.js';
import {
  ada,
  answer,
  idCard,
  newWallet,
  origin,
  refusal,
  startIssuers,
} from './support/credentials.js';

const question = { type: idCard, disclose: ['country'] };
const times = (count, make) => Promise.all(Array.from({ length: count }, make));

let home, wallet;
const started: threads.Worker[] = [];
const note = (worker) => void started.push(worker);
const newAnswer = () => answer(home.verifier, wallet, question);
const outcome = ({ presentation, request }) =>
  home.verifier.verify(presentation, { request }).then(
    ({ attributes }) => attributes.country,
    ({ code }) => code,
  );

beforeAll(async () => {
  vi.stubEnv('QUORATE_VERIFIER_THREADS', '2');
  [home, wallet] = await Promise.all([startIssuers([idCard], { size: 2 }), newWallet()]);
  await wallet.request({ committee: home.committee, type: idCard, attributes: ada });
  process.on('worker', note);
});
afterEach(() => void vi.restoreAllMocks());
afterAll(() => {
  process.off('worker', note);
  return home.close();
});

/** Counts the calls of a binding on this thread, from now on. */
function counter(binding) {
  const { mock } = vi.spyOn(credentials, 'call');
  return () => mock.calls.filter(([name]) => name === binding).length;
}

/** A good answer with one byte of its proof changed. */
function forged({ presentation, request }) {
  const proof = Buffer.from(presentation.proof, 'base64url');
  proof[proof.length - 2] ^= 1;
  return { request, presentation: { ...presentation, proof: proof.toString('base64url') } };
}

/** Keeps the verifier busy until its threads take the work. */
async function startThreads() {
  const bad = forged(await newAnswer());
  const { mock } = vi.spyOn(Thread.prototype, 'invoke');
  while (new Set(mock.contexts).size < 2)
    expect(await times(2, () => outcome(bad))).toEqual(['invalid-proof', 'invalid-proof']);
}

test('twenty first requests at once check the trusted file once', async () => {
  const checks = counter('certificateCheck');
  const verifier = new Verifier({ origin, trust: [home.file] });
  await times(20, () => verifier.createRequest(question));
  expect(checks()).toBe(1);
});

test('calls that come one at a time start no thread, and need no timer', async () => {
  const answers = await times(3, newAnswer);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  for (const each of answers) expect(await outcome(each)).toBe('DE');
  expect(started).toEqual([]);
});

test('on threads each presentation gets its own verdict, and is accepted once', async () => {
  await startThreads();
  const answers = await times(6, newAnswer);
  const checksHere = counter('presentationVerify');
  const outcomes = await Promise.all(
    answers.map((each) => Promise.all([forged(each), each, each, each].map(outcome))),
  );
  for (const [first, ...rest] of outcomes) {
    expect(first).toBe('invalid-proof');
    expect(rest.sort()).toEqual(['DE', 'unknown-request', 'unknown-request']);
  }
  expect([checksHere(), started.length]).toEqual([0, 2]);
});

test('an abort ends the wait for a thread, and leaves the request open', async () => {
  const { presentation, request } = await newAnswer();
  const aborter = new AbortController();
  vi.spyOn(Thread.prototype, 'invoke').mockImplementationOnce(() => {
    aborter.abort();
    return new Promise(() => undefined);
  });
  await refusal(home.verifier.verify(presentation, { request, signal: aborter.signal }), 'closed');
  expect(await outcome({ presentation, request })).toBe('DE');
});

test('the calls of threads that die are made again, and no thread follows at once', async () => {
  await startThreads();
  const answers = await times(6, newAnswer);
  const checksHere = counter('presentationVerify');
  // A thread that is asked for a binding which does not exist throws, as it does at a trap.
  for (const worker of started) worker.postMessage({ name: 'none', encoding: new Uint8Array() });
  const outcomes = await Promise.all([...answers.map(forged), ...answers].map(outcome));
  expect(outcomes.slice(6)).toEqual(answers.map(() => 'DE'));
  for (const code of outcomes.slice(0, 6)) expect(code).toBe('invalid-proof');
  expect([checksHere(), started.length]).toEqual([12, 2]);
});

test('where no thread can start, this one does the work', async () => {
  const work = (value) => ({ here: () => Promise.resolve(value), prepare: () => expect.fail() });
  const burst = (pool) => times(3, (_, index) => pool.run(work(index)));
  expect(await burst(new Pool(2, () => Promise.reject(new Error('No code.'))))).toEqual([0, 1, 2]);

  started.length = 0;
  const pool = new Pool(1, () => Promise.resolve({ addon: 'missing.node' }));
  expect(await burst(pool)).toEqual([0, 1, 2]);
  await expect(once(started[0], 'exit')).rejects.toThrow('missing.node');
  expect(await burst(pool)).toEqual([0, 1, 2]);

  const denied = vi.spyOn(threads, 'Worker').mockImplementation(function () {
    throw new Error('Access to this API has been restricted');
  });
  expect(await burst(new Pool(2, () => Promise.resolve({ addon: '' })))).toEqual([0, 1, 2]);
  expect(denied).toHaveBeenCalledOnce();
});
