import { startLocalCommittee } from '@quorate/issuer';
import { Committee, defineCredential, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import {
  afterAll,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest';

import {
  ada as attributes,
  linkingRuns,
  newWallet,
  openVault,
  passphrase,
  recordFrames,
  refusal,
  setClock,
  show,
  startIssuers,
} from './support/credentials.js';

test('an ID from 2 of 3 issuers shows a country and an age', async () => {
  const token = undefined;
  const idCard = defineCredential({
    type: 'id-card',
    attributes: {
      name: 'string',
      country: 'string',
      birthDate: 'date',
      points: 'integer',
      member: 'boolean',
    },
  });
  const local = await startLocalCommittee({ threshold: 2, size: 3, credentials: [idCard] });
  await local.stop(2);

  const committee = await Committee.connect(local.file);
  const wallet = await Wallet.open({ passphrase, store: memoryStore() });
  await wallet.request({ committee, type: 'id-card', attributes, token });
  committee.close();
  await local.close();

  const origin = 'https://shop.example';
  const verifier = new Verifier({ origin, trust: [local.file] });
  const request = await verifier.createRequest({
    type: 'id-card',
    disclose: ['country'],
    prove: { birthDate: { max: '2008-12-25' } },
    pseudonym: true,
  });
  const presentation = await wallet.present(request, { origin });
  const { attributes: shown, pseudonym } = await verifier.verify(presentation, { request });
  expect(shown).toEqual({ country: 'DE' });
  expect(pseudonym).toMatch(/^[0-9a-f]{96}$/);
});

const store = memoryStore();
let wallet, seen, decide;
const policy = async (request) => (seen.push(request), decide(request));
const seenBy = (number) => seen.find(({ issuer }) => issuer === number);
beforeAll(async () => {
  wallet = await newWallet(store);
});
beforeEach(() => {
  [seen, decide] = [[], () => true];
});

describe('a policy function', () => {
  const pass = defineCredential({
    type: 'pass',
    attributes: {
      name: 'string',
      nickname: { type: 'string', optional: true },
      diagnosis: { type: 'string', hidden: true },
      born: { type: 'date', hidden: true },
    },
  });
  const values = { name: 'Ada Example', diagnosis: 'a private matter', born: '1990-05-17' };
  const adult = { born: { max: '2008-12-25' } };
  let issuers;
  beforeAll(async () => {
    issuers = await startIssuers([pass, { ...pass, type: 'plus-pass', scheme: 'bbs-plus' }], {
      policy,
      onError: () => undefined,
    });
  });
  afterAll(() => issuers.close());
  const request = (options = {}, holder = wallet) =>
    holder.request({ committee: issuers.committee, type: 'pass', attributes: values, ...options });

  test.each(['pass', 'plus-pass'])(
    'sees of a %s the open attributes and predicates, and its own token',
    async (type) => {
      const { expires } = await request({ type, prove: adult, token: (issuer) => `for-${issuer}` });
      const { signers } = seen[0];
      expect([seen.length, signers.length]).toEqual([2, 2]);
      for (const issuer of signers) {
        expect(seenBy(issuer)).toEqual({
          kind: 'credential',
          type,
          issuer,
          signers,
          token: `for-${issuer}`,
          account: undefined,
          claims: {},
          attributes: { name: 'Ada Example' },
          absent: ['nickname'],
          hidden: ['born', 'diagnosis'],
          selfAsserted: ['born', 'diagnosis'],
          predicates: adult,
          expires,
        });
      }
      const verified = await show(issuers.verifier, wallet, {
        type,
        disclose: Object.keys(values),
        selfAsserted: ['born', 'diagnosis'],
      });
      expect({ ...verified.attributes, ...verified.selfAsserted }).toEqual(values);
    },
  );

  test("is sent no hidden attribute, no secret, no other's token and nothing that links requests", async () => {
    // The stranger's request must share the time and the signers, which link nobody.
    setClock(Date.now());
    const random = vi.spyOn(Math, 'random').mockReturnValue(0);
    onTestFinished(() => (vi.useRealTimers(), random.mockRestore()));
    const token = (issuer) => `token-for-${issuer}`;
    const record = (holder, change) =>
      recordFrames(issuers.file, () =>
        request({ prove: adult, token, attributes: { ...values, ...change } }, holder),
      );
    const [first, second] = [await record(wallet), await record(wallet)];
    const other = await record(await newWallet(), { diagnosis: 'another', born: '1950-01-01' });
    const { seed } = await (await openVault(store)).read();
    for (const issuer of seen[0].signers) {
      const sent = first[issuer - 1];
      expect(sent.includes(values.name)).toBe(true);
      expect([1, 2, 3].filter((number) => sent.includes(token(number)))).toEqual([issuer]);
      for (const secret of [values.diagnosis, values.born, seed, Buffer.from(seed, 'base64url')]) {
        expect(sent.includes(secret)).toBe(false);
      }
      expect(linkingRuns(sent, Buffer.concat(second), Buffer.concat(other))).toEqual([]);
    }
  });

  test('is never asked about a hidden attribute or a false predicate', async () => {
    const all = { disclose: ['diagnosis'] };
    const { message } = await refusal(
      request({ show: { 1: all, 2: all, 3: all } }),
      'invalid-argument',
    );
    expect(message).toContain('"diagnosis" is hidden');
    await refusal(request({ prove: { born: { min: '2000-01-01' } } }), 'unsatisfied');
    expect(seen).toEqual([]);
  });

  test('refuses with its number and reason, and is not retried', async () => {
    const before = await wallet.credentials();
    decide = ({ issuer, signers, predicates }) =>
      issuer === signers[0] ||
      predicates.born?.max <= '2008-12-25' || { allow: false, reason: 'Prove your age.' };
    const error = await refusal(request(), 'refused');
    expect(error.issuer).toBe(seen[0].signers[1]);
    expect(error.message).toContain('Prove your age.');
    expect(new Set(seen.map(({ signers }) => signers.join())).size).toBe(1);
    expect(seen.length).toBeLessThanOrEqual(2);
    expect(await wallet.credentials()).toEqual(before);
    await request({ prove: adult });
  });

  test.each([
    ['throws', () => Promise.reject(new Error('database password'))],
    ['forgets to answer', () => undefined],
  ])('that %s signs nothing and leaks nothing', async (_, broken) => {
    decide = broken;
    expect((await refusal(request(), 'no-quorum')).message).not.toContain('password');
  });
});

describe('coalescing', () => {
  const profile = defineCredential({
    type: 'profile',
    attributes: {
      name: 'string',
      born: { type: 'date', owner: 1 },
      degree: { type: 'string', owner: 2 },
      employer: { type: 'string', owner: 3 },
    },
  });
  const values = {
    name: 'Ada Example',
    born: '1990-05-17',
    degree: 'Mathematics',
    employer: 'WasmInstance Works',
  };
  const owned = ['born', 'degree', 'employer'];

  test('three authorities each see their own attribute, and give one credential', async ({
    onTestFinished,
  }) => {
    const { committee, file, verifier, close } = await startIssuers([profile], {
      threshold: 3,
      policy,
    });
    onTestFinished(close);
    const frames = await recordFrames(file, () =>
      wallet.request({ committee, type: profile, attributes: values }),
    );
    for (const [index, own] of owned.entries()) {
      expect(seenBy(index + 1).attributes).toEqual({ name: values.name, [own]: values[own] });
      expect(owned.filter((name) => frames[index].includes(values[name]))).toEqual([own]);
    }
    expect(
      (await show(verifier, wallet, { type: profile, disclose: Object.keys(values) })).attributes,
    ).toEqual(values);

    seen = [];
    const adult = { born: { max: '2008-12-25' } };
    const extra = { 2: { prove: adult }, 3: { disclose: ['degree'] } };
    await wallet.request({ committee, type: profile, attributes: values, show: extra });
    expect([1, 2, 3].map((issuer) => seenBy(issuer).predicates)).toEqual([{}, adult, {}]);
    expect([1, 2, 3].map((issuer) => seenBy(issuer).attributes.degree)).toEqual([
      undefined,
      'Mathematics',
      'Mathematics',
    ]);
  });

  test('with t < n, the owner always signs, and nobody stands in for it', async ({
    onTestFinished,
  }) => {
    const diploma = { type: 'diploma', attributes: { degree: { type: 'string', owner: 3 } } };
    const { committee, stop, close } = await startIssuers([diploma], { policy });
    onTestFinished(close);
    const request = () =>
      wallet.request({ committee, type: 'diploma', attributes: { degree: 'Mathematics' } });

    decide = ({ issuer }) => issuer !== 3;
    expect((await refusal(request(), 'refused')).issuer).toBe(3);
    decide = () => true;
    await stop(1);
    await request();
    await stop(3);
    expect((await refusal(request(), 'no-quorum')).issuers).toContain(3);
    expect(seen.filter(({ signers }) => !signers.includes(3))).toEqual([]);
  });

  test('an owner that is down is named, although a threshold is up', async ({ onTestFinished }) => {
    const diploma = { type: 'diploma', attributes: { degree: { type: 'string', owner: 3 } } };
    const { committee, stop, close } = await startIssuers([diploma], { policy });
    onTestFinished(close);
    await stop(3);
    const error = await refusal(
      wallet.request({ committee, type: 'diploma', attributes: { degree: 'x' } }),
      'no-quorum',
    );
    expect([error.issuers, seen]).toEqual([[3], []]);
    expect(error.message).toContain('with issuer 3');
  });
});
