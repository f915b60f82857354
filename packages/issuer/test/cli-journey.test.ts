// The operator's guide from start to end, with real processes. Each test builds on the one before.

import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';

import { Committee, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { afterAll, expect, test, vi } from 'vitest';

import { RELEASE } from '../src/release.js';
import { openStore } from '../src/store/store.js';
import { agree, Operators, together } from './support/operators.js';

const POLICY = `export default {
  signIn({ token }) {
    if (token === 'token-that-throws') throw new Error('cannot read ' + token);
    return { account: token.replace('token-of-', 'account-') };
  },
  decide: () => true,
};`;
const SETTINGS = {
  policy: { module: './policy.mjs' },
  quotas: { credentials: { limit: 4, period: '30d' } },
  logLevel: 'debug',
};
const EVE = '["https://login.example","eve"]';
const origin = 'https://shop.example';

vi.setConfig({ testTimeout: 120_000 });

const operators = new Operators();
let a, b, c, d, e, firstFile, firstWallet;
afterAll(() => operators.close());

async function recruit(count) {
  const added = await operators.add(count, SETTINGS);
  for (const operator of added) writeFileSync(operator.path('policy.mjs'), POLICY);
  return added;
}

/** As a wallet that has only ever seen the first committee file. */
async function request(token) {
  const committee = await Committee.connect(firstFile);
  try {
    const wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
    const attributes = { name: 'Ada Lovelace', level: 3 };
    await wallet.request({ committee, type: 'member', attributes, token });
    return wallet;
  } finally {
    await committee.close();
  }
}

async function expectValid(wallet, file) {
  const verifier = new Verifier({ origin, trust: [file] });
  const asked = await verifier.createRequest({ type: 'member', disclose: ['level'] });
  const { attributes } = await verifier.verify(await wallet.present(asked, { origin }), {
    request: asked,
  });
  expect(attributes).toEqual({ level: 3 });
}

const settled = (members, epoch) =>
  Promise.all(members.map((each) => each.ready({ epoch, links: members.length - 1 })));

test('Ctrl-C before anyone joins leaves a failed ceremony that status names', async () => {
  [a, b, c] = await recruit(3);
  const proposal = await agree([a, b, c], a.card, b.card, c.card, '--threshold', '2');
  expect(proposal.run.stdout).toContain('member, bbs, revocable');
  c.configure({ policy: 'open', quotas: undefined });
  expect((await c.attempt('approve', proposal.path)).stderr).toContain(
    'needs a policy with signIn',
  );
  c.configure(SETTINGS);
  const run = await a.start('keygen').prints('greeting, waiting for issuer 2, 3');
  expect((await run.stop('SIGINT')).code).toBe(1);
  expect((await a.run('status')).stdout).toMatch(
    /keygen failed. Next: "quorate keygen"\n +The keygen was interrupted/,
  );
});

test('under serve, the ceremony outlasts Ctrl-C, and the same command finishes it', async () => {
  await a.serve();
  expect((await a.get('/health')).status).toBe(200);
  expect((await a.get('/ready')).status).toBe(503);
  const run = await a.start('keygen').prints('waiting for issuer 2, 3');
  expect((await run.stop('SIGINT')).stderr).toContain('goes on in the running node');
  expect((await a.status()).ceremony).toMatchObject({ kind: 'keygen', state: 'running' });

  await together([a, b, c], 'keygen');
  firstFile = a.file;
  expect([b.file, c.file]).toEqual([firstFile, firstFile]);
  expect((await b.run('keygen')).stdout).toContain('Nothing to do');
});

test('a wallet gets a credential, which shows in the metrics, status and audit log', async () => {
  await Promise.all([b.serve(), c.serve()]);
  await settled([a, b, c], 1);
  expect((await a.get('/ready')).status).toBe(200);
  firstWallet = await request('token-of-ada');
  await expectValid(firstWallet, firstFile);

  const statuses = await Promise.all([a, b, c].map((each) => each.status()));
  expect(statuses.map(({ issued }) => issued.bbs).sort()).toEqual([0, 1, 1]);
  expect(statuses[0]).toMatchObject({
    state: 'member',
    issuer: 1,
    threshold: 2,
    members: [{ release: RELEASE }, { release: RELEASE }, { release: RELEASE }],
    replicas: [{ running: true, links: [{ state: 'up' }, { state: 'up' }] }],
    quotas: [{ name: 'credentials', limit: 4, bound: 4, worstBound: 8 }],
  });
  expect((await a.run('status')).stdout).toContain(
    `3  ${firstFile.issuers[2].url}  release ${RELEASE}\n`,
  );
  const signer = [a, b, c][statuses.findIndex(({ issued }) => issued.bbs === 1)];
  const metrics = await (await signer.get('/metrics')).text();
  expect(metrics).toContain('quorate_requests_total{kind="credential",outcome="issued"} 1');
  expect(metrics).toMatch(/^nodejs_eventloop_lag_p99_seconds /m);
  expect(metrics).toMatch(/^process_resident_memory_bytes /m);
  const { stdout } = await signer.run('audit', '--json');
  const entries = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries.filter(({ event }) => event === 'issued')).toMatchObject([
    { details: { account: 'account-ada' } },
  ]);
  expect(stdout).not.toMatch(/token-|Lovelace/);
});

test('the log holds no token, attribute or secret, even when the policy throws one', async () => {
  await expect(request('token-that-throws')).rejects.toThrow();
  await a.server.prints('its policy failed');
  expect(a.server.log.find(({ level }) => level === 'error').cause.stack[0]).toContain(
    'policy.mjs',
  );
  for (const { server } of [a, b, c])
    expect(server.stdout + server.stderr).not.toMatch(/token-|Lovelace/);
  expect(a.server.stdout).not.toContain(a.read('quorate.secret').trim());
});

test('two operators revoke an account, and a third comes too late', async () => {
  const account = EVE;
  const revokedWallet = await request(account);
  expect((await a.attempt('unenrol', account)).stderr).toContain('"quorate reset"');
  const first = await a.run('revoke', account.replace(',', ', '));
  expect([first.stdout, first.stderr]).toEqual([
    expect.stringMatching(/waiting: approved by issuer 1, and it takes 2/),
    '',
  ]);
  expect((await c.run('reset', 'account-typo')).stderr).toContain('never seen');
  await c.run('revocations', 'withdraw', 'account-typo');
  expect((await b.run('revocations')).stdout).toContain(
    `revoke  ${account}  waiting: approved by issuer 1`,
  );
  await expectValid(revokedWallet, firstFile);
  expect((await b.run('revoke', account)).stdout).toContain('Done.');
  await expect(expectValid(revokedWallet, firstFile)).rejects.toMatchObject({ code: 'revoked' });
  expect((await c.attempt('revoke', account)).stderr).toContain('--again');
  expect((await c.attempt('reset', account)).stderr).toContain('--lift');
  expect(JSON.parse((await c.run('revocations', '--json')).stdout)).toEqual([
    { account, kind: 'revoke', generation: 0, state: 'done', approvals: [] },
  ]);
  expect(await (await c.get('/metrics')).text()).toMatch(/^quorate_revocation_listed 1$/m);
  expect((await c.run('status')).stdout).toMatch(/serves a revocation list .*, with 1 listed/);
});

test('a ban is listed, and lifting it brings the link back', async () => {
  const secret = a.read('quorate.secret').trim();
  const store = await openStore({ database: a.path('quorate.db'), secret });
  await store.ban(firstFile.issuers[2].identity.slice(0, 64), 'It cheated.\n\u001b[2J');
  await store.close();
  expect((await a.run('bans', 'list')).stdout).toMatch(
    /^issuer 3, since .*: It cheated\.\\u000a\\u001b\[2J\n$/,
  );
  await a.run('bans', 'lift', '3');
  await a.server.prints('"lifted":true');
  await settled([a, b, c], 1);
});

test('serve stops gracefully, and rebuilds a deleted committee file', async () => {
  expect((await b.server.stop()).code).toBe(0);
  expect(b.server.log.at(-1).msg).toBe('stopped');
  const { members } = await b.status();
  expect(members.map(({ release }) => release)).toEqual(['unknown', RELEASE, 'unknown']);
  rmSync(b.path('committee.json'));
  b.configure({ credentials: [] });
  await b.serve();
  expect(b.file).toEqual(firstFile);
  expect(b.server.stdout).toContain('differ in the definition of member');
  b.configure({ credentials: firstFile.credentials });
});

async function loseDatabase(operator) {
  await operator.server.stop('SIGKILL');
  for (const name of readdirSync(operator.folder))
    if (name.startsWith('quorate.db')) rmSync(operator.path(name));
}

test('a backup brings a lost node back with its share', async () => {
  await c.run('backup', 'node.backup');
  expect(statSync(c.path('node.backup')).mode & 0o777).toBe(0o600);
  await loseDatabase(c);
  expect((await c.attempt('serve')).stderr).toContain('"quorate restore"');
  expect((await c.attempt('init')).stderr).toContain('Run "quorate restore" on it');
  expect((await c.run('restore', 'volume/quorate.backup')).stderr).toContain('Quota counts');
  await c.serve();
  await settled([a, b, c], 1);
});

test('one operator refreshes, and every copy of the file follows with the same key', async () => {
  await a.run('refresh');
  expect(a.file.epoch).toBeGreaterThan(firstFile.epoch);
  expect(a.file.keys.bbs.publicKey).toBe(firstFile.keys.bbs.publicKey);
  expect(a.file.keys.bbs.shares).not.toEqual(firstFile.keys.bbs.shares);
  await vi.waitFor(() => expect([b.file, c.file]).toEqual([a.file, a.file]), 10_000);
});

test('a node restored from before the refresh has lost its share', async () => {
  await loseDatabase(c);
  rmSync(c.path('volume/quorate.backup'));
  await c.run('restore', 'node.backup');
  await (await c.serve()).prints('lost-share');
  await c.run('card', '--out', 'card.json');
});

test('it is repaired as 2 of 3 becomes 3 of 5, and old credentials and the old file work', async () => {
  [d, e] = await recruit(2);
  const all = [a, b, c, d, e];
  const changes = ['--repair', `3=${c.card}`, '--add', d.card, '--add', e.card];
  a.configure({ selfAsserted: { member: ['name'] } });
  const { path, run } = await agree(all, ...changes, '--threshold', '3');
  expect(run.stdout).toContain('is repaired');
  expect(run.stdout).toContain('Marked as self-asserted, for good: name of member');
  expect(JSON.parse(readFileSync(path, 'utf8')).proposal.dealers).toEqual([1, 2]);
  expect((await a.attempt('refresh')).stderr).toContain('would outdate the approved proposal');
  await together(all, 'reshare');
  expect(e.file).toMatchObject({ threshold: 3, issuers: all.map(({ url }) => ({ url })) });
  expect(e.file.selfAsserted).toEqual({ member: ['name'] });
  await Promise.all([d.serve(), e.serve()]);
  await settled(all, e.file.epoch);
  await expectValid(firstWallet, e.file);
  await expectValid(await request('token-of-grace'), firstFile);
  await expect(request(EVE)).rejects.toThrow('has been revoked');
  expect((await e.run('revocations')).stdout).toContain(`${EVE}  done`);
});
