import { Committee } from '@quorate/sdk';
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import {
  ada,
  DAY,
  idCard,
  newWallet,
  passphrase,
  refusal,
  setClock,
  show,
  startIssuers,
} from './support/credentials.js';

const dayPass = { ...idCard, validFor: DAY };
const tokenOf = (account) => (issuer) => `${account}@${issuer}`;

let first, second;
beforeAll(async () => {
  [first, second] = [await newWallet(), await newWallet()];
});
afterEach(() => vi.useRealTimers());

async function start(size) {
  const decided = [];
  const policy = {
    signIn({ token, issuer }) {
      const [account, audience] = token.split('@');
      if (audience !== String(issuer))
        return { allow: false, reason: 'The token is for another issuer.' };
      return { account, claims: { country: 'DE' } };
    },
    decide: (request) => (
      decided.push(request),
      request.attributes.country === request.claims.country
    ),
  };
  const issuers = await startIssuers([dayPass], { size, policy });
  onTestFinished(issuers.close);
  const request = (wallet, account, options = {}) =>
    wallet.request({
      committee: issuers.committee,
      type: 'id-card',
      attributes: ada,
      token: tokenOf(account),
      ...options,
    });
  async function pseudonym(wallet) {
    // After a leap of the clock, the issuers need a moment to sign a new head.
    await vi.waitFor(() => issuers.verifier.refresh(), { timeout: 30_000 });
    return (await show(issuers.verifier, wallet, { type: 'id-card', pseudonym: true })).pseudonym;
  }
  return { ...issuers, decided, request, pseudonym };
}

test('a policy decides on the account and its claims, and needs its own token', async () => {
  const { request, decided } = await start(3);
  expect((await refusal(request(first, 'ada', { token: undefined }), 'refused')).message).toMatch(
    /Sign in/,
  );
  expect((await refusal(request(first, 'ada', { token: 'ada@1' }), 'refused')).message).toMatch(
    /another issuer/,
  );
  // That token is good at issuer 1 alone.
  expect(decided.splice(0).filter(({ issuer }) => issuer !== 1)).toEqual([]);
  await request(first, 'ada');
  expect(new Set(decided.map(({ account }) => account))).toEqual(new Set(['ada']));
  await refusal(request(first, 'ada', { attributes: { ...ada, country: 'FR' } }), 'refused');
});

test('an account gets one pseudonym: a second wallet is refused, and a restored one is not', async () => {
  const { request, pseudonym } = await start(3);
  const restored = await newWallet();
  await restored.import(await first.export(), { passphrase });
  await request(first, 'ada');
  const { message } = await refusal(request(second, 'ada'), 'refused');
  expect(message).toMatch(/belongs to another wallet until \d{4}-/);

  // Nor does an enrolment for its own account help it.
  await request(second, 'bob');
  await refusal(request(second, 'ada'), 'refused');

  await request(restored, 'ada');
  expect(await pseudonym(restored)).toBe(await pseudonym(first));
  expect(await pseudonym(second)).not.toBe(await pseudonym(first));
});

test('two wallets that race for an account do not both get it', async () => {
  const { request } = await start(3);
  const outcomes = await Promise.allSettled([request(first, 'ada'), request(second, 'ada')]);
  expect(outcomes.map(({ reason }) => reason?.code)).toContain('refused');
});

test('in 2 of 3, enrolment takes all issuers and renewal any two', async () => {
  const { request, pseudonym, stop } = await start(3);
  await request(first, 'ada');
  const before = await pseudonym(first);
  await stop(1);
  const error = await refusal(request(second, 'bob'), 'no-quorum');
  expect(error.issuers).toEqual([1]);
  expect(error.message).toContain('takes 3 of the 3');
  await request(first, 'ada');
  expect(await pseudonym(first)).toBe(before);
});

test('in 2 of 4, enrolment works with an issuer down, and renewal with two', async () => {
  const { request, stop } = await start(4);
  await stop(2);
  await request(first, 'ada');
  await refusal(request(second, 'ada'), 'refused');
  await stop(1);
  await request(first, 'ada');
});

test('a lost secret is replaced only when its credentials and enrolment have run out', async () => {
  const { request, pseudonym, file } = await start(3);
  async function requestAt(time, wallet) {
    setClock(time);
    const committee = await Committee.connect(file);
    return request(wallet, 'ada', { committee }).finally(() => committee.close());
  }
  const { expires } = await request(first, 'ada');
  await refusal(requestAt(+expires + 1000, second), 'refused');

  // A late renewal extends the enrolment, which must outlast every credential.
  const renewed = await requestAt(+expires + 1.5 * DAY * 1000, first);
  const lost = await pseudonym(first);
  const { message } = await refusal(requestAt(+renewed.expires, second), 'refused');
  const freeAt = Date.parse(/until (\S+Z)/.exec(message)[1]);
  // However short its credentials, an account cannot change its secret within 30 days.
  expect(freeAt).toBeGreaterThan(+renewed.expires + 28 * DAY * 1000);

  await requestAt(freeAt + 1000, second);
  expect(await pseudonym(second)).not.toBe(lost);
  await refusal(pseudonym(first), 'expired');
  await refusal(requestAt(freeAt + 2000, first), 'refused');
});
