// `@quorate/sdk/bbs` carries only the first part of credentials.wasm, and other entries add the rest.

import { readFileSync } from 'node:fs';

import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { cut } from '../../../scripts/lib/parts.mjs';
import { overlay } from '../src/runtime/overlay.js';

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
    compiled: () => compile.mock.calls.map(([bytes]) => nameOf(bytes as Uint8Array)),
  };
}

test('any cut is joined into the same bytes, however short the functions are', () => {
  // Bodies that are empty, `nop`, `unreachable` and two of `nop`, before another section.
  const code = [4, 2, 0, 11, 3, 0, 1, 11, 3, 0, 0, 11, 4, 0, 1, 1, 11];
  const binary = Buffer.of(...whole.subarray(0, 8), 10, code.length, ...code, 0, 1, 0);
  for (let needed = 0; needed < 16; needed++) {
    const [base, rest] = cut(binary, (index) => ((needed >> index) & 1) === 1);
    expect(binary.equals(overlay(base, rest))).toBe(true);
  }
});

test('the first part lacks much of the code, and runs every call of both schemes', async () => {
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
