import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';

import { startRelay } from '../src/relay.js';
import { connectRelay } from '../src/relay/client.js';
import { decodeFrame, encodeFrame, MAX_WATCHES, WINDOW } from '../src/relay/frames.js';
import { MAX_MESSAGE_BYTES } from '../src/relay/frames.js';

const name = (number) => number.toString(16).padStart(64, '0');
const names = (count) => Array.from({ length: count }, (_, k) => name(k));
const bytes = (...values) => Uint8Array.from(values);
const soon = (look) => expect.poll(look, { timeout: 20_000, interval: 10 });
const BOX = name(0);

async function open(options) {
  const relay = await startRelay(options);
  onTestFinished(relay.close);
  return relay;
}

function client({ url }, heartbeat) {
  const onChange = vi.fn();
  const relayClient = connectRelay(url, onChange, heartbeat);
  onTestFinished(() => relayClient.close());
  return Object.assign(relayClient, { onChange });
}

test('a client tells an empty box from one that it has yet to hear of, and a relay that is down', async () => {
  const relay = await open();
  const reader = client(relay);
  expect([reader.read(BOX), reader.isKnown(BOX)]).toEqual([undefined, false]);
  await soon(() => reader.isKnown(BOX)).toBe(true);
  expect(reader.isUnreachable).toBe(false);
  await relay.close();
  await soon(() => reader.isUnreachable).toBe(true);
  expect(reader.isKnown(BOX)).toBe(false);
});

/** A bare socket, which keeps to no rule. It gives nothing if the relay turns it away. */
async function rawClient({ url }, address) {
  const socket = new WebSocket(url, { headers: address ? { 'x-forwarded-for': address } : {} });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('error', () => undefined).on('message', (data) => frames.push(decodeFrame(data)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  const isIn = await Promise.race([
    new Promise((resolve) => socket.once('message', () => resolve(true))),
    closed.then(() => false),
  ]);
  const of = (kind) => frames.filter((frame) => frame.kind === kind);
  const ask = async (request) => {
    const count = of('answer').length;
    socket.send(encodeFrame(request));
    while (of('answer').length === count) await once(socket, 'message');
    return of('answer').at(-1).accepted;
  };
  const post = (box, size = 1) => ask({ kind: 'post', box, message: randomBytes(size) });
  return isIn ? { socket, closed, of, ask, post } : undefined;
}

/** A relay that does what the test says. */
async function fakeRelay(serve) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const seen = { url: `ws://127.0.0.1:${server.address().port}`, connections: 0 };
  server.on('connection', (socket) => {
    seen.connections++;
    serve(
      socket.on('error', () => undefined),
      (frame) => socket.send(encodeFrame(frame)),
    );
  });
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return seen;
}

describe('frames', () => {
  test('have these bytes', () => {
    const hex = (frame) => Buffer.from(encodeFrame(frame)).toString('hex');
    expect(hex({ kind: 'post', box: BOX, message: bytes(7) })).toBe(`0100${BOX}07`);
    expect(hex({ kind: 'watch', box: BOX })).toBe(`0101${BOX}`);
    expect(hex({ kind: 'unwatch', box: BOX })).toBe(`0102${BOX}`);
    expect(hex({ kind: 'ping' })).toBe('0103');
    expect(hex({ kind: 'welcome', age: 258 })).toBe('010402010000');
    expect(hex({ kind: 'answer', accepted: true })).toBe('010501');
    expect(hex({ kind: 'message', box: BOX, message: bytes(7) })).toBe(`0106${BOX}07`);
  });

  test('are canonical, or refused with a typed error', () => {
    const tail = fc.uint8Array({ maxLength: 40, size: 'max' });
    const property = fc.property(fc.nat(2), fc.nat(8), tail, (version, kind, rest) => {
      const frame = bytes(version, kind, ...rest);
      let decoded;
      try {
        decoded = decodeFrame(frame);
      } catch (error) {
        return error.name === 'QuorateError';
      }
      return Buffer.compare(encodeFrame(decoded), frame) === 0;
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('a client', () => {
  test('gets the latest message of a party that has left, and then each new one', async () => {
    const relay = await open();
    const [early, reader, late] = [client(relay), client(relay), client(relay)];
    early.post(BOX, bytes(1));
    early.post(BOX, bytes(2));
    expect(early.isDelivered(BOX)).toBe(false);
    await soon(() => early.isDelivered(BOX)).toBe(true);
    early.close();
    await soon(() => reader.read(BOX)).toEqual(bytes(2));
    await sleep(50);
    reader.onChange.mockClear();
    late.post(BOX, bytes(3));
    await soon(() => reader.onChange.mock.calls.length).toBe(1);
    expect(reader.read(BOX)).toEqual(bytes(3));
  });

  test('connects only when it has to, and lets a last post leave', async () => {
    const watched = await fakeRelay(() => undefined);
    client(watched).isDelivered(BOX);
    const relay = await open();
    const leaving = client(relay);
    leaving.post(BOX, bytes(1));
    leaving.close();
    const reader = client(relay);
    await soon(() => reader.read(BOX)).toEqual(bytes(1));
    expect(watched.connections).toBe(0);
    expect(leaving.onChange).not.toHaveBeenCalled();
  });

  test('posts and watches again when the relay restarts', async () => {
    const relay = await open();
    const [writer, reader] = [client(relay), client(relay)];
    writer.post(BOX, bytes(1));
    reader.read(name(1));
    await soon(() => writer.isDelivered(BOX) && reader.connected).toBe(true);
    await sleep(50);
    writer.onChange.mockClear();
    await relay.close();
    await soon(() => writer.onChange.mock.calls.length).toBe(1);
    expect([writer.connected, writer.isDelivered(BOX)]).toEqual([false, false]);
    writer.post(name(1), bytes(2));

    await open({ port: Number(new URL(relay.url).port) });
    await soon(() => reader.read(name(1))).toEqual(bytes(2));
    await soon(() => reader.read(BOX)).toEqual(bytes(1));
  });

  test('gets a batch through a low rate limit, on one connection', async () => {
    const relay = await open({ limits: { rate: 500, burst: 10 } });
    const relayClient = client(relay);
    const boxes = names(400);
    const began = performance.now();
    for (const box of boxes) relayClient.post(box, Buffer.from(box));
    let wasCut = false;
    await soon(() => relayClient.connected).toBe(true);
    relayClient.onChange.mockImplementation(() => (wasCut ||= !relayClient.connected));
    await soon(() => boxes.filter((box) => relayClient.read(box)).length).toBe(400);
    expect(boxes.filter((box) => Buffer.from(relayClient.read(box)).toString() !== box)).toEqual(
      [],
    );
    expect(boxes.every((box) => relayClient.isDelivered(box))).toBe(true);
    expect(wasCut).toBe(false);
    // 800 requests at 500 a second. A busy machine can only make it longer.
    expect(performance.now() - began).toBeGreaterThan(1500);
  });

  test('renews its posts, while those of others grow old and free their room', async () => {
    const relay = await open({ limits: { age: 1, boxes: 2 } });
    await (await rawClient(relay)).post(name(1));
    const writer = client(relay);
    writer.post(BOX, bytes(1));
    await sleep(1600);
    const [reader, late] = [client(relay), await rawClient(relay)];
    await late.ask({ kind: 'watch', box: name(1) });
    expect(late.of('message')).toEqual([]);
    await soon(() => reader.read(BOX)).toEqual(bytes(1));
    expect(await late.post(name(2))).toBe(true);
  });

  test('tries a refused post again until there is room', async () => {
    const relay = await open({ limits: { bytes: 10 } });
    const [hog, writer] = [await rawClient(relay), client(relay)];
    await hog.post(name(1), 10);
    writer.post(BOX, bytes(1));
    await soon(() => writer.read(name(1))).toHaveLength(10);
    expect(writer.isDelivered(BOX)).toBe(false);
    await hog.post(name(1), 1);
    await soon(() => writer.isDelivered(BOX)).toBe(true);
  });

  test('keeps back a message that is too large, and delivers the others', async () => {
    const writer = client(await open());
    writer.post(name(1), new Uint8Array(MAX_MESSAGE_BYTES + 1));
    writer.post(BOX, new Uint8Array(MAX_MESSAGE_BYTES));
    await soon(() => writer.isDelivered(BOX)).toBe(true);
    expect(writer.isDelivered(name(1))).toBe(false);
  });

  test('forgets the boxes that it no longer reads', async () => {
    const relay = await open();
    const [writer, reader] = [await rawClient(relay), client(relay)];
    await writer.post(BOX);
    await soon(() => reader.read(BOX)).toHaveLength(1);
    let wasCut = false;
    reader.onChange.mockImplementation(() => (wasCut ||= !reader.connected));
    for (let k = 1; k <= 2 * MAX_WATCHES; k++) {
      reader.read(name(k));
      if (k % 256 > 0) continue;
      await writer.post(name(k));
      await soon(() => reader.read(name(k))).toHaveLength(1);
    }
    expect([reader.read(BOX), wasCut]).toEqual([undefined, false]);
    await soon(() => reader.read(BOX)).toHaveLength(1);
  });
});

describe('a hostile relay', () => {
  const welcome = { kind: 'welcome', age: 3600 };

  test.each([
    ['says nothing', () => undefined],
    ['falls silent', (_, send) => send(welcome)],
  ])('that %s is connected to again', async (_, serve) => {
    const relay = await fakeRelay(serve);
    client(relay, 100).read(BOX);
    await soon(() => relay.connections).toBeGreaterThan(1);
  });

  test.each([
    ['text', 'hello'],
    ['another version', bytes(2, 5, 1)],
    ['a second welcome', encodeFrame(welcome)],
    ['a request', encodeFrame({ kind: 'ping' })],
    ['too much', encodeFrame({ kind: 'message', box: BOX, message: new Uint8Array(20_000) })],
  ])('that sends %s is left, with growing pauses', async (_, frame) => {
    const relay = await fakeRelay((socket, send) => [send(welcome), socket.send(frame)]);
    const reader = client(relay);
    reader.read(BOX);
    const began = performance.now();
    await soon(() => relay.connections).toBeGreaterThan(3);
    expect(performance.now() - began).toBeGreaterThan(340);
    expect(reader.read(BOX)).toBeUndefined();
  });

  test('of a later version is reported as that, until it is understood again', async () => {
    let isLater = true;
    const relay = await fakeRelay((socket, send) =>
      isLater ? socket.send(bytes(2, 4, 0, 0, 0, 1)) : send(welcome),
    );
    const reader = client(relay);
    reader.read(BOX);
    await soon(() => reader.onChange.mock.calls.length).toBeGreaterThan(0);
    expect(reader.fault).toMatchObject({ code: 'unsupported-version' });
    isLater = false;
    await soon(() => reader.connected).toBe(true);
    expect(reader.fault).toBeUndefined();
  });

  test('cannot fill boxes that are not watched, or wake the engine without end', async () => {
    const relay = await fakeRelay(async (_, send) => {
      send(welcome);
      send({ kind: 'message', box: name(1), message: bytes(1) });
      for (let k = 1; k <= 150; k++) {
        send({ kind: 'message', box: BOX, message: bytes(k) });
        await sleep(8);
      }
    });
    const reader = client(relay);
    await soon(() => reader.read(BOX)).toEqual(bytes(150));
    expect(reader.onChange.mock.calls.length).toBeLessThanOrEqual(65);
    expect(reader.read(name(1))).toBeUndefined();
  });
});

describe('the relay', () => {
  const [A, B, C] = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];

  test.each([
    ['boxes', { boxes: 3, boxesPerAddress: 2 }],
    ['bytes', { bytes: 30, bytesPerAddress: 20 }],
  ])('refuses more %s for one address and in all, and evicts nothing', async (_, limits) => {
    const relay = await open({ limits, trustProxy: true });
    const [a, b] = [await rawClient(relay, A), await rawClient(relay, B)];
    const answers = [];
    for (const [k, each] of [a, a, a, b, b].entries()) answers.push(await each.post(name(k), 10));
    expect(answers).toEqual([true, true, false, true, false]);
    expect(await a.post(name(1), 10)).toBe(true);
    for (const box of names(5)) await b.ask({ kind: 'watch', box });
    expect(b.of('message').map(({ box }) => box)).toEqual([0, 1, 3].map(name));
  });

  test('limits connections for one address and in all, and frees them', async () => {
    const limits = { connections: 2, connectionsPerAddress: 1 };
    const relay = await open({ limits, trustProxy: true });
    const first = await rawClient(relay, A);
    expect(await rawClient(relay, `${C}, ${A}:4711`)).toBeUndefined();
    await soon(() => rawClient(relay, B)).toBeDefined();
    expect(await rawClient(relay, C)).toBeUndefined();
    first.socket.terminate();
    await soon(() => rawClient(relay, A)).toBeDefined();
  });

  test.each([
    ['2001:db8::1', '2001:db8:0:0:ffff::2', false],
    ['2001:db8::1', '2001:db8:0:1::1', true],
    [A, `::ffff:${A}`, false],
    [`::ffff:${A}`, `::ffff:${B}`, true],
  ])('counts %s and %s apart: %s', async (first, second, isApart) => {
    const relay = await open({ limits: { connectionsPerAddress: 1 }, trustProxy: true });
    await rawClient(relay, first);
    expect((await rawClient(relay, second)) !== undefined).toBe(isApart);
  });

  test('without a proxy, counts unfinished handshakes and believes no header', async () => {
    const relay = await open({ limits: { connectionsPerAddress: 2 } });
    const idle = connect(Number(new URL(relay.url).port), '127.0.0.1').on('error', () => undefined);
    await once(idle, 'connect');
    expect(await rawClient(relay, A)).toBeDefined();
    expect(await rawClient(relay, B)).toBeUndefined();
  });

  test.each([
    ['text', ['hello'], 1008],
    ['another version', [bytes(2, 3)], 1008],
    ['its own kind of frame', [encodeFrame({ kind: 'answer', accepted: true })], 1008],
    ['too much', [encodeFrame({ kind: 'post', box: BOX, message: new Uint8Array(20_000) })], 1009],
    ['more than its window', Array(WINDOW + 2).fill(encodeFrame({ kind: 'ping' })), 1008],
  ])('closes on a client that sends %s', async (_, frames, code) => {
    const { socket, closed } = await rawClient(await open({ limits: { rate: 1, burst: 1 } }));
    for (const frame of frames) socket.send(frame);
    expect(await closed).toBe(code);
  });

  test.each([
    ['unsupported-version', bytes(2, 3)],
    ['malformed', bytes(1, 99)],
  ])('gives %s as its reason for closing', async (code, frame) => {
    const { socket } = await rawClient(await open());
    socket.send(frame);
    expect(String((await once(socket, 'close'))[1])).toBe(code);
  });

  test('closes on a client that watches too many boxes', async () => {
    const { socket, closed, ask } = await rawClient(await open());
    for (const box of names(MAX_WATCHES)) await ask({ kind: 'watch', box });
    socket.send(encodeFrame({ kind: 'watch', box: name(MAX_WATCHES) }));
    expect(await closed).toBe(1008);
  });

  test('keeps only the latest message for a reader that has stalled', async () => {
    const relay = await open({ limits: { burst: 10_000 } });
    const [writer, reader] = [await rawClient(relay), await rawClient(relay)];
    await reader.ask({ kind: 'watch', box: BOX });
    reader.socket.pause();
    // Far more than the system's own buffers hold.
    for (let k = 0; k < 2000; k++) await writer.post(BOX, MAX_MESSAGE_BYTES);
    await writer.post(BOX, 1);
    reader.socket.resume();
    await soon(() => reader.of('message').at(-1)?.message.length).toBe(1);
    expect(reader.of('message').length).toBeLessThan(1500);
  });

  test.each([
    [{ port: 65_536 }, 'port a number'],
    [{ trustProxy: 'no' }, 'true or false'],
    [{ limits: { age: 0 } }, 'limits.age'],
    [{ limits: { size: 1 } }, 'no option "size"'],
  ])('refuses the options %j', async (options, text) => {
    const message = expect.stringContaining(text);
    await expect(startRelay(options)).rejects.toMatchObject({ code: 'invalid-argument', message });
  });

  test('says that its port is taken', async () => {
    const port = Number(new URL((await open()).url).port);
    await expect(startRelay({ port })).rejects.toThrow('Choose another host or port');
  });
});
