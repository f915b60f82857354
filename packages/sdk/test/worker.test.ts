import { MessageChannel, Worker } from 'node:worker_threads';

import { startLocalCommittee } from '@quorate/issuer';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { ada, idCard, origin, passphrase } from './support/credentials.js';

const SERVE = "import('@quorate/sdk/worker').then(({ serveWorker }) => serveWorker())";
const messages = [Uint8Array.of(1), Uint8Array.of(2)];
const failure = (code, pattern) => ({ code, message: expect.stringMatching(pattern) });

/** A copy of the SDK on which nothing has run. */
async function freshSdk() {
  vi.resetModules();
  return {
    ...(await import('../src/worker.js')),
    ...(await import('../src/index.js')),
    bbs: await import('../src/bbs.js'),
    adaptor: await import('../src/adaptor.js'),
    falcon: await import('../src/falcon.js'),
  };
}

function thread(source = SERVE) {
  // Without vitest's flags, the thread imports the built package.
  const worker = new Worker(source, { eval: true, execArgv: [] });
  onTestFinished(() => worker.terminate());
  return worker;
}

/** Both sides on this thread, where a test can watch and disturb the worker's. */
async function overChannel() {
  const { port1: near, port2: far } = new MessageChannel();
  onTestFinished(() => near.close());
  const [worker, page] = [await freshSdk(), await freshSdk()];
  page.useWorker(near);
  return { ...page, near, far, serve: () => worker.serveWorker(far) };
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test('a thread does all the work, and the caller compiles each binary once', async () => {
  const local = await startLocalCommittee({ threshold: 2, size: 2, credentials: [idCard] });
  onTestFinished(local.close);
  const { useWorker, Committee, Verifier, Wallet, memoryStore, adaptor, falcon } = await freshSdk();
  const compile = vi.spyOn(WebAssembly, 'compile');
  const instantiate = vi.spyOn(WebAssembly, 'instantiate');
  const dlopen = vi.spyOn(process, 'dlopen');
  useWorker(thread());

  const committee = await Committee.connect(local.file);
  const wallet = await Wallet.open({ passphrase, store: memoryStore() });
  await wallet.request({ committee, type: idCard, attributes: ada, hideSignature: true });
  committee.close();
  const verifier = new Verifier({ origin, trust: [local.file] });
  const request = await verifier.createRequest({ type: idCard, disclose: ['country'] });
  const { attributes } = await verifier.verify(await wallet.present(request, { origin }), {
    request,
  });
  expect(attributes).toEqual({ country: 'DE' });

  const { secretKey, publicKey } = await adaptor.generateKeyPair();
  expect(await adaptor.getPublicKey({ secretKey })).toEqual(publicKey);
  const [pair, message] = [await falcon.generateKeyPair(), messages[0]];
  const signature = await falcon.sign({ secretKey: pair.secretKey, message });
  expect(await falcon.verify({ publicKey: pair.publicKey, message, signature })).toBe(true);

  expect(compile).toHaveBeenCalledTimes(4);
  expect(instantiate).not.toHaveBeenCalled();
  expect(dlopen).not.toHaveBeenCalled();
});

describe('across the boundary', () => {
  test('an error keeps its class and code', async () => {
    const { bbs, QuorateError, serve } = await overChannel();
    serve();
    const keys = await bbs.generateKeyPair();
    const error = await bbs
      .sign({ ...keys, secretKey: new Uint8Array(32), messages })
      .catch((e) => e);
    expect(error).toBeInstanceOf(QuorateError);
    expect(error.code).toBe('invalid-key');
  });

  test("secrets are moved and wiped, and the caller's own bytes stay", async () => {
    const { bbs, near, far, serve } = await overChannel();
    const [sent, returned] = [vi.spyOn(near, 'postMessage'), vi.spyOn(far, 'postMessage')];
    const received = [];
    far.on('message', ({ encoding }) => encoding && received.push(encoding));
    serve();
    const keys = await bbs.generateKeyPair();
    const before = structuredClone(keys);
    const signature = await bbs.sign({ ...keys, messages });
    expect(await bbs.verify({ publicKey: keys.publicKey, signature, messages })).toBe(true);
    expect(keys).toEqual(before);

    const left = [...sent.mock.calls, ...returned.mock.calls]
      .flatMap(([{ encoding, answer }]) => [encoding, answer])
      .filter(ArrayBuffer.isView);
    expect(left.length).toBe(6);
    expect(left.filter(({ byteLength }) => byteLength > 0)).toEqual([]);
    expect(received).toHaveLength(3);
    expect(received.filter((bytes) => bytes.some(Boolean))).toEqual([]);
  });

  test('a trap gives wasm-trap, and the next call a new instance', async () => {
    const { bbs, serve } = await overChannel();
    serve();
    await bbs.init();
    vi.spyOn(crypto, 'getRandomValues').mockImplementationOnce(() => {
      throw new Error('no entropy');
    });
    const [trapped, next] = await Promise.allSettled([
      bbs.generateKeyPair(),
      bbs.generateKeyPair(),
    ]);
    expect(trapped.reason).toMatchObject(failure('wasm-trap', /random\.rs/));
    expect(next.value.secretKey).toHaveLength(32);
  });

  test("a wrong binary can be followed by the right one, amid the app's own messages", async () => {
    const { bbs, near, far, serve } = await overChannel();
    serve();
    for (const own of [null, 'text', { id: 1 }])
      for (const port of [near, far]) port.postMessage(own);
    const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
    await expect(bbs.init(empty)).rejects.toMatchObject({ code: 'wasm-load-failed' });
    expect((await bbs.generateKeyPair()).secretKey).toHaveLength(32);
  });

  test('a worker of another release is refused', async () => {
    const { bbs, far, serve } = await overChannel();
    far.on('message', (message) => message.crc32++);
    serve();
    await expect(bbs.init()).rejects.toMatchObject(failure('worker-failed', /different releases/));
  });
});

describe('a worker that', () => {
  /** Lets the clock run until the call fails. */
  async function outwait(call) {
    let error;
    call.catch((thrown) => (error = thrown));
    while (!error) await vi.advanceTimersByTimeAsync(1000);
    return error;
  }
  const fakeIntervals = () => vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });

  test('does not load fails each call, and can be replaced', async () => {
    const { useWorker, bbs } = await freshSdk();
    useWorker(thread('throw new Error("broken")'));
    const expected = { ...failure('worker-failed', /did not load/), cause: { message: 'broken' } };
    await expect(bbs.generateKeyPair()).rejects.toMatchObject(expected);
    await expect(bbs.init()).rejects.toMatchObject(expected);
    useWorker(thread());
    expect((await bbs.generateKeyPair()).secretKey).toHaveLength(32);
  });

  test('never greets is sent no work, until it does', async () => {
    const { bbs, near, serve } = await overChannel();
    const sent = vi.spyOn(near, 'postMessage');
    fakeIntervals();
    const error = await outwait(bbs.generateKeyPair());
    expect(error).toMatchObject(failure('worker-failed', /20 seconds.*serveWorker/));
    expect(sent).not.toHaveBeenCalled();
    serve();
    expect((await bbs.generateKeyPair()).secretKey).toHaveLength(32);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('falls silent, as a terminated one does in a browser, fails the call', async () => {
    const { bbs, far, serve } = await overChannel();
    serve();
    await bbs.init();
    vi.spyOn(far, 'postMessage').mockReturnValue();
    fakeIntervals();
    const error = await outwait(bbs.generateKeyPair());
    expect(error).toMatchObject(failure('worker-failed', /60 seconds/));
  });

  test('ends fails the calls that wait and all later ones, and cannot be replaced', async () => {
    const { useWorker, bbs } = await freshSdk();
    const worker = thread(`${SERVE}.then(() => require('node:worker_threads').parentPort
      .on('message', ({ binding }) => binding && process.exit()))`);
    useWorker(worker);
    const ended = failure('worker-failed', /has ended/);
    await expect(bbs.generateKeyPair()).rejects.toMatchObject(ended);
    await expect(bbs.generateKeyPair()).rejects.toMatchObject(ended);
    expect(() => useWorker(worker)).toThrow(/already has a worker/);
  });
});

test('a late, second or misplaced call is refused', async () => {
  const { useWorker, near } = await overChannel();
  expect(() => useWorker(near)).toThrow(/already has a worker/);

  const late = await freshSdk();
  expect(() => late.useWorker('worker.js')).toThrow(/takes a Worker/);
  expect(() => late.serveWorker(null)).toThrow(/worker's script/);
  const pending = late.bbs.generateKeyPair();
  expect(() => late.useWorker(near)).toThrow(/before any other call/);
  expect((await pending).secretKey).toHaveLength(32);
});
