// Plain BBS and a verifier each carry only their part of credentials.wasm. A wallet adds the rest.

import { readFileSync } from 'node:fs';

import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { cut } from '../../../scripts/lib/parts.mjs';
import { overlay } from '../src/runtime/overlay.js';
import { ada, idCard, newWallet, origin, startIssuers } from './support/credentials.js';

const read = (name: string) => readFileSync(new URL(`../src/generated/${name}`, import.meta.url));
const [whole, part] = [read('credentials.wasm'), read('credentials-bbs.part')];
const messages = [Uint8Array.of(1), Uint8Array.of(2)];

afterEach(() => {
  vi.doUnmock('#addon');
  vi.restoreAllMocks();
});

/** A new copy of the SDK, of which only BBS is imported yet. */
async function start(where: string) {
  vi.resetModules();
  if (where === 'a page') vi.doMock('#addon', () => import('../src/no-addon.js'));
  if (where === 'a worker') {
    const { port1, port2 } = new MessageChannel();
    onTestFinished(() => port1.close());
    (await import('../src/worker/serve.js')).serveWorker(port2);
    vi.resetModules();
    (await import('../src/worker/use.js')).useWorker(port1);
  }
  const compile = vi.spyOn(WebAssembly, 'compile');
  const nameOf = (bytes: Uint8Array) =>
    whole.equals(bytes) ? 'whole' : part.equals(bytes) ? 'part' : 'other';
  const importRest = async () => {
    const { credentials } = await import('../src/wasm/credentials.js');
    return { credentials, quorum: () => credentials.call('enrolmentQuorum', 3, 3) };
  };
  return {
    bbs: await import('../src/bbs.js'),
    importRest,
    importVerifier: async () => (await import('../src/wasm/verifier.js')).credentials,
    compiled: () => compile.mock.calls.map(([bytes]) => nameOf(bytes as Uint8Array)),
  };
}

test('any cut is joined into the same bytes, however short the functions are', () => {
  // Bodies that are empty, `nop`, `unreachable` and two of `nop`, before another section.
  const code = [4, 2, 0, 11, 3, 0, 1, 11, 3, 0, 0, 11, 4, 0, 1, 1, 11];
  const binary = Buffer.of(...whole.subarray(0, 8), 10, code.length, ...code, 0, 1, 0);
  for (let cuts = 0; cuts < 256; cuts++) {
    const needs = [0, 4].map((use) => [0, 1, 2, 3].map((index) => (cuts >> (use + index)) & 1));
    const { base, uses, rest } = cut(binary, needs);
    expect(binary.equals(overlay(base, [rest, ...uses.map((use) => use.part)]))).toBe(true);
    for (const use of uses) expect(use.joined.equals(overlay(base, [use.part]))).toBe(true);
  }
});

test('the part of BBS lacks much of the code, and runs every call of both schemes', async () => {
  expect(part.length).toBeLessThan(0.6 * whole.length);
  const { bbs, compiled } = await start('a page');
  for (const scheme of [bbs, await import('../src/bbs-plus.js')]) {
    for (const suite of ['BLS12-381-SHA-256', 'BLS12-381-SHAKE-256'] as const) {
      const options = { ...(await scheme.generateKeyPair({ suite })), suite, messages };
      const signature = await scheme.sign(options);
      const claim = { ...options, proof: await scheme.prove({ ...options, signature }) };
      const forged = { ...claim, header: Uint8Array.of(3) };
      expect(await scheme.verify({ ...options, signature })).toBe(true);
      expect(await scheme.verifyProof(claim)).toBe(true);
      expect(await scheme.verifyProofs([claim, forged, claim])).toEqual([true, false, true]);
      await expect(scheme.prove({ ...options, signature, disclose: [2] })).rejects.toMatchObject({
        code: 'invalid-argument',
      });
    }
  }
  expect(compiled()).toEqual(['part']);
});

test("a verifier's part lacks the code of wallets, and accepts and refuses presentations", async () => {
  // With accounts the type is revocable, so the verifier checks a head and a list too.
  const policy = { signIn: () => ({ account: 'ada' }), decide: () => true };
  const issuers = await startIssuers([idCard], { policy });
  onTestFinished(() => issuers.close());
  const wallet = await newWallet();
  await wallet.request({ committee: issuers.committee, type: idCard, attributes: ada, token: 't' });
  await issuers.revoke('another');

  vi.resetModules();
  vi.doMock('#addon', () => import('../src/no-addon.js'));
  const compile = vi.spyOn(WebAssembly, 'compile');
  const { Verifier } = await import('../src/verifier/verifier.js');
  const verifier = new Verifier({ origin, trust: [issuers.file] });
  const query = { type: 'id-card', disclose: ['name'], prove: { points: { max: 0 } } };
  const [request, other] = [
    await verifier.createRequest(query),
    await verifier.createRequest(query),
  ];
  const presentation = await wallet.present(request, { origin });
  const replayed = { ...presentation, nonce: other.nonce };
  await expect(verifier.verify(replayed, { request: other })).rejects.toMatchObject({
    code: 'invalid-proof',
  });
  const { attributes } = await verifier.verify(presentation, { request });
  expect(attributes).toEqual({ name: ada.name });
  // Node compiles a small binary of its own for `fetch`.
  const largest = Math.max(...compile.mock.calls.map(([bytes]) => bytes.byteLength));
  expect(largest).toBeGreaterThan(part.length);
  expect(largest).toBeLessThan(0.8 * whole.length);
});

test('the parts of BBS and of a verifier join, and the one replaces the other', async () => {
  const { bbs, importVerifier, compiled } = await start('a page');
  const keys = await bbs.generateKeyPair();
  const verifier = await importVerifier();
  const check = verifier.call('certificateCheck', new Uint8Array(), undefined, []);
  await expect(check).rejects.toMatchObject({ code: 'invalid-committee' });
  expect(await bbs.sign({ ...keys, messages })).toHaveLength(80);
  expect(compiled()).toEqual(['part', 'other']);
});

test('a part that is imported after the whole leaves its instance running', async () => {
  vi.resetModules();
  const { credentials } = await import('../src/wasm/credentials.js');
  const instance = await credentials.shared();
  const { bbsModule } = await import('../src/wasm/bbs.js');
  await import('../src/wasm/verifier.js');
  expect(await bbsModule.shared()).toBe(instance);
});

describe.each(['Node', 'a page', 'a worker'])('in %s', (where) => {
  test('an app that imports both compiles the whole, once', async () => {
    const { bbs, importRest, compiled } = await start(where);
    const { quorum } = await importRest();
    await bbs.generateKeyPair();
    expect(await quorum()).toBe(3);
    expect(compiled()).toEqual(['whole']);
  });

  test('the whole replaces a part that is running', async () => {
    const { bbs, importRest, compiled } = await start(where);
    const keys = await bbs.generateKeyPair();
    const signature = await bbs.sign({ ...keys, messages });
    const { quorum } = await importRest();
    const answers = [quorum(), bbs.verify({ ...keys, messages, signature }), quorum()];
    expect(await Promise.all(answers)).toEqual([3, true, 3]);
    expect(compiled()).toEqual(['part', 'whole']);
  });

  test('the whole replaces a part that is still loading', async () => {
    const { bbs, importRest, compiled } = await start(where);
    let finish!: (module: WebAssembly.Module) => void;
    vi.mocked(WebAssembly.compile).mockReturnValueOnce(new Promise((done) => (finish = done)));
    const keys = bbs.generateKeyPair();
    const { quorum } = await importRest();
    const answers = Promise.all([quorum(), quorum()]);
    await vi.waitUntil(() => compiled().length > 0);
    finish(new WebAssembly.Module(part));
    expect(await answers).toEqual([3, 3]);
    expect((await keys).publicKey).toHaveLength(96);
    expect(await quorum()).toBe(3);
    expect(compiled()).toEqual(['part', 'whole']);
  });

  test('a binary given to the init of BBS serves what is imported later', async () => {
    const { bbs, importRest, compiled } = await start(where);
    await bbs.init(new WebAssembly.Module(whole));
    expect(await (await importRest()).quorum()).toBe(3);
    expect(compiled()).toEqual([]);
  });
});
