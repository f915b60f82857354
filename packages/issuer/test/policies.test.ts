// What a node refuses to do although its policy, as written, would allow it.

import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { newWallet, refusal } from '../../sdk/test/support/credentials.js';
import { Issuer, oidcPolicy, startLocalCommittee } from '../src/index.js';
import { Audiences } from '../src/records/audiences.js';
import { connect } from './support/accounts.js';
import { until } from './support/nodes.js';
import { startProvider } from './support/provider.js';

const [member, admin] = ['member', 'admin'].map((type) => ({
  type,
  attributes: { name: 'string' },
}));
const perIssuer = (issuer) => `issuer-${issuer}`;
const signIn = ({ token }) => ({ account: token });

const around = (inner) => ({ signIn: (it) => inner.signIn(it), decide: (it) => inner.decide(it) });

let provider, wallet;
beforeAll(async () => void ([provider, wallet] = [await startProvider(), await newWallet()]));
afterAll(() => provider.close());

const oidc = (options = {}) =>
  oidcPolicy({
    issuer: provider.issuer,
    jwks: provider.jwks,
    audience: perIssuer,
    claims: { name: 'name' },
    ...options,
  });

/** One node for each policy. */
async function start(policies, terms = { credentials: [member] }, options = {}) {
  const nodes = await Promise.all(
    policies.map((policy) => Issuer.listen({ policy, storage: 'memory', threads: 0, ...options })),
  );
  onTestFinished(() => Promise.all(nodes.map((node) => node.close())));
  const issuers = nodes.map(({ card }) => card);
  const [file] = await Promise.all(
    nodes.map((node) => node.generateKeys({ threshold: 2, issuers, ...terms })),
  );
  const committee = await connect(file);
  const request = (type = 'member', audience = perIssuer) => {
    const token = (issuer) => provider.token({ aud: audience(issuer), name: 'Ada' });
    return wallet.request({ committee, type, attributes: { name: 'Ada' }, token });
  };
  return { nodes, committee, request };
}

test.each([
  ['no options', undefined, /policy is missing/],
  ['no policy', { storage: 'memory' }, /policy is missing.*'open'/],
  ['signIn alone', { storage: 'memory', policy: { signIn } }, /no function named decide/],
  ['a misspelt decide', { storage: 'memory', policy: { signIn, decides() {} } }, /named decide/],
  ['no storage', { policy: 'open' }, /storage is missing.*'memory'/],
  ['no positions', { policy: 'open', storage: 'memory', rawSigning: {} }, /list of positions/],
  ...[
    ['a misspelt option', { polcy: 'open' }, /^options has no option "polcy". Use: host,/],
    ['a promise for quotas', { quotas: Promise.resolve({}) }, /^quotas must be an object/],
    [
      'a quota without a limit',
      { quotas: { types: { a: {} } } },
      /^quotas.types.a.limit is missing/,
    ],
    [
      'quotas and no accounts',
      { quotas: { types: { a: { limit: 1 } } } },
      /need a policy with signIn/,
    ],
    [
      'quotas in an instance of a class, and no accounts',
      {
        quotas: {
          types: new (class {
            a = { limit: 1 };
          })(),
        },
      },
      /need a policy with signIn/,
    ],
    ['a Map of quotas', { quotas: { types: new Map() } }, /^quotas.types must be an object/],
    ['a replica too many', { replica: 2 }, /^replica must be a whole number from 1 to 1/],
    ['replicas in memory', { replicas: ['ws://127.0.0.1:1'] }, /storage that they share/],
    ['a short retention', { auditRetention: 90 }, /^auditRetention must be .* seconds from 86400/],
    ['a blank backup', { storage: { backup: ' ' } }, /^storage.backup must be the path/],
  ].map(([name, more, message]) => [name, { policy: 'open', storage: 'memory', ...more }, message]),
])('a node with %s does not start', async (_, options, message) => {
  expect((await refusal(Issuer.listen(options), 'invalid-argument')).message).toMatch(message);
});

test('the operator chooses what a wallet may hide in raw signing', async () => {
  const messages = [Uint8Array.of(1), new Uint8Array(), Uint8Array.of(3)];
  for (const [rawSigning, allowed] of [
    [true, []],
    [{ hidden: [2] }, [2]],
  ]) {
    const { committee } = await start([() => true, () => true], {}, { rawSigning });
    await committee.sign({ messages, hidden: allowed });
    const { message } = await refusal(committee.sign({ messages, hidden: [0, 2] }), 'refused');
    expect(message).toMatch(/position 0 must be shown/);
  }
});

describe('with several types, one map of claims', () => {
  const credentials = [member, admin];

  test('issues none until it names them', async () => {
    const local = startLocalCommittee({ threshold: 2, size: 2, credentials, policy: oidc() });
    expect((await refusal(local, 'invalid-argument')).message).toMatch(/Add "types"/);
    // Also where the policy is put together from its parts.
    const { signIn, decide } = oidc();
    const { request, nodes } = await start(Array(2).fill({ signIn, decide }), { credentials });
    expect((await refusal(request('admin'), 'refused')).message).toMatch(/Add "types"/);
    expect(nodes[0].status().refusals).toEqual([expect.stringMatching(/Add "types"/)]);
  });

  test('issues only those that it names', async () => {
    const { request } = await start(Array(2).fill(oidc({ types: ['member'] })), { credentials });
    await request('member');
    expect((await refusal(request('admin'), 'refused')).message).toMatch(/not issue "admin"/);
  });
});

describe.each([
  ['oidcPolicy', () => oidc({ claims: {}, selfAsserted: ['name'] })],
  [
    'a copy of it with other functions',
    () => {
      const inner = oidc({ claims: {}, selfAsserted: ['name'] });
      return { ...inner, ...around(inner) };
    },
  ],
  [
    'a policy',
    () => ({ signIn: () => ({ account: 'a' }), decide: () => true, selfAsserted: () => ['name'] }),
  ],
])('a value that %s leaves unchecked', (_, policy) => {
  test('is refused, with the step to take, until the committee file marks it', async () => {
    const { request, nodes, committee } = await start([policy(), policy()]);
    const { message } = await refusal(request(), 'refused');
    expect(message).toMatch(/does not check "name" of "member".*quorate propose/);
    const terms = {
      parent: committee.file,
      dealers: [1, 2],
      threshold: 2,
      issuers: nodes.map(({ card }) => card),
      credentials: [member],
      selfAsserted: { member: ['name'] },
    };
    await Promise.all(nodes.map((node) => node.reshare(terms)));
    await request();
  });
});

test('a policy that only calls oidcPolicy cannot issue an unmarked value either', async () => {
  const { request } = await start(
    Array(2).fill(around(oidc({ claims: {}, selfAsserted: ['name'] }))),
  );
  expect((await refusal(request(), 'refused')).message).toMatch(/does not mark "name"/);
});

describe('a token that two issuers would accept', () => {
  test('is refused by both, once they have compared their audiences', async () => {
    const { request, nodes } = await start(['a', 'b', 'a'].map((audience) => oidc({ audience })));
    await until(() => nodes[0].status().refusals.length > 0);
    const { message } = await refusal(
      request('member', (k) => 'aba'[k - 1]),
      'refused',
    );
    expect(message).toMatch(/accepts the audience of issuer [13]/);
    expect(nodes[0].status().enrolment.available).toBe(0);
    expect(nodes[1].status().refusals).toEqual([]);
  });

  test("is refused where otherAudiences has another issuer's", async () => {
    const { request } = await start(Array(2).fill(oidc({ otherAudiences: [1, 2].map(perIssuer) })));
    expect((await refusal(request(), 'refused')).message).toMatch(/accepts the audience of/);
  });

  test('cannot be, with fixed audiences that differ', async () => {
    const { request } = await start(['a', 'b'].map((audience) => oidc({ audience })));
    await request('member', (k) => 'ab'[k - 1]);
  });

  const shape = { issuer: 1, size: 4, threshold: 2, quorum: 3 };

  test("is not a peer's to claim, where the policy has an audience for each issuer", () => {
    const audiences = new Audiences(oidc(), shape);
    audiences.onNotice(2, audiences.digest);
    audiences.expectOwn();
  });

  test('stops, if a peer claims it, enrolments and what that peer signs, but nothing else', () => {
    const audiences = new Audiences(oidc({ audience: 'a' }), shape);
    audiences.onNotice(2, audiences.digest);
    audiences.expectUnshared([1, 3]);
    expect(() => audiences.expectUnshared([1, 2])).toThrow(/audience of issuer 2/);
    expect(() => audiences.expectOwn()).toThrow(/audience of issuer 2/);
  });

  test('enrols nobody in the moment before the members have compared', () => {
    const audiences = new Audiences(oidc({ audience: 'a' }), shape);
    audiences.onNotice(2, 'b');
    expect(() => audiences.expectOwn()).toThrow(/yet to compare/);
    audiences.onNotice(3, null);
    audiences.expectOwn();
  });
});

describe("the provider's other tokens sign nobody in", () => {
  const attempt = (claims, typ, options) => {
    const [key] = provider.keys;
    const signer = { ...key, header: { ...key.header, typ } };
    const token = provider.token({ aud: 'issuer-1', ...claims }, signer);
    return oidc(options).signIn({ token, issuer: 1 });
  };

  test.each([
    [{ events: { 'http://schemas.openid.net/event/backchannel-logout': {} } }, undefined, /logout/],
    [{}, 'logout+jwt', /not of the type JWT/],
    [{}, 'at+jwt', /tokenType/],
    [{}, 7, /not of the type JWT/],
    [{ cnf: { jkt: 'a-key' } }, 'JWT', /bound to a key/],
    [{ azp: 'another-app' }, 'JWT', /given to an application/],
  ])('%j of type %s', async (claims, typ, reason) => {
    expect(await attempt(claims, typ)).toEqual({
      allow: false,
      reason: expect.stringMatching(reason),
    });
  });

  test('unless the policy names their type and application', async () => {
    const options = { tokenType: 'at+jwt', otherAudiences: ['app'] };
    expect(await attempt({ azp: 'app' }, 'application/AT+JWT', options)).toHaveProperty('account');
    expect(await attempt({}, undefined, options)).toHaveProperty('allow', false);
  });

  test.each([
    ['email', false, false],
    ['email', 'false', false],
    ['phone_number', false, false],
    ['email', true, true],
    ['email', 'true', true],
    ['email', undefined, true],
  ])('%s with _verified: %j is issued: %s', async (claim, verified, issued) => {
    const { claims } = await attempt({ [claim]: 'x', [`${claim}_verified`]: verified });
    const request = { kind: 'credential', attributes: { a: 'x' }, absent: [], hidden: [], claims };
    for (const source of [claim, (all) => all[claim]])
      expect(oidc({ claims: { a: source } }).decide(request) === true).toBe(issued);
  });
});
