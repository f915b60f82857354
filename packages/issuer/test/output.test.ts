// What the `quorate` command writes, and what it does when it cannot.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';

import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';

import { openLog } from '../src/cli/monitoring/log.js';
import { LogOutput } from '../src/cli/monitoring/log-output.js';
import { openStore } from '../src/store/store.js';
import { Operators } from './support/operators.js';

const COMMAND = fileURLToPath(new URL('../bin/quorate.js', import.meta.url));
const HOSTILE = 'a\u009b31m\u202eb\u001b[2J';
const ESCAPED = 'a\\u009b31m\\u202eb\\u001b[2J';
const RAW = /[^\P{Cc}\n]|\p{Cf}/u;

const operators = new Operators();
let operator;
beforeAll(async () => ([operator] = await operators.add(1, { logLevel: 'debug', origins: [] })));
afterAll(() => operators.close());

const until = (condition) => vi.waitUntil(condition, { timeout: 45_000, interval: 50 });
const metrics = () =>
  operator.get('/metrics').then(
    (response) => response.text(),
    () => '',
  );

async function serveInto(output) {
  const options = { cwd: operator.folder, stdio: ['ignore', output, output] };
  const child = spawn(process.execPath, [COMMAND, 'serve'], options);
  const exited = once(child, 'exit');
  onTestFinished(() => (child.kill('SIGKILL'), exited));
  await until(metrics);
  return { child, stop: () => (child.kill('SIGTERM'), exited) };
}

test.skipIf(!existsSync('/dev/full'))(
  'serve works and stops with its log on a full disk',
  async () => {
    const full = openSync('/dev/full', 'w');
    onTestFinished(() => closeSync(full));
    const { stop } = await serveInto(full);
    await until(async () => /^quorate_log_lines_dropped_total [1-9]/m.test(await metrics()));
    expect(await stop()).toEqual([0, null]);
  },
);

test('serve works and stops while nobody reads its log', async () => {
  // Its own output fills the pipe, as a long run of the node would.
  const policy = "process.stdout.write('x'.repeat(2 ** 21)); export default () => false;";
  writeFileSync(operator.path('noisy.mjs'), policy);
  operator.configure({ policy: { module: './noisy.mjs' } });
  const { stop } = await serveInto('pipe');
  const stranger = new WebSocket(operator.url, { origin: 'https://other.example' });
  expect((await once(stranger, 'error'))[0].message).toContain('403');
  expect(await metrics()).toMatch(/^quorate_log_lines_dropped_total [1-9]/m);
  expect(await stop()).toEqual([0, null]);
});

test('the log keeps at most a mebibyte for a stalled reader, and then says what it lost', async () => {
  const [lines, held] = [[], []];
  const stream = new Writable({
    write: (line, _, done) => held.push(() => (lines.push(JSON.parse(line)), done())),
  });
  const output = new LogOutput(stream);
  const log = openLog({ logLevel: 'info', replica: 1 }, output);
  for (let k = 0; k < 30; k++) log.info('x'.repeat(100_000));
  expect(output.dropped).toBe(19);
  while (held.length > 0) await held.shift()();
  expect(lines).toHaveLength(12);
  expect(lines.at(-1)).toMatchObject({ level: 'error', lines: 19 });
});

test("the log escapes users' control characters, and stays JSON", () => {
  const lines = [];
  const log = openLog({ logLevel: 'info', replica: 1 }, { write: (line) => lines.push(line) });
  log.warn({ reason: HOSTILE }, '%s', HOSTILE);
  expect(lines[0]).not.toMatch(RAW);
  expect(JSON.parse(lines[0])).toMatchObject({ reason: HOSTILE, msg: HOSTILE });
});

test('errors and the audit log reach the terminal escaped, and no two accounts read alike', async () => {
  const storage = {
    database: operator.path('quorate.db'),
    secret: operator.read('quorate.secret'),
  };
  const store = await openStore(storage);
  for (const account of [HOSTILE, ESCAPED, `"${ESCAPED}"`, '\ud800'])
    await store.ban(JSON.stringify(account), account);
  await store.close();
  writeFileSync(
    operator.path('throws.mjs'),
    `setTimeout(() => { throw new Error(${JSON.stringify(HOSTILE)}); }); export default () => false;`,
  );
  operator.configure({ policy: { module: './throws.mjs' } });
  const commands = [
    ['audit'],
    ['audit', '--json'],
    [HOSTILE],
    ['bans', 'lift', HOSTILE],
    ['unenrol', HOSTILE],
    ['serve'],
  ];
  const runs = await Promise.all(commands.map((args) => operator.attempt(...args)));
  for (const { stdout, stderr } of runs) {
    // An error's message comes escaped already, with braces.
    expect(stdout + stderr).toMatch(/a\\u(009b|{9b})31m\\u{?202e}?b\\u(001b|{1b})\[2J/);
    expect(stdout + stderr).not.toMatch(RAW);
  }
  const printed = [...runs[0].stdout.matchAll(/reason=(.*)/g)].map(([, text]) => text);
  expect(printed).toEqual([`"${ESCAPED}"`, ESCAPED, JSON.stringify(`"${ESCAPED}"`), '"\\ud800"']);
});
