import { existsSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { printable } from '@quorate/sdk/internal/node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { keepOwners } from '../src/ceremony/numbering.js';
import { readCardFile, readProposal } from '../src/cli/proposals/proposal-file.js';
import { quotaBound, thresholdWarnings } from '../src/cli/proposals/quota.js';
import { changeRoster } from '../src/cli/proposals/roster.js';
import { proposalWarnings, summarise } from '../src/cli/proposals/summary.js';
import { member, Operators } from './support/operators.js';

const operators = new Operators();
let a, b, stranger, proposal;
beforeAll(async () => {
  [a, b, stranger] = await operators.add(3);
  proposal = await a.propose(a.card, b.card, '--threshold', '2');
});
afterAll(() => operators.close());

async function expectFailure(attempt, code, text) {
  const run = await attempt;
  expect(run.stderr).toContain(text);
  expect(run.stderr).not.toMatch(/^\s+at /m);
  expect(run.code).toBe(code);
}

describe('the command line', () => {
  test('help has examples', async () => {
    expect((await a.run('propose', '--help')).stdout).toContain(
      'quorate propose --repair 2=b.json',
    );
  });

  test.each([
    [['statos'], 'Did you mean status?'],
    [['keygen', '--timeout', '30'], 'a duration with its unit'],
    [['propose', '--repair', 'b.json'], '2=card.json'],
    [['init'], '--url wss://issuer.example'],
    [['init', '--url', 'https://issuer.example'], '--url must be an address such as wss://'],
  ])('%j is wrong usage, and writes nothing', async (args, text) => {
    const operator = operators.empty();
    await expectFailure(operator.attempt(...args), 2, text);
    expect(readdirSync(operator.folder)).toEqual([]);
  });

  test('control characters are shown as text', () => {
    const hostile = 'a\u001b[2J\r\n\u009b\u202e\u{e0041}é';
    expect(printable(hostile)).toMatch(/^[ -~]+é$/);
    expect(JSON.parse(printable(JSON.stringify(hostile)))).toBe(hostile);
  });
});

describe('init', () => {
  test('keeps the secret and the database to their owner, and overwrites nothing', async () => {
    for (const name of ['quorate.secret', 'quorate.db'])
      expect(statSync(a.path(name)).mode & 0o777).toBe(0o600);
    const contents = () => ['quorate.yaml', 'quorate.secret', 'card.json'].map((n) => a.read(n));
    const before = contents();
    await expectFailure(a.attempt('init', '--url', 'wss://other.example'), 1, 'exists');
    expect((await a.run('init')).stdout).toContain(JSON.parse(before[2]).identity.slice(0, 64));
    expect(contents()).toEqual(before);
  });

  test('without a backup path, init and status say that refreshes are declined', async () => {
    const operator = operators.empty();
    const why = 'storage.backup is not set, so this node declines refreshes';
    expect((await operator.run('init', '--url', 'wss://issuer.example')).stderr).toContain(why);
    expect((await operator.run('status')).stdout).toContain(why);
  });

  test('draws no new secret for an old database', async () => {
    renameSync(b.path('quorate.secret'), b.path('moved'));
    await expectFailure(b.attempt('init'), 1, 'quorate.secret is missing');
    expect(existsSync(b.path('quorate.secret'))).toBe(false);
    renameSync(b.path('moved'), b.path('quorate.secret'));
  });

  test('a secret reads the same from the environment and from a file saved on Windows', async () => {
    const operator = operators.empty();
    const secret = '0123456789abcdef'.repeat(2);
    operator.env = { QUORATE_SECRET: secret };
    await operator.init();
    expect(existsSync(operator.path('quorate.secret'))).toBe(false);
    operator.env = {};
    writeFileSync(operator.path('quorate.secret'), `\ufeff${secret.toUpperCase()} \r\n`, 'utf16le');
    expect((await operator.run('card')).stdout).toBe(operator.read('card.json'));
  });
});

describe('approve', () => {
  const approve = (operator, path = proposal.path) =>
    operator.attempt('approve', path, '--fingerprint', proposal.fingerprint);

  test('refuses an altered proposal, without giving its fingerprint away', async () => {
    writeFileSync(b.path('altered.json'), a.read('proposal.json').replace(a.url, stranger.url));
    const run = await approve(b, 'altered.json');
    await expectFailure(run, 1, 'does not have that fingerprint');
    expect(run.stdout + run.stderr).not.toMatch(/[\da-f]{8}/);
  });

  test('refuses a proposal without this node', () =>
    expectFailure(approve(stranger), 1, 'no part for this node'));

  test('refuses other definitions or addresses than the configured ones', async () => {
    b.configure({ credentials: [{ ...member, validFor: '91d' }] });
    await expectFailure(approve(b), 1, 'differ in the definition of member');
    b.configure({ credentials: [member], url: 'wss://b.example' });
    await expectFailure(approve(b), 1, 'quorate.yaml at wss://b.example');
    b.configure({ url: b.url });
  });

  test('refuses a proposal that lacks a mark of this node', async () => {
    b.configure({ selfAsserted: { member: ['name'] } });
    await expectFailure(approve(b), 1, 'This node leaves name of member unchecked');
    b.configure({ selfAsserted: undefined });
  });

  test('without a fingerprint it only shows, and keygen has nothing to run', async () => {
    const run = await b.attempt('approve', proposal.path);
    expect(run).toMatchObject({
      code: 2,
      stdout: expect.stringContaining(`${b.url}  (this node)`),
    });
    await expectFailure(b.attempt('keygen'), 1, 'No proposal for a keygen is approved');
  });

  test('takes a fingerprint as typed; keygen names who is missing; withdraw undoes it', async () => {
    const fingerprint = ` ${proposal.fingerprint.toUpperCase().replaceAll('-', ' ')}\n`;
    await b.approve({ ...proposal, fingerprint });
    await expectFailure(b.attempt('keygen', '--timeout', '2s'), 1, 'issuer 1');
    expect((await b.status()).ceremony).toMatchObject({
      state: 'failed',
      failure: { issuers: [1] },
    });
    await b.run('withdraw');
    expect((await b.status()).ceremony).toBeUndefined();
  });
});

describe('files', () => {
  test('cards and proposals read the same as Windows saves them', async () => {
    const mangle = (name) => {
      const text = a.read(name).replace(/[\da-f]{128}/g, (hex) => hex.toUpperCase());
      writeFileSync(a.path('mangled'), `\ufeff${text.replaceAll('\n', '  \r\n')}`, 'utf16le');
      return a.path('mangled');
    };
    expect(await readCardFile(mangle('card.json'))).toEqual(await readCardFile(a.card));
    expect(await readProposal(mangle('proposal.json'))).toEqual(await readProposal(proposal.path));
  });

  test('a file that is too long for its kind is not parsed', async () => {
    writeFileSync(a.path('long'), '['.repeat(2 ** 16 + 1));
    await expect(readCardFile(a.path('long'))).rejects.toThrow('larger than 64 KiB');
  });

  test('a secret that is passed by mistake is not quoted', async () => {
    const error = await readCardFile(a.path('quorate.secret')).catch((thrown) => thrown);
    expect(error.message).toContain('is not JSON');
    expect(error.message).not.toContain(a.read('quorate.secret').slice(0, 8));
  });

  test('a proposal of version 1 keeps its fingerprint, and a later version is refused', async () => {
    const fixture = fileURLToPath(new URL('fixtures/proposal-v1.json', import.meta.url));
    expect((await readProposal(fixture)).fingerprint).toBe(
      '77024e875937c8cdc016efa552ec2e469f3dd7905a6e74c6f37ac3ba96f57a21',
    );
    writeFileSync(a.path('later.json'), '{ "version": 3, "proposal": {} }');
    await expect(readProposal(a.path('later.json'))).rejects.toThrow('Update @quorate/issuer');
  });
});

describe('changes to a committee', () => {
  const card = (name, link = '0') => ({
    url: `wss://${name}.example`,
    identity: name.repeat(64) + link.repeat(64),
  });
  const parent = { threshold: 3, issuers: [...'abcd'].map((name) => card(name)) };
  const change = (changes) =>
    changeRoster(parent, { add: [], remove: [], replace: [], repair: [], ...changes });

  test.each([
    [{ add: [card('e')] }, 'abcde', [1, 2, 3, 4]],
    [{ remove: [1] }, 'dbc', [2, 3, 4]],
    [{ remove: [2], add: [card('e'), card('f')] }, 'aecdf', [1, 3, 4]],
    [{ remove: [1, 4] }, 'cb', [1, 2, 3]],
    [{ replace: [[2, card('e')]] }, 'aecd', [1, 3, 4]],
    [{ replace: [[2, { ...card('b'), url: 'wss://new.example' }]] }, 'abcd', [1, 2, 3, 4]],
    [{ repair: [[2, card('b', '1')]], remove: [4] }, 'abc', [1, 3, 4]],
  ])(
    'change %$ keeps numbers where it can, and picks the dealers',
    async (changes, names, dealers) => {
      const result = await change(changes);
      expect(result.issuers.map(({ identity }) => identity[0]).join('')).toBe(names);
      expect(result.dealers).toEqual(dealers);
    },
  );

  test('contradictions are refused', async () => {
    await expect(change({ remove: [5] })).rejects.toThrow('no issuer 5');
    await expect(change({ remove: [2], replace: [[2, card('e')]] })).rejects.toThrow('two changes');
    await expect(change({ repair: [[2, card('e')]] })).rejects.toThrow('use --replace');
  });

  const owned = (owner, type = 'permit') => ({
    type,
    attributes: { degree: { type: 'string', owner } },
  });

  test('owners get their numbers back, unless a transfer or a new type names them', () => {
    const numbered = (names, added = [], transfers = []) => {
      const credentials = [owned(1, 'first'), owned(3, 'third')];
      const issuers = [...names].map((name) => card(name));
      return keepOwners({ ...parent, credentials }, issuers, [...credentials, ...added], transfers)
        .map(({ identity }) => identity[0])
        .join('');
    };
    expect(numbered('cdab')).toBe('adcb');
    expect(numbered('bcde')).toBe('bdce');
    expect(numbered('bcde', [], [3])).toBe('bcde');
    expect(numbered('bcde', [owned(2)])).toBe('bcde');
    expect(() => numbered('ac')).toThrow('the committee needs 3 members');
  });

  test('an attribute that passes to another operator is pointed out', async () => {
    const credentials = [owned(1)];
    const terms = {
      ...(await change({ replace: [[1, card('e')]] })),
      threshold: 3,
      credentials,
      parent,
    };
    expect(await proposalWarnings({ ...terms, transfers: [1] })).toContainEqual(
      expect.stringMatching(/degree .* wss:..a\..* wss:..e\./),
    );
  });

  test.each([
    [2, 3, 3],
    [2, 4, 3],
    [3, 4, 4],
    [3, 5, 4],
  ])('%i of %i shows that enrolment takes %i', async (threshold, size, quorum) => {
    const terms = { threshold, issuers: [...'abcde'].slice(0, size).map((name) => card(name)) };
    expect(await summarise(terms, card('a'))).toContain(
      `Enrolling an account takes ${quorum} of the ${size} issuers.`,
    );
    expect((await proposalWarnings(terms)).join().includes('one outage')).toBe(quorum === size);
  });

  test('a threshold of half or less is warned of, with the bound', () => {
    expect(thresholdWarnings(parent)).toEqual([]);
    expect(thresholdWarnings({ ...parent, threshold: 2 })[0]).toContain('2 for a quota of 1');
    expect([0, 1, 2].map((corrupt) => quotaBound(parent, 10, corrupt))).toEqual([13, 15, 20]);
  });
});

test('propose refuses a validFor that has no unit and looks like days', async () => {
  stranger.configure({ credentials: [{ ...member, validFor: 365 }] });
  const attempt = stranger.attempt('propose', stranger.card, a.card, '--threshold', '2');
  await expectFailure(attempt, 1, 'credentials[0].validFor has no unit. Write 365d for days');
  stranger.configure({ credentials: [member] });
});

test('serve refuses to start without a policy, or in plain ws off loopback', async () => {
  stranger.configure({ policy: undefined });
  await expectFailure(stranger.attempt('serve'), 1, 'quorate.yaml: policy is missing');
  stranger.configure({ policy: 'open', listen: '0.0.0.0:0' });
  await expectFailure(stranger.attempt('serve'), 1, 'allowPlainWs');
});

test('dev issues the configured credentials until Ctrl-C', async () => {
  const run = await a.start('dev', '--credentials', 'quorate.yaml').prints('Wrote dev-committee');
  const committee = await Committee.connect(a.read('dev-committee.json'));
  const wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
  const attributes = { name: 'Ada', level: 1 };
  expect(await wallet.request({ committee, type: member, attributes })).toMatchObject({
    attributes,
  });
  await committee.close();
  expect((await run.stop('SIGINT')).code).toBe(0);
});
