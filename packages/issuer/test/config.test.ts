import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, expect, test } from 'vitest';

import { refuseAmbiguous } from '../src/cli/config/ambiguities.js';
import { loadConfig, parseConfig } from '../src/cli/config/config.js';
import { loadPolicy } from '../src/cli/config/policy.js';
import { FIELDS, SECTIONS } from '../src/cli/config/schema.js';
import { template } from '../src/cli/config/template.js';

const URL_LINE = 'url: wss://issuer.example\n';
const folder = mkdtempSync(join(tmpdir(), 'quorate-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

const read = (text, env = {}) => parseConfig(URL_LINE + text, 'etc/quorate.yaml', env);
const save = (name, contents) => (writeFileSync(join(folder, name), contents), join(folder, name));
/** What init writes, with each example switched on. */
const full = template({ url: 'wss://issuer.example' }).replace(/^# (?= |[a-z]\w+:)/gm, '');

test('the defaults are private, and paths are relative to the file', () => {
  expect(read('')).toMatchObject({
    listen: { host: '127.0.0.1' },
    monitoring: { host: '127.0.0.1' },
    storage: { database: 'etc/quorate.db', secretFile: 'etc/quorate.secret' },
    committeeFile: 'etc/committee.json',
    allowPlainWs: false,
    rawSigning: false,
    evaluation: false,
  });
});

test('the examples that init writes are valid', () => {
  expect(parseConfig(full, 'etc/quorate.yaml', {})).toMatchObject({
    tls: { key: 'etc/privkey.pem' },
    credentials: [{ type: 'member', validFor: 90 * 86_400 }],
    policy: { oidc: { providers: [{ issuer: 'https://login.example' }] } },
    quotas: { credentials: { limit: 5, period: 30 * 86_400 } },
    refresh: { every: 7 * 86_400 },
  });
});

test("the manual's examples are valid, and it names every field", () => {
  const guide = ['operator', 'issuer-reference', 'limits', 'sign-in']
    .map((page) => readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), 'utf8'))
    .join('');
  const [first, ...others] = [...guide.matchAll(/^```yaml\n(.*?)^```$/gms)].map(([, text]) => text);
  expect(read(first).policy).toEqual({ open: true });
  for (const text of others) {
    const example = first.replace('policy: open', '') + text.replace(/^url: .*/, '');
    expect(() => read(example)).not.toThrow();
  }
  const names = [...Object.keys(FIELDS), ...Object.keys(SECTIONS.limits)];
  expect(names.filter((name) => !new RegExp(`\`${name}[\`.]`).test(guide))).toEqual([]);
});

test.each([
  ['a byte order mark', (text) => `\ufeff${text}`],
  ['CRLF and trailing spaces', (text) => text.replaceAll('\n', ' \t\r\n')],
  ['a no-break space or a quoted number', (text) => text.replace('limit: 5', 'limit:\u00a0"5"')],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('%s makes no difference', async (_, mangle) => {
  const clean = await loadConfig(save('quorate.yaml', full), {});
  expect(await loadConfig(save('quorate.yaml', mangle(full)), {})).toEqual(clean);
});

test('JSON and blank fields are read', () => {
  const json = '{\n\t"url": "wss://issuer.example",\n\t"storage": null\n}';
  expect(parseConfig(json, 'etc/quorate.yaml', {})).toEqual(read('credentials:\n'));
});

test.each([
  ['treads: 2', 'line 2: treads is not a known field. Did you mean threads?'],
  [
    'storage:\n  secret_file: x',
    'line 3: storage.secret_file is not a known field. Did you mean secretFile?',
  ],
  ['quotas: { messages: { limt: 1 } }', 'Did you mean limit?'],
  ['storage: { secret: hunter2hunter2hunter2 }', 'Keep the secret in storage.secretFile'],
  ['refresh: { every: 7 }', 'refresh.every must be a duration with its unit'],
  ['refresh: { every: 1M }', 'refresh.every must be a duration'],
  ['rawSigning: no', 'rawSigning must be true or false'],
  ['listen: 7400', 'listen must be a host and port'],
  ['tls: { cert: a.pem }', 'tls.key is missing'],
  ['policy: {}', 'policy must be the word open, or'],
  ['policy: closed', 'policy must be the word open, or'],
  ['policy: { open: true, module: a.mjs }', 'policy must be the word open, or'],
  [
    'credentials: [{ type: a, attributes: { b: text } }]',
    'credentials[0].attributes.b.type must be one of string,',
  ],
  ['credentials: [{ type: a, attributes: { b: } }]', 'credentials[0].attributes.b must be'],
  ['credentials: [{ type: "a b", attributes: {} }]', 'credentials[0] is refused. The name "a b"'],
  ['quotas: { types: { membr: { limit: 1 } } }', 'quotas.types.membr names no type'],
  ['policy: open\nquotas: { messages: { limit: 1 } }', 'quotas count per account'],
  [
    'origins:\n  # - https://a.example',
    'origins is blank. Give it a value, or remove the line to admit',
  ],
  ['tls:\n  # cert: a.pem', 'tls is blank'],
  ['quotas:\n  # messages: { limit: 1 }', 'quotas is blank'],
  ['quotas:\n  credentials:\n    # limit: 1', 'quotas.credentials is blank'],
  ['quotas: { types: }', 'quotas.types is blank'],
  ['refresh:\n  # join: false', 'refresh is blank'],
  ['refresh: { join: }', 'refresh.join is blank'],
  ['selfAsserted:', 'selfAsserted is blank'],
  ['selfAsserted: { membr: [name] }', '"membr", which is no credential type'],
  ['storage: { backup: true }', 'storage.backup must be the path of a file, or off'],
  ['replica: 2', 'replicas has no address for it'],
  ['replicas: [wss://two.example]', 'need a PostgreSQL'],
  ['url: wss://again.example', 'line 2: this is not valid YAML'],
  ['storage: { database: "postgres://me:hunter2@db', 'this is not valid YAML'],
])('%j is refused with its place and its fix', (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(/^etc\/quorate.yaml, line \d: (?!.*hunter2)/s);
});

test.each([
  ['validFor: 365, attributes: {}', 'validFor has no unit'],
  ['validFor: , attributes: {}', 'validFor is blank'],
  ['attributes: { b: { type: string, hidden: } }', 'attributes.b.hidden is blank'],
])('a definition with %j is refused, unless the committee has it', (fields, fault) => {
  const { ambiguities, credentials } = read(`credentials: [{ type: a, ${fields} }]`);
  expect(() => refuseAmbiguous(ambiguities)).toThrow(`line 2: credentials[0].${fault}`);
  expect(() => refuseAmbiguous(ambiguities, { credentials })).not.toThrow();
});

test('a validFor with a unit is taken at its word', () => {
  expect(read('credentials: [{ type: a, validFor: 365s, attributes: {} }]').ambiguities).toEqual(
    [],
  );
});

test('deep nesting is refused as such', () => {
  expect(() => read(`origins: ${'['.repeat(20_000)}`)).toThrow('not valid YAML');
});

test('a connection string in capitals is not taken for a path', () => {
  const database = 'POSTGRES://me:hunter2@db/quorate';
  expect(read(`storage: { database: "${database}" }`).storage.database).toBe(database);
});

test('the environment overrides fields, and is named when it is at fault', () => {
  const database = 'postgres://me:a #b@db/quorate';
  const env = {
    QUORATE_LISTEN: '[::1]:80',
    QUORATE_TRUST_PROXY: 'true',
    QUORATE_ORIGINS: '[https://a.example]',
    QUORATE_LIMITS_REQUESTS_PER_SOCKET: '7',
    QUORATE_STORAGE_DATABASE: database,
    QUORATE_THREADS: '',
  };
  expect(read('threads: 1\nlimits: { rate: 5 }\ntrustProxy: false', env)).toMatchObject({
    listen: { host: '::1', port: 80 },
    trustProxy: true,
    origins: ['https://a.example'],
    limits: { rate: 5, requestsPerSocket: 7 },
    storage: { database },
    threads: 1,
  });
  expect(() => read('', { QUORATE_REFRESH_EVERY: 'weekly' })).toThrow(
    /^QUORATE_REFRESH_EVERY: refresh.every must be/,
  );
});

test('an oidc policy gives each issuer its own audience', async () => {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const jwks = save('keys.json', JSON.stringify({ keys: [await exportJWK(publicKey)] }));
  const oidc = { issuer: 'https://login.example', audience: 'quorate-{issuer}', jwks };
  const policy = await loadPolicy(read(`policy: ${JSON.stringify({ oidc })}`));
  const token = await new SignJWT({ iss: oidc.issuer, sub: 'ada', aud: 'quorate-2' })
    .setProtectedHeader({ alg: 'ES256' })
    .setExpirationTime('1m')
    .sign(privateKey);
  expect(await policy.signIn({ token, issuer: 2 })).toHaveProperty('account');
  expect(await policy.signIn({ token, issuer: 1 })).toMatchObject({ allow: false });
});

test('a module without a default export is not taken for an open policy', async () => {
  const module = save('policy.mjs', 'export const policy = () => false;');
  await expect(loadPolicy(read(`policy: { module: ${module} }`))).rejects.toThrow('default export');
});
