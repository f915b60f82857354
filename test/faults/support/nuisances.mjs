// A process of clients that are no honest wallets. It gets the committee file as its argument, goes
// on until it gets a message, and answers with how often it did each thing: at least once.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { Committee, QuorateError } from '@quorate/sdk';
import { MAX_WALLET_FRAME } from '@quorate/sdk/internal/protocol';

import { seeded } from './form.mjs';
import { askRaw, rawSocket } from './sockets.mjs';

const PAUSE = 500;
const file = JSON.parse(process.argv[2]);

async function expectClosed(url, frame) {
  const socket = await rawSocket(url);
  const closed = new Promise((resolve) => socket.on('close', resolve));
  socket.send(frame);
  await closed;
}

const NUISANCES = {
  'malformed frame': (url, { bytes, below }) =>
    expectClosed(url, Buffer.concat([Buffer.of(0xff), bytes(below(200))])),
  async 'malformed request'(url, { bytes, below }) {
    // An empty request takes another back, and gets no answer.
    assert.equal((await askRaw(url, bytes(1 + below(2_000)))).type, 'failure');
  },
  oversized: (url) => expectClosed(url, new Uint8Array(MAX_WALLET_FRAME + 1)),
  async 'slow handshake'(url) {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
    await once(socket, 'connect');
    for (const letter of 'GET / HTTP') await sleep(100, socket.write(letter));
    socket.destroy();
  },
  async 'slow frame'(url, { bytes }) {
    const socket = await rawSocket(url);
    for (let part = 0; part < 10; part++)
      await sleep(100, socket.send(bytes(10_000), { fin: false }));
    socket.terminate();
  },
  async abandoned(_, { bytes, below }) {
    const committee = await Committee.connect(file);
    const order = { messages: [bytes(16)], token: `leaver ${below(1e9)}` };
    const ended = committee
      .sign({ ...order, hideSignature: below(8) === 0 })
      .catch((error) => assert(error instanceof QuorateError, error));
    await sleep(below(50));
    committee.close();
    await ended;
  },
};

let isOver = false;
process.on('message', () => (isOver = true)).on('disconnect', () => process.exit());
const tally = await Promise.all(
  Object.entries(NUISANCES).map(async ([name, nuisance]) => {
    const random = seeded(name);
    let count = 0;
    do {
      await nuisance(random.pick(file.issuers).url, random);
      count++;
      await sleep(PAUSE);
    } while (!isOver);
    return [name, count];
  }),
);
process.send(Object.fromEntries(tally), () => process.disconnect());
