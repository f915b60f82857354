import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';

import { expect, onTestFinished, test } from 'vitest';

import { startDemo } from './support/demo.js';

async function start(...args) {
  const demo = await startDemo(...args);
  onTestFinished(demo.stop);
  return demo;
}

/** The processes of the demo's group that still run. */
function running(demo) {
  return execFileSync('ps', ['-A', '-o', 'pid=,pgid=,stat='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, group, state]) => Number(group) === demo.pid && !state.startsWith('Z'))
    .map(([pid]) => Number(pid));
}

test('--once gets a signature from three processes and exits with 0', async () => {
  const demo = await start('--once', '--port', '0');
  expect(await demo.exited).toEqual([0, null]);
  expect(new Set(demo.issuerPids).size).toBe(3);
  expect(demo.printed()).toMatch(/Issuers \d and \d signed[^]*The signature verifies/);
  expect(running(demo)).toEqual([]);
});

test('the page moves off a busy port, and comes with the committee file and a policy', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  onTestFinished(() => void squatter.close());
  const { port } = squatter.address();
  const demo = await start('--port', String(port));
  expect(new URL(demo.url).port).not.toBe(String(port));

  const page = await fetch(demo.url);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  const file = await (await fetch(`${demo.url}committee.json`)).json();
  expect([file.threshold, file.issuers.length]).toEqual([2, 3]);
  expect((await fetch(`${demo.url}..%2fpackage.json`)).status).toBe(404);
});

const script = (demo) => running(demo).find((pid) => ![demo.pid, ...demo.issuerPids].includes(pid));

test.each([
  ['Ctrl-C', (demo) => process.kill(-demo.pid, 'SIGINT')],
  ['SIGTERM to npm', (demo) => process.kill(demo.pid, 'SIGTERM')],
  ['SIGKILL to npm', (demo) => process.kill(demo.pid, 'SIGKILL')],
  ["SIGKILL to the issuers' parent", (demo) => process.kill(script(demo), 'SIGKILL')],
])('%s leaves no process behind', async (_, end) => {
  const demo = await start('--port', '0');
  expect(running(demo)).toEqual(expect.arrayContaining([demo.pid, ...demo.issuerPids]));
  end(demo);
  await expect.poll(() => running(demo), { timeout: 15_000, interval: 200 }).toEqual([]);
});

test.each([
  [['--port', 'eighty'], '--port must be a number'],
  [['--onec'], "Unknown option '--onec'"],
])('%j is refused in a sentence', async (args, sentence) => {
  await expect(startDemo(...args)).rejects.toThrow(sentence);
});
