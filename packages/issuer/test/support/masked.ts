// What the tests of strong blindness and of the VRF share.

import { once } from 'node:events';

import { Committee } from '@quorate/sdk';
import { decodeFrame, encodeFrame, LEASE_BYTES } from '@quorate/sdk/internal/protocol';
import { Writer } from '@quorate/sdk/internal/runtime';
import { onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';

import { WasmInstance } from '../../../sdk/src/runtime/instance.js';

/** Places in a reply, and in a masked request after its lease, version, length and committee. */
export const REPLY_U = 113;
export const REQUEST_PURPOSE = LEASE_BYTES + 1 + 4 + 32;

/** Undoes every fault, and forgets the frames so far. */
export function reset(net) {
  for (const relay of net.relays) {
    relay.toIssuer = relay.toWallet = (frame) => frame;
    relay.requests.length = relay.answers.length = 0;
  }
}

/** A connection with no suspicions yet, which asks issuers 1 and 2 first. */
export async function connect(net) {
  reset(net);
  const committee = await Committee.connect(net.file);
  const random = vi.spyOn(Math, 'random').mockReturnValue(0);
  onTestFinished(() => (committee.close(), random.mockRestore()));
  await vi.waitUntil(
    () => net.relays.every(({ answers }) => answers.some(({ type }) => type === 'greeting')),
    10_000,
  );
  await new Promise((resolve) => setTimeout(resolve, 50));
  reset(net);
  return committee;
}

/** Has `change` edit the reply to each of the wallet's frames of this type. */
export function changeReplies(relay, type, change) {
  relay.toWallet = (frame) => {
    const asked = relay.requests.findLast(({ id }) => id === frame.id);
    if (frame.type === 'reply' && asked?.type === type) change(frame.reply);
    return frame;
  };
}

export const typesSent = (net) =>
  net.relays.map(({ requests }) => requests.map(({ type }) => type).join());

export const traffic = (net) =>
  Buffer.concat(
    net.relays.flatMap(({ requests, answers }) => [...requests, ...answers].map(encodeFrame)),
  );

/** Shows `see` the arguments of each call of a binding, until the result is called. */
export function watchBinding(name, see) {
  const { call } = WasmInstance.prototype;
  const spy = vi.spyOn(WasmInstance.prototype, 'call').mockImplementation(function (
    called,
    ...args
  ) {
    if (called === name) see(...args);
    return call.call(this, called, ...args);
  });
  return () => spy.mockRestore();
}

/** A wallet's socket with no SDK behind it. */
export async function rawSocket(relay) {
  const socket = new WebSocket(relay.direct);
  onTestFinished(() => socket.terminate());
  await once(socket, 'message');
  const waiting = new Map();
  socket.on('message', (data) => {
    const frame = decodeFrame(data);
    waiting.get(frame.id)(frame);
  });
  const ask = (type, request) =>
    new Promise((resolve) => {
      const id = waiting.size;
      waiting.set(id, resolve);
      socket.send(encodeFrame({ type, id, patience: 5_000, request }));
    });
  return {
    ask,
    offer: (token = '') => ask('offer', new Writer().text(token).finish()),
    /** Spends an offer on an empty request: `invalid-request` if the lease was live. */
    redeem: async ({ reply }) => (await ask('masked', reply.subarray(0, LEASE_BYTES))).code,
    async close() {
      socket.close();
      await once(socket, 'close');
      await new Promise((resolve) => setTimeout(resolve, 50));
    },
  };
}
