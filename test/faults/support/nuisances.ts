// What clients other than honest wallets do to a node.

import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { Committee } from '@quorate/sdk';
import { encodeFrame, MAX_WALLET_FRAME } from '@quorate/sdk/internal';
import { expect } from 'vitest';

import { askRaw, outcomeOf, rawSocket, sign } from './wallets.js';

async function expectClosed(url, frame) {
  const socket = await rawSocket(url);
  const closed = new Promise((resolve) => socket.on('close', resolve));
  socket.send(frame);
  await closed;
}

export const NUISANCES = {
  'malformed frame': ({ url, random }) =>
    expectClosed(url, Buffer.concat([Buffer.of(0xff), random.bytes(random.below(200))])),
  async 'malformed request'({ url, random }) {
    expect((await askRaw(url, random.bytes(random.below(2_000)))).type).toBe('failure');
  },
  oversized: ({ url }) => expectClosed(url, new Uint8Array(MAX_WALLET_FRAME + 1)),
  async 'slow handshake'({ url }) {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
    await once(socket, 'connect');
    for (const letter of 'GET / HTTP') await sleep(100, socket.write(letter));
    socket.destroy();
  },
  async 'slow frame'({ url, random }) {
    const socket = await rawSocket(url);
    socket.send(encodeFrame({ type: 'request', id: 0, patience: 0, request: Buffer.of() }), {
      fin: false,
    });
    for (let part = 0; part < 10; part++)
      await sleep(100, socket.send(random.bytes(10_000), { fin: false }));
    socket.terminate();
  },
  async abandoned({ file, random }) {
    const committee = await Committee.connect(file, { timeout: 120_000 });
    const token = `leaver ${random.below(1e9)}`;
    const outcome = outcomeOf(sign(committee, file, { token, hideSignature: !random.below(8) }));
    await sleep(random.below(50));
    committee.close();
    await outcome;
  },
};

/** Runs `work` amid nuisances, of which each kind comes at least once, and adds them to `tally`. */
export async function amidNuisances(file, random, tally, work) {
  let isOver = false;
  const pester = async ([name, nuisance]) => {
    do {
      await nuisance({ file, random, url: random.pick(file.issuers).url });
      tally[name] = (tally[name] ?? 0) + 1;
      await sleep(200);
    } while (!isOver);
  };
  await Promise.all([
    work().finally(() => (isOver = true)),
    ...Object.entries(NUISANCES).map(pester),
  ]);
}
