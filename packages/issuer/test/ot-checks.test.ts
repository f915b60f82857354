import { QuorateError } from '@quorate/sdk';
import { expect, test, vi } from 'vitest';

import { OtChecks } from '../src/signing/ot-checks.js';

function check() {
  const ends = {};
  ends.promise = new Promise((pass, fail) => Object.assign(ends, { pass, fail }));
  return ends;
}
const failure = (issuer) => new QuorateError('banned', 'it failed a check.', { issuer });
const turn = () => new Promise(setImmediate);

test('of many guesses at once, only those up to the first failure get an answer', async () => {
  const stored = check();
  const [ban, discard, heard] = [vi.fn(() => stored.promise), vi.fn(), []];
  const otChecks = new OtChecks(ban);
  const checks = [check(), check(), check(), check()];
  const peers = [[2], [2], [2, 3], [2, 3]];
  for (const [k, { promise }] of checks.entries()) {
    otChecks.inOrder(peers[k], promise, discard).then(
      (result) => heard.push(result),
      ({ issuer }) => heard.push(`banned ${issuer}`),
    );
  }
  // The threads finish in the reverse order. The last check passed issuer 2 and failed issuer 3.
  checks[3].fail(failure(3));
  checks[2].pass('a right guess');
  checks[1].fail(failure(2));
  await turn();
  expect(heard).toEqual([]);
  checks[0].pass('honest');
  await turn();
  expect(heard).toEqual(['honest']);

  stored.pass();
  await turn();
  expect(heard).toEqual(['honest', 'banned 2', 'banned 2', 'banned 2']);
  expect(discard.mock.calls).toEqual([['a right guess']]);
  expect(ban.mock.calls.map(([peer]) => peer)).toEqual([2]);
});

test('a slow check or another kind of failure holds up no other peer and bans nobody', async () => {
  const ban = vi.fn();
  const otChecks = new OtChecks(ban);
  void otChecks.inOrder([2], check().promise, vi.fn());
  const malformed = new QuorateError('misbehaviour', 'it is malformed.', { issuer: 3 });
  await expect(otChecks.inOrder([3], Promise.reject(malformed), vi.fn())).rejects.toBe(malformed);
  expect(await otChecks.inOrder([3], Promise.resolve('fine'), vi.fn())).toBe('fine');
  expect(ban).not.toHaveBeenCalled();
});
