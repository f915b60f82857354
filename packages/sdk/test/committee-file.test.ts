import { readFileSync } from 'node:fs';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { toHex } from '../src/runtime/text.js';
import {
  decodeCommitteeFile,
  encodeCommitteeFile,
  selfAssertedOf,
  type CommitteeFile,
} from '../src/protocol/file.js';
import { credentials } from '../src/wasm/credentials.js';

/** A 2-of-3 committee, and the epoch that its issuers 1 and 3 dealt. */
const [file, successor] = JSON.parse(
  readFileSync(new URL('fixtures/committee-v1.json', import.meta.url), 'utf8'),
) as [CommitteeFile, CommitteeFile];

async function open(value: unknown) {
  await credentials.call(
    'release',
    await credentials.call('committeeOpen', await encodeCommitteeFile(credentials, value)),
  );
}

async function check(value: unknown, parent?: CommitteeFile) {
  const trusted = parent && (await encodeCommitteeFile(credentials, parent));
  return credentials.call(
    'certificateCheck',
    await encodeCommitteeFile(credentials, value),
    trusted,
    [],
  );
}

/** A copy of the file with the field at a dotted path replaced. */
function withField(path: string, value: unknown, original = file) {
  const copy = structuredClone(original);
  const keys = path.split('.');
  const last = keys.pop()!;
  keys.reduce((parent: object, key) => Reflect.get(parent, key), copy)[last as never] =
    value as never;
  return copy;
}

function refusal(text: string, code = 'invalid-committee') {
  return { name: 'QuorateError', code, message: expect.stringContaining(text) };
}

test('a file survives encoding, and its certificate is accepted', async () => {
  expect(
    await decodeCommitteeFile(credentials, await encodeCommitteeFile(credentials, file)),
  ).toStrictEqual(file);
  await expect(open(file)).resolves.toBeUndefined();
});

test('a file reads the same however it was saved', async () => {
  const text = JSON.stringify(file, null, 2);
  const reversed = Object.fromEntries(Object.entries(file).reverse());
  for (const variant of [
    text,
    reversed,
    `\uFEFF${text}`,
    `\n  ${text.replaceAll('\n', ' \t\r\n')}\r\n\r\n`,
    text.replace(/"[0-9a-f]{128,}"/g, (digits) => digits.toUpperCase()),
    text.replace(/"([0-9a-f]{128,}|wss:[^"]+)"/g, '" $1\u00a0 "'),
    Buffer.from(`\uFEFF${text}`),
    Buffer.from(`\uFEFF${text}`, 'utf16le'),
    Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  ]) {
    expect(await encodeCommitteeFile(credentials, variant)).toEqual(
      await encodeCommitteeFile(credentials, file),
    );
  }
});

test.each([
  ['version', undefined, 'version is missing'],
  ['epoch', '1', 'epoch must be a whole number'],
  ['epoch', 2 ** 32 + 1, 'epoch must be a whole number'],
  ['threshold', 2.5, 'threshold must be a whole number'],
  ['issuers', {}, 'issuers must be a list'],
  ['issuers', Array(33).fill({}), 'at most 32'],
  ['issuers.1', null, 'issuers[1] must be an object'],
  ['issuers.1.url', 80, 'issuers[1].url must be a string'],
  ['issuers.2.identity', 'abcd', 'issuers[2].identity must be a string of 128 hex digits'],
  ['issuers.0.name', 'Bank', 'issuers[0] has the unknown field "name"'],
  ['keys.bbs-plus', undefined, 'keys.bbs-plus is missing'],
  ['keys.bbs.publicKey', 'g'.repeat(192), 'keys.bbs.publicKey must be a string of 192 hex'],
  ['keys.bbs.shares.3', '00'.repeat(96), 'keys.bbs.shares must be a list of 3 entries'],
  ['keys.bbs-plus.shares.2', 7, 'keys.bbs-plus.shares[2] must be'],
  ['signatures.length', 2, 'signatures must be a list of 3 entries'],
  ['issuers.0.replicas', 'wss://a.example', 'issuers[0].replicas must be a list'],
  ['issuers.0.replicas', Array(8).fill('wss://a.example'), 'at most 7 addresses'],
  ['issuers.0.replicas', [80], 'issuers[0].replicas[0] must be a string'],
  ['parent', 'abcd', 'parent must be a string of 64 hex digits'],
  ['parent', '00'.repeat(32), 'approvals is missing'],
  ['approvals', [], 'approvals but no parent'],
  ['trusted', true, 'unknown field "trusted"'],
])('a misshapen %s is named', async (path, value, text) => {
  await expect(open(withField(path, value))).rejects.toMatchObject(refusal(text));
});

test('a change to any field is refused by the WebAssembly', async () => {
  const { issuers, keys, signatures } = file;
  for (const [path, value, text] of [
    ['epoch', 0, 'epoch must be at least 1'],
    ['epoch', 2, 'every later epoch has one'],
    ['threshold', 1, 'threshold must be from 2'],
    ['threshold', 3, 'signature of issuer 1'],
    ['issuers.1.url', 'wss://elsewhere.example', 'signature of issuer 1'],
    ['issuers.1.url', 'https://elsewhere.example', 'url of issuer 2 must start with ws://'],
    ['issuers.1.identity', issuers[0]!.identity, 'issuers 1 and 2 have the same identity'],
    ['issuers.1.identity', '00'.repeat(64), 'identity of issuer 2 is not valid'],
    ['keys.bbs.publicKey', keys['bbs-plus'].publicKey, 'bbs public key does not match'],
    ['keys.bbs.shares.2', keys.bbs.publicKey, 'bbs shares do not lie on one polynomial'],
    ['keys.bbs.shares.2', '00'.repeat(96), 'bbs share of issuer 3'],
    ['keys.bbs-plus', keys.bbs, 'public keys are the same'],
    ['signatures.2', signatures[0], 'signature of issuer 3'],
  ] as const) {
    await expect(open(withField(path, value))).rejects.toMatchObject(refusal(text));
  }
});

test('a later epoch survives encoding, and follows from its parent alone', async () => {
  expect(
    await decodeCommitteeFile(credentials, await encodeCommitteeFile(credentials, successor)),
  ).toStrictEqual(successor);
  expect(toHex(await check(file))).toBe(successor.parent);
  expect(await check(successor, file)).toEqual(await check(successor));
  await expect(check(file, successor)).rejects.toMatchObject(refusal('does not follow'));
  await expect(check(successor, successor)).rejects.toMatchObject(refusal('does not follow'));
});

test.each([
  ['epoch', 3, 'signature of issuer 1'],
  ['parent', '00'.repeat(32), 'signature of issuer 1'],
  ['issuers.1.replicas', [], 'signature of issuer 1'],
  ['issuers.1.replicas.0', 'https://a.example', 'url of replica 2 of issuer 2 must start'],
  ['approvals', Array(33).fill({}), 'at most 32 approvals'],
  ['approvals.length', 1, 'it takes at least 2'],
  ['approvals.0.issuer', '1', 'approvals[0].issuer must be a whole number'],
  ['approvals.0.issuer', 2, 'approval by issuer 2'],
  ['approvals.0.issuer', 3, 'by different issuers'],
  ['approvals.1.signature', 'abcd', 'approvals[1].signature must be a string of 128 hex'],
  ['approvals.1.signature', '00'.repeat(64), 'approval by issuer 3'],
])('a successor with a changed %s is refused', async (path, value, text) => {
  await expect(check(withField(path, value, successor), file)).rejects.toMatchObject(refusal(text));
});

const annexed: CommitteeFile = {
  ...file,
  version: 2,
  credentials: [
    {
      type: 'constructor',
      scheme: 'bbs',
      validFor: 60,
      attributes: { a: 'string', b: { type: 'string', hidden: true } },
    },
  ],
  retired: [{ type: 'old', scheme: 'bbs', validFor: 60, attributes: { x: 'date', y: 'date' } }],
  selfAsserted: { old: ['y'] },
};

test('retired types and marks survive encoding, and hidden attributes count as marked', async () => {
  expect(
    await decodeCommitteeFile(credentials, await encodeCommitteeFile(credentials, annexed)),
  ).toStrictEqual(annexed);
  const unchecked = ['constructor', 'old', 'other'].map((type) => selfAssertedOf(annexed, type));
  expect(unchecked).toEqual([['b'], ['y'], []]);
});

test.each([
  ['version', 1, 'unknown field "retired"'],
  ['retired', {}, 'retired must be a list'],
  ['selfAsserted', ['y'], 'a list of attributes for each type'],
  ['selfAsserted.old', 'y', 'a list of attributes for each type'],
  ['selfAsserted.old', ['toString'], 'no attribute of "old"'],
  ['selfAsserted.new', [], 'no credential type'],
])('a misshapen %s of version 2 is named', async (path, value, text) => {
  await expect(open(withField(path, value, annexed))).rejects.toMatchObject(refusal(text));
});

test('any value beside the definitions gives a typed error', async () => {
  const paths = fc.constantFrom('retired', 'retired.0', 'selfAsserted', 'selfAsserted.old');
  const property = fc.asyncProperty(paths, fc.anything(), async (path, value) => {
    const changed = withField(path, value, annexed);
    await expect(open(changed)).rejects.toMatchObject(refusal('committee file'));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('another version is reported as such, whatever its other fields', async () => {
  const unsupported = refusal('version 3', 'unsupported-version');
  await expect(open({ version: 3, members: [] })).rejects.toMatchObject(unsupported);
  const certificate = (await encodeCommitteeFile(credentials, file)).fill(3, 0, 1);
  await expect(decodeCommitteeFile(credentials, certificate)).rejects.toMatchObject(unsupported);
  await expect(credentials.call('committeeOpen', certificate)).rejects.toMatchObject(unsupported);
});

test('what is no committee file at all is refused without being quoted', async () => {
  await expect(open('./committee.json')).rejects.toMatchObject(refusal('not its path'));
  await expect(open('{\u00a0"version": 1}')).rejects.toMatchObject(refusal('no-break spaces'));
  await expect(open('{"version": 1')).rejects.toMatchObject(refusal('cut off'));
  await expect(open('hunter2')).rejects.not.toMatchObject(refusal('hunter2'));
  await expect(open(' '.repeat(2 ** 20 + 1))).rejects.toMatchObject(
    refusal('MiB', 'limit-exceeded'),
  );
});

test('any value in any field gives a typed error', async () => {
  const paths = [
    'epoch',
    'issuers',
    'issuers.0',
    'issuers.0.url',
    'keys',
    'keys.bbs',
    'signatures',
  ];
  const property = fc.asyncProperty(
    fc.constantFrom(...paths),
    fc.anything(),
    async (path, value) => {
      fc.pre(value !== file.epoch);
      await expect(open(withField(path, value))).rejects.toMatchObject(refusal('committee file'));
      await expect(open(value)).rejects.toMatchObject(refusal('committee file'));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
