// Runs the built command, as its users do.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

import { memoryStore, Wallet } from '@quorate/sdk';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';

import { Swaps } from '../src/index.js';
import { decodeFrame } from '../src/relay/frames.js';
import { startEvm } from './support/evm.js';

const COMMAND = join(import.meta.dirname, '../bin/quorate-swap.js');
const COIN = 10n ** 18n;
const folder = mkdtempSync(join(tmpdir(), 'quorate-swap-'));
afterAll(() => rmSync(folder, { recursive: true }));

const soon = (look) => expect.poll(look, { timeout: 90_000, interval: 50 });
/** In coins, give or take fees. */
const rounded = (amount) => Math.round(Number(amount) / 1e17) / 10;

function run(args, env = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd: folder, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const command = { child, output: '', code: once(child, 'close').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (command.output += chunk));
  return command;
}

const passphrase = 'correct horse';
const watch = (args, env) =>
  run(['watch', '--interval', '0.2', ...args], { QUORATE_SWAP_PASSPHRASE: passphrase, ...env });

async function runRelay() {
  const relay = run(['relay', '--port', '0', '--limit', 'rate=500']);
  await soon(() => relay.output).toMatch(/ws:\S+\n/);
  return Object.assign(relay, { url: /ws:\S+/.exec(relay.output)[0] });
}

test.each([
  [['watch'], 2, 'missing required argument'],
  [['watch', 'a.json', '--chain', 'http://me:hunter2@127.0.0.1'], 2, '--chain takes ID=URL'],
  [['watch', 'a.json', '--interval', 'soon'], 2, 'from 0.1 to 600'],
  [['relay', '--port', '70000'], 2, 'from 0 to 65535'],
  [['relay', '--limit', 'speed=1'], 2, 'no option "speed"'],
  [['watch', 'missing.json'], 1, 'missing.json: ENOENT'],
  [['watch', COMMAND], 1, 'not a whole recovery file'],
  [['relay', '--port', '\u001b[2J\n'], 2, "'\\u001b[2J\\u000a'"],
  [['\u009b\u202e'], 2, "unknown command '\\u009b\\u202e'"],
  [['watch', '\u001b.json'], 1, '\\u001b.json: ENOENT'],
  [['relay', '--help'], 0, 'boxesPerAddress=4096'],
])('%j exits with %i', async (args, code, text) => {
  const command = run(args);
  expect(await command.code).toBe(code);
  expect(command.output).toContain(text);
  expect(command.output).not.toContain('hunter2');
});

describe('with two chains', { timeout: 180_000 }, () => {
  let red, blue, mining;
  let isMining = true;
  beforeAll(async () => {
    [red, blue] = await Promise.all([31337, 1337].map((chainId) => startEvm({ chainId })));
    mining = (async () => {
      while (isMining) await Promise.all([red.mine(), blue.mine(), sleep(200)]);
    })();
  });
  afterAll(async () => {
    isMining = false;
    await mining;
    await Promise.all([red.close(), blue.close()]);
  });

  /** Alice gives 1 red for Bob's 2 blue. Both files are saved before anything is funded. */
  async function begin(relay, { bobsChains = [red.chain, blue.chain] } = {}) {
    const fund = ({ chain, address, amount }) =>
      (chain === red.chain.id ? red : blue).pay(address, amount);
    const [alice, bob] = await Promise.all(
      [[red.chain, blue.chain], bobsChains].map(async (chains) => {
        const wallet = await Wallet.open({ passphrase, store: memoryStore() });
        const swaps = await Swaps.open({ wallet, chains, fund, pollInterval: 200 });
        onTestFinished(() => swaps.close());
        const address = await red.newAddress();
        return {
          swaps,
          addresses: { [red.chain.id]: address, [blue.chain.id]: address },
          coins: async () => [await red.balance(address), await blue.balance(address)].map(rounded),
        };
      }),
    );
    alice.swap = await alice.swaps.offer({
      give: { chain: red.chain.id, amount: COIN },
      take: { chain: blue.chain.id, amount: 2n * COIN },
      addresses: alice.addresses,
      relay,
    });
    bob.swap = await bob.swaps.accept(alice.swap.offers[0], { addresses: bob.addresses });
    for (const party of [alice, bob]) {
      await party.swap.until(({ next }) => next.action === 'save-recovery');
      party.file = `${party.swap.id}.json`;
      writeFileSync(join(folder, party.file), party.swap.recoveryFile());
      party.leg = () => party.swap.runner.state.legs[0];
      expect(party.leg().deposits).toEqual({});
    }
    return { alice, bob };
  }

  /** Bob dies as soon as his pre-signature is out, and Alice claims. */
  async function beginAndLoseBob(relay) {
    const mute = ({ chain }) => ({
      ...chain,
      prepare: async (escrow, intent, terms) =>
        intent.kind === 'claim' ? undefined : chain.prepare(escrow, intent, terms),
    });
    const { alice, bob } = await begin(relay, { bobsChains: [red, blue].map(mute) });
    for (const { swap } of [alice, bob]) await swap.confirmRecoverySaved();
    await bob.swap.until(({ next }) => next.action === 'save-recovery');
    bob.swap.recoveryFile();
    await bob.swap.confirmRecoverySaved();
    await alice.swap.until(({ legs }) => legs[0].stage === 'claiming');
    await bob.swaps.close();
    await alice.swap.finished();
    expect([await alice.coins(), await bob.coins()]).toEqual([
      [0, 2],
      [0, 0],
    ]);
    return { alice, bob };
  }

  test('an early file claims for a dead owner, and the relay sees only ciphertext', async () => {
    const relay = await runRelay();
    const frames = [];
    const tap = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    onTestFinished(() => tap.close());
    await once(tap, 'listening');
    tap.on('connection', (inner) => {
      const outer = new WebSocket(relay.url).on('error', () => undefined);
      outer.on('message', (data) => inner.send(data));
      inner.on('message', (data) => [frames.push(data), outer.send(data)]);
      inner.on('error', () => undefined).on('close', () => outer.terminate());
    });
    const { alice, bob } = await beginAndLoseBob(`ws://127.0.0.1:${tap.address().port}`);

    const watcher = watch([bob.file]);
    expect(await watcher.code, watcher.output).toBe(0);
    expect(await bob.coins()).toEqual([1, 0]);
    expect(watcher.output).toMatch(
      /claim transaction 0x[^]*swapped: you give 2 ETH on eip155:1337/,
    );

    // Every key, proof, deposit, pre-signature and address that either side knows.
    const known = [alice, bob].flatMap(({ swap }) =>
      JSON.stringify(swap.runner.state).match(/[\da-f]{32}/gi),
    );
    const heard = Buffer.concat(frames);
    const isHeard = (hex) => heard.includes(hex) || heard.includes(Buffer.from(hex, 'hex'));
    expect(known.length).toBeGreaterThan(100);
    expect(known.filter(isHeard)).toEqual([]);
    // Messages repeat their fields, so anything left in the clear would compress.
    const posts = frames.map(decodeFrame).filter(({ kind }) => kind === 'post');
    const distinct = new Map(posts.map(({ message }) => [String(message), message]));
    const messages = Buffer.concat([...distinct.values()]);
    expect(messages.length).toBeGreaterThan(5000);
    expect(gzipSync(messages).length).toBeGreaterThanOrEqual(messages.length);

    relay.child.kill('SIGTERM');
    expect(await relay.code).toBe(0);
  });

  test('without the relay only a later file claims, and the later of two is used', async () => {
    const relay = await runRelay();
    const { bob } = await beginAndLoseBob(relay.url);
    relay.child.kill('SIGKILL');
    const helpless = watch([bob.file]);
    await soon(() => helpless.output).toContain('warning: The relay is out of reach');
    helpless.child.kill('SIGINT');
    expect(await helpless.code).toBe(1);
    expect(await bob.coins()).toEqual([0, 0]);

    const { file, key } = bob.swap.watcherFile();
    const asNotepadSavesIt = Buffer.from(
      `\ufeff${file.replaceAll('\n', '\r\n')}`,
      'utf16le',
    ).swap16();
    writeFileSync(join(folder, 'later.json'), asNotepadSavesIt);
    const keyless = watch(['later.json']);
    expect([await keyless.code, keyless.output]).toEqual([
      1,
      expect.stringContaining('Set QUORATE_SWAP_KEYS'),
    ]);
    const watcher = watch([bob.file, 'later.json'], {
      QUORATE_SWAP_KEYS: `${'0'.repeat(64)} ${key}`,
    });
    expect(await watcher.code, watcher.output).toBe(0);
    expect(await bob.coins()).toEqual([1, 0]);
  });

  test('an early file refunds a swap that was never signed, through another address', async () => {
    const relay = await runRelay();
    const { alice, bob } = await begin(relay.url);
    await bob.swap.confirmRecoverySaved();
    await soon(() => alice.leg().heard.ready).toBe(true);
    await bob.swaps.close();
    await alice.swap.confirmRecoverySaved();
    await alice.swap.until(({ legs }) => legs[0].give.state === 'funded');
    await alice.swaps.close();
    relay.child.kill('SIGKILL');

    const stray = watch([alice.file, '--chain', `eip155:5=${red.url}`]);
    expect(await stray.code).toBe(2);
    expect(stray.output).toContain('No file has the chain eip155:5');
    // The other chain's node shows that the address is used, since the watcher refuses it.
    const env = { QUORATE_SWAP_CHAINS: `eip155:31337=${blue.url.replace('//', '//me:hunter2@')}` };
    const misled = watch([alice.file], env);
    await soon(() => misled.output).toMatch(/warning: .*1337/);
    misled.child.kill('SIGKILL');
    expect(misled.output).not.toContain('hunter2');

    const watcher = watch([alice.file, 'missing.json', '--chain', `eip155:31337=${red.url}`], env);
    await soon(() => watcher.output).toMatch(/\(funded\).*Your refund opens at 20\d\d-/);
    expect(await alice.coins()).toEqual([0, 0]);
    for (const each of [red, blue]) await each.advanceTo(alice.leg().locks.own.locktime);
    expect(await watcher.code, watcher.output).toBe(1);
    expect(watcher.output).toMatch(/refunded: you give 1 ETH[^]*Not settled: missing.json/);
    expect(await alice.coins()).toEqual([1, 0]);
    expect(await watch([alice.file]).code).toBe(0);
  });

  test('a counterparty that sleeps through both locks is told of its loss', async () => {
    const { alice, bob } = await beginAndLoseBob((await runRelay()).url);
    // A chooser who denies having claimed takes its own escrow back as well.
    const denial = {
      ...blue.chain,
      deposits: async (escrow) => ({
        found: (await blue.chain.deposits(escrow)).found.map((each) => ({
          ...each,
          spend: undefined,
        })),
      }),
    };
    for (const each of [red, blue]) await each.advanceTo(alice.leg().locks.own.locktime);
    const wallet = await Wallet.open({ passphrase, store: memoryStore() });
    const fund = ({ chain, address, amount }) => chain === red.chain.id && red.pay(address, amount);
    const cheat = await Swaps.open({
      wallet,
      chains: [red.chain, denial],
      fund,
      pollInterval: 200,
    });
    onTestFinished(() => cheat.close());
    await cheat.restore(alice.swap.recoveryFile(), { passphrase });
    await soon(alice.coins).toEqual([1, 2]);

    const watcher = watch([bob.file]);
    expect(await watcher.code, watcher.output).toBe(1);
    expect(watcher.output).toMatch(/lost: you give 2 ETH[^]*Legs lost: 1/);
  });
});
