// The names and providers of a committee file: their form, and their way through ceremonies.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

import { Committee } from '@quorate/sdk';
import { decodeMetadata, encodeMetadata, readClaim } from '@quorate/sdk/internal/protocol';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';

import { checkNames } from '../src/ceremony/names.js';
import { checkProviders } from '../src/ceremony/providers.js';
import { parseConfig } from '../src/cli/config/config.js';
import { oidcPolicy, startLocalCommittee } from '../src/index.js';
import { cardsOf, durableNode, freePort } from './support/nodes.js';
import { Operators } from './support/operators.js';

const card = {
  type: 'card',
  attributes: {
    name: 'string',
    year: { type: 'integer', optional: true },
    nick: { type: 'string', hidden: true },
    grade: { type: 'integer', owner: 1 },
  },
} as const;
const provider = {
  id: 'north',
  name: 'North',
  issuer: 'https://login.example',
  clientId: 'wallet',
  claims: { name: 'name' },
};
const proposal = {
  credentials: [card],
  issuers: [{ url: 'wss://a.example' }, { url: 'wss://b.example' }],
};

test.each([
  [{ id: '../x' }, 'providers[0].id must be'],
  [{ name: 'North\u202e' }, 'providers[0].name must be'],
  [{ issuer: 'http://login.example' }, 'providers[0].issuer must be'],
  [{ issuer: 'https://login.example/.well-known/openid-configuration' }, 'issuer must be'],
  [{ clientId: 12 }, 'Put a number in quotes'],
  [{ clientID: 'wallet' }, 'providers[0].clientID is not a known field. Did you mean clientId?'],
  [{ scope: 'openid offline_access' }, 'no offline_access'],
  [{ scope: 'profile' }, 'with openid'],
  [{ account: [] }, 'account is empty'],
  [{ validUntil: '2031-02-30' }, 'validUntil must be a day'],
  [
    { claims: { name: { claim: 'name', covert: true } } },
    'claims.name.covert is not a known field',
  ],
  [{ validUntil: { claim: 'ends', mayBeMissing: true } }, 'mayBeMissing is not a known field'],
  [{ values: { name: 'x' } }, 'values.name is in claims too'],
  [{ types: ['other'] }, 'not in credentials'],
  [{ claims: {} }, 'does not give "name" of "card"'],
  [{ claims: { name: 'name', nmae: 'name' } }, '"nmae", which is no attribute'],
  [{ claims: { name: 'name', nick: 'nickname' } }, 'no issuer can see'],
  [{ claims: { name: 'name', grade: 'grade' } }, 'Every issuer reads the claims'],
  [{ values: { year: '3' } }, '"year" must be a whole number'],
])('a provider with %j is refused', (changes, fault) => {
  expect(checkProviders([provider], proposal)).toEqual([provider]);
  expect(() => checkProviders([{ ...provider, ...changes }], proposal)).toThrow(fault);
});

test('a provider stands once, names its types among several, and keeps its account rule', () => {
  const check = (providers, changes) => () =>
    checkProviders(providers, { ...proposal, ...changes });
  expect(check([provider, { ...provider, id: 'south' }])).toThrow(
    '[1].issuer is that of an earlier',
  );
  expect(check([provider], { credentials: [card, { ...card, type: 'staff' }] })).toThrow(
    'Add "types"',
  );
  const parent = { providers: [provider] };
  expect(check([{ ...provider, account: ['sub'] }], { parent })).not.toThrow();
  expect(check([{ ...provider, account: ['email'] }], { parent })).toThrow('second account');
});

test.each([
  [{ committee: 'a\nb' }, 'names.committee must be'],
  [{ issuers: { 'wss://c.example': 'C' } }, "no issuer's url"],
  [{ issuers: { 'wss://a.example': 'A', 'wss://b.example': ' A' } }, '"A" twice'],
  [{ types: { crad: {} } }, 'no type'],
  [{ types: { card: { order: ['nmae'] } } }, 'no attribute'],
  [{ types: { card: { attributes: { name: 'Name', nick: 'Name' } } } }, '"Name" twice'],
])('the names %j are refused', (names, fault) => {
  expect(() => checkNames(names, proposal)).toThrow(fault);
});

test('a fault in the configuration is given with its line', () => {
  const yaml = `url: wss://a.example
policy:
  oidc:
    providers:
      - { id: north, name: North, issuer: "https://login.example", clientId: wallet }
      - id: south
        name: South
        issuer: login.example
        clientId: wallet`;
  expect(() => parseConfig(yaml, 'q.yaml', {})).toThrow(
    'q.yaml, line 8: policy.oidc.providers[1].issuer must be',
  );
});

test.each([
  ['integer', { convert: true }, ' -3', { value: -3 }],
  ['integer', { convert: true }, '3.5', { fault: expect.stringContaining('takes a number.') }],
  ['integer', {}, '3', { fault: expect.stringContaining('must set convert') }],
  ['integer', { convert: true }, '', { fault: expect.stringContaining('emptyIsAbsent') }],
  ['boolean', { convert: true }, 'FALSE', { value: false }],
  ['string', { convert: true }, 17, { value: '17' }],
  ['string', {}, '', { value: '' }],
  ['string', { emptyIsAbsent: true }, '', { value: undefined }],
  ['string', {}, undefined, { fault: expect.stringContaining('did not send the claim "c"') }],
  ['string', { mayBeMissing: true }, undefined, { value: undefined }],
])('a %s by the rule %j reads %j', (type, rule, c, reading) => {
  expect(readClaim('a', type, { claim: 'c', ...rule }, { c })).toEqual(reading);
});

test('metadata is read only in the one spelling that is written', () => {
  const text = fc.oneof(
    fc.json(),
    fc.record({ names: fc.jsonValue({ maxDepth: 3 }) }).map((value) => JSON.stringify(value)),
  );
  let read = 0;
  const property = fc.property(text, (given) => {
    try {
      expect(encodeMetadata(decodeMetadata(given))).toBe(given);
      read++;
    } catch (error) {
      expect(error.name).toBe('QuorateError');
    }
  });
  fc.assert(property, { seed: 17, numRuns: 500 });
  expect(read).toBeGreaterThan(50);
  for (const other of ['{}', '{"names":{} }', '{"other":1}', '{"names":{"b":1,"a":1}}'])
    expect(() => decodeMetadata(other)).toThrow('cannot be read');
});

test('names and providers last through a refresh and a resharing, and change by one', async () => {
  const policy = oidcPolicy({ providers: [provider], selfAsserted: ['nick'] });
  const nodes = await Promise.all([1, 2, 3].map(() => durableNode({ policy })));
  const all = async (act, members = nodes) =>
    (await Promise.all(members.map(({ issuer }) => act(issuer))))[0];
  const issuers = cardsOf(nodes);
  const names = { committee: 'Group', issuers: { [issuers[0].url]: 'A', [issuers[2].url]: 'C' } };
  const terms = { threshold: 2, issuers, credentials: [card], names };
  const first = await all((each) => each.generateKeys(terms));
  expect(first).toMatchObject({ names, providers: [provider] });
  expect(await all((each) => each.refresh())).toMatchObject({ names, providers: [provider] });

  const two = nodes.slice(0, 2);
  const smaller = { issuers: cardsOf(two), dealers: [1, 2] };
  expect((await all((each) => each.reshare(smaller), two)).names.issuers).toEqual({
    [issuers[0].url]: 'A',
  });
  const providers = [{ ...provider, name: 'New name' }];
  const { epoch } = await all((each) => each.reshare({ providers }), two);
  const committee = await Committee.connect(first);
  onTestFinished(() => committee.close());
  expect(committee.file).toMatchObject({ epoch, providers });
});

describe('the command', () => {
  const plain = { type: 'card', attributes: { name: 'string' } };

  test('approves no provider that its own operator has not configured', async () => {
    const operators = new Operators();
    onTestFinished(() => operators.close());
    const policyWith = (changes) => ({ oidc: { providers: [{ ...provider, ...changes }] } });
    const [proposer, other] = await operators.add(2, {
      credentials: [plain],
      policy: policyWith({}),
    });
    proposer.configure({
      policy: policyWith({ issuer: 'https://false.example' }),
      names: { committee: 'Group' },
    });
    const { path, fingerprint, run } = await proposer.propose(proposer.card, other.card, '-t', '2');
    expect(run.stdout).toMatch(/committee: Group[^]*issuer: https:\/\/false.example/);
    const { code, stderr } = await other.attempt('approve', path, '--fingerprint', fingerprint);
    expect([code, stderr]).toEqual([1, expect.stringContaining('differ in the provider north')]);
  });

  test('writes a wallet for a genuine file, and over nothing but a wallet', async () => {
    const operators = new Operators();
    onTestFinished(() => operators.close());
    const issuer = `http://127.0.0.1:${await freePort()}`;
    const policy = oidcPolicy({ providers: [{ ...provider, issuer }] });
    const local = await startLocalCommittee({
      threshold: 2,
      size: 2,
      credentials: [plain],
      policy,
    });
    await local.close();
    const operator = operators.empty();
    const write = (file, ...more) => {
      writeFileSync(operator.path('committee.json'), JSON.stringify(file));
      return operator.attempt(
        'wallet',
        'committee.json',
        '--url',
        'https://wallet.example/cards',
        ...more,
      );
    };
    expect((await write({ ...local.file, names: { committee: 'Bank' } })).code).toBe(1);
    expect((await write(local.file, '--out', '.')).stderr).toContain("not a wallet's");
    expect(readdirSync(operator.folder)).toEqual(['committee.json']);

    const { stdout, stderr } = await write(local.file);
    expect(stdout).toContain(`${issuer}  wallet  https://wallet.example/cards/sign-in/north/`);
    expect(stderr).toContain('does not answer at /.well-known/openid-configuration');
    expect((await write(local.file)).code).toBe(0);
    for (const page of ['index.html', 'sign-in/north/index.html']) {
      const html = readFileSync(operator.path(`wallet/${page}`), 'utf8');
      expect(html.indexOf("default-src 'none'")).toBeLessThan(html.indexOf('<script'));
      expect(html.match(/Content-Security-Policy/g)).toHaveLength(1);
    }
  });
});
