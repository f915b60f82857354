import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

import * as platform from '#inflate';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { bbsCodecs, credentialsCodecs, failureCodec } from '../src/generated/codecs.js';
import { build as installed } from '../src/generated/credentials.js';
import * as browser from '../src/inflate/browser.js';
import { WasmModule, QuorateError, Writer } from '../src/internal/runtime.js';

// With another checksum, the file beside the package is passed over, as it is in a browser.
const build = { ...installed, crc32: 0 };
const binary = readFileSync(new URL('../src/generated/credentials.wasm', import.meta.url));
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

const load = (build) => new WasmModule(build, { ...bbsCodecs, ...credentialsCodecs });
const generateKeyPair = (wasm) => wasm.call('bbsGenerateKeyPair', 'BLS12-381-SHA-256');
const inflateWith = (inflate) => vi.spyOn(platform, 'inflate').mockImplementation(inflate);

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

describe('loading', () => {
  test('happens on first use, once, however many calls wait for it', async () => {
    const compile = vi.spyOn(WebAssembly, 'compile');
    const wasm = load(build);
    expect(compile).not.toHaveBeenCalled();
    const [first, second] = await Promise.all([generateKeyPair(wasm), generateKeyPair(wasm)]);
    await wasm.init();
    await wasm.instantiate();
    expect(first).not.toEqual(second);
    expect(compile).toHaveBeenCalledOnce();
  });

  test.each([
    ['bytes', () => binary],
    ['an ArrayBuffer', () => new Uint8Array(binary).buffer],
    ['a module', () => new WebAssembly.Module(binary)],
    ['a response', () => new Response(binary)],
    ['a pending response', async () => new Response(binary)],
  ])('takes %s in place of the embedded binary', async (_, source) => {
    const wasm = load({ ...build, binary: '' });
    await wasm.init(source());
    expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
  });

  describe.each([
    ['zlib', () => undefined],
    ['DecompressionStream', () => inflateWith(browser.inflate)],
  ])('with %s', (_, choose) => {
    test('unpacks the very binary that ships as a file', async () => {
      choose();
      const compile = vi.spyOn(WebAssembly, 'compile');
      await load(build).init();
      expect(binary.equals(new Uint8Array(compile.mock.calls[0][0]))).toBe(true);
    });

    test('refuses an embedded binary that is cut short', async () => {
      choose();
      const wasm = load({ ...build, binary: build.binary.slice(0, -40) });
      await expect(wasm.init()).rejects.toMatchObject({ code: 'wasm-load-failed' });
    });
  });

  test('in Node, reads the installed file if its checksum is right', async () => {
    await expect(load({ ...installed, binary: '' }).init()).resolves.toBeUndefined();
    await expect(load({ ...build, binary: '' }).init()).rejects.toMatchObject({
      code: 'wasm-load-failed',
    });
  });

  test('with no way to unpack, asks for the file and works with it', async () => {
    inflateWith(browser.inflate);
    vi.stubGlobal('DecompressionStream', undefined);
    const wasm = load(build);
    await expect(wasm.init()).rejects.toMatchObject({
      code: 'wasm-load-failed',
      message: expect.stringMatching(/credentials\.wasm.*DecompressionStream.*init\(\)/),
    });
    await wasm.init(binary);
    expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
  });

  test('from a URL can be tried again after it fails', async () => {
    const statuses = [503, 200];
    const server = createServer((_, response) => response.writeHead(statuses.shift()).end(binary));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/credentials.wasm`;

    const wasm = load({ ...build, binary: '' });
    await expect(wasm.init(url)).rejects.toMatchObject({
      code: 'wasm-load-failed',
      message: expect.stringContaining('503'),
    });
    await wasm.init(new URL(url));
    expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
  });

  test.each([
    ['a web page', new TextEncoder().encode('<!doctype html>')],
    ['another module', new Uint8Array(HEADER)],
    ['a number', 7],
  ])('refuses %s, and then uses the embedded binary', async (_, source) => {
    const wasm = load(build);
    await expect(wasm.init(source)).rejects.toMatchObject({ code: 'wasm-load-failed' });
    expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
  });

  test.each([
    ['WebAssembly,', () => vi.stubGlobal('WebAssembly', undefined)],
    ['SIMD', () => vi.spyOn(WebAssembly, 'validate').mockReturnValue(false)],
    ['getRandomValues', () => vi.stubGlobal('crypto', undefined)],
  ])('without %s the import succeeds and init() explains', async (feature, remove) => {
    remove();
    vi.resetModules();
    const { credentials } = await import('../src/internal/runtime.js');
    await expect(credentials.init()).rejects.toMatchObject({
      code: 'unsupported-runtime',
      message: expect.stringContaining(feature),
    });
  });
});

describe('failures', () => {
  test('an error from Rust keeps its code and leaves the instance running', async () => {
    const instance = await load(build).instantiate();
    const open = () => instance.call('committeeOpen', new Uint8Array());
    expect(open).toThrow(QuorateError);
    expect(open).toThrow(expect.objectContaining({ code: 'invalid-committee' }));
    expect(instance.trapped).toBe(false);
  });

  test('an error keeps its issuer, and colons in its message', async () => {
    const createGlue = (host) => {
      const glue = build.createGlue(host);
      glue.bindings.committeeOpen = () => {
        const answer = new Writer().flag(false);
        failureCodec().write(answer, {
          code: 'misbehaviour',
          issuer: 2,
          message: 'A check failed: the row.',
        });
        return answer.finish();
      };
      return glue;
    };
    await expect(
      load({ ...build, createGlue }).call('committeeOpen', new Uint8Array()),
    ).rejects.toMatchObject({
      code: 'misbehaviour',
      issuer: 2,
      message: 'A check failed: the row.',
    });
  });

  // No input reaches a panic, but a source of randomness that fails does.
  const breakRandomnessOnce = () =>
    vi.spyOn(crypto, 'getRandomValues').mockImplementationOnce(() => {
      throw new Error('no entropy');
    });

  test('a panic gives wasm-trap, and calls that were waiting get a new instance', async () => {
    const wasm = load(build);
    breakRandomnessOnce();
    const [trapped, next] = await Promise.allSettled([
      generateKeyPair(wasm),
      generateKeyPair(wasm),
    ]);
    expect(trapped.reason).toMatchObject({
      code: 'wasm-trap',
      message: expect.stringMatching(
        /bbsGenerateKeyPair at crates\/wasm\/shared\/src\/random\.rs:\d+/,
      ),
      cause: expect.any(WebAssembly.RuntimeError),
    });
    expect(next.value).toHaveProperty('secretKey');
  });

  test('a trap ends a private instance for good, and no other', async () => {
    const wasm = load(build);
    const [doomed, other] = [await wasm.instantiate(), await wasm.instantiate()];
    breakRandomnessOnce();
    const trap = expect.objectContaining({ code: 'wasm-trap' });
    expect(() => generateKeyPair(doomed)).toThrow(trap);
    expect(() => generateKeyPair(doomed)).toThrow(trap);
    expect(() => doomed.call('release', 1)).not.toThrow();
    expect(generateKeyPair(other)).toHaveProperty('secretKey');
  });
});

describe('instances', () => {
  /** A private instance, with what the loader gave it and what it exports. */
  async function observed() {
    const seen = {};
    const createGlue = (host) => {
      const glue = (seen.glue = build.createGlue((seen.host = host)));
      return { ...glue, attach: (exports) => glue.attach((seen.exports = exports)) };
    };
    const instance = await load({ ...build, createGlue }).instantiate();
    const holds = (bytes) => Buffer.from(seen.exports.memory.buffer).includes(bytes);
    return { instance, holds, ...seen };
  }

  test('never give out the same handle', async () => {
    const [first, second] = [await observed(), await observed()];
    expect(first.host.nextHandle()).not.toBe(second.host.nextHandle());
  });

  test('keep no copy of an argument, even when the call fails', async () => {
    const { instance, holds } = await observed();
    const argument = crypto.getRandomValues(new Uint8Array(256));
    expect(() => instance.call('committeeOpen', argument)).toThrow(QuorateError);
    expect(holds(Buffer.from('random.rs'))).toBe(true);
    expect(holds(argument.subarray(100, 132))).toBe(false);
  });

  test('leave nothing on the stack, which is the first MiB of memory', async () => {
    const { instance, exports, glue } = await observed();
    const stack = () => new Uint8Array(exports.memory.buffer, 0, 2 ** 20);
    const used = () => stack().reduce((count, byte) => count + (byte === 0 ? 0 : 1), 0);
    glue.bindings.bbsGenerateKeyPair(Uint8Array.of(0));
    expect(used()).toBeGreaterThan(1000);
    generateKeyPair(instance);
    // What is left is the wiping function's own pointer to its frame.
    expect(used()).toBeLessThanOrEqual(8);
  });

  test('keep no copy of a secret key that they return', async () => {
    const { instance, holds } = await observed();
    const { secretKey } = generateKeyPair(instance);
    expect(secretKey).toHaveLength(32);
    expect(holds(secretKey)).toBe(false);
    expect(holds(secretKey.toReversed())).toBe(false);
  });
});

test('the binary names no folder of the machine that built it', () => {
  const paths = binary.toString('latin1').match(/[\w./-]+\.rs/g);
  expect(paths.length).toBeGreaterThan(0);
  for (const folder of [process.cwd(), `${process.env.HOME}/.`]) {
    expect(binary.includes(folder)).toBe(false);
  }
});
