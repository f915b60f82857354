import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { crc32 } from 'node:zlib';

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { numberToBytesLE } from '@noble/curves/utils.js';
import { build as bundle } from 'vite';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { bbsCodecs, credentialsCodecs } from '../src/generated/codecs.js';
import { build, revision } from '../src/generated/credentials.js';
import { WasmModule, chooseAddon } from '../src/internal/runtime.js';
import { prepareCall } from '../src/runtime/call.js';
import { backend } from '../src/node.js';

const STEM = `credentials.${process.platform}-${process.arch}`;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const binary = fs.readFileSync(here(`../src/generated/${STEM}.node`));
const label = { revision, crc32: crc32(binary) };

const codecs = { ...bbsCodecs, ...credentialsCodecs };
const moduleWith = (options = {}) =>
  new WasmModule(build, codecs, () => chooseAddon(build.name, revision, options));
const generateKeyPair = (wasm) => wasm.call('bbsGenerateKeyPair', 'BLS12-381-SHA-256');

function newFolder() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'quorate-addon-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/** A module of a package whose `generated` folder holds these files. */
function installed(files, owner = undefined) {
  const folder = newFolder();
  fs.mkdirSync(join(folder, 'generated'));
  for (const [ending, contents] of Object.entries(files)) {
    const bytes = contents instanceof Uint8Array ? contents : JSON.stringify(contents);
    fs.writeFileSync(join(folder, 'generated', `${STEM}.${ending}`), bytes);
  }
  if (owner) fs.chownSync(join(folder, 'generated'), owner, owner);
  return moduleWith({ beside: pathToFileURL(join(folder, 'addon.js')).href });
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe('the choice', () => {
  test('is the addon, on first use, and no WebAssembly is compiled', async () => {
    vi.stubEnv('QUORATE_BACKEND', undefined);
    const [dlopen, compile] = [vi.spyOn(process, 'dlopen'), vi.spyOn(WebAssembly, 'compile')];
    vi.resetModules();
    const fresh = await import('../src/node.js');
    expect(dlopen).not.toHaveBeenCalled();
    expect(await fresh.backend()).toEqual({ name: 'native' });
    expect(dlopen).toHaveBeenCalledOnce();
    expect(compile).not.toHaveBeenCalled();
  });

  test('is WebAssembly if QUORATE_BACKEND says so, or if init() gets a binary', async () => {
    const given = moduleWith();
    await given.init(fs.readFileSync(here('../src/generated/credentials.wasm')));
    expect(await given.backend()).toEqual({ name: 'wasm', reason: 'init() got a binary.' });
    vi.stubEnv('QUORATE_BACKEND', 'wasm');
    expect(await moduleWith().backend()).toEqual({
      name: 'wasm',
      reason: 'QUORATE_BACKEND is wasm.',
    });
  });

  test('refuses any other QUORATE_BACKEND', async () => {
    vi.stubEnv('QUORATE_BACKEND', 'Native');
    await expect(generateKeyPair(moduleWith())).rejects.toMatchObject({
      code: 'invalid-argument',
      message: expect.stringContaining('"Native". Set it to native or wasm'),
    });
  });

  // Only root can give a folder away.
  test.runIf(process.geteuid() === 0)('refuses an addon that another user put there', async () => {
    await installed({ node: binary, json: label }).init();
    await expect(installed({ node: binary, json: label }, 4321).init()).rejects.toMatchObject({
      message: expect.stringContaining('belongs to another user'),
    });
  });

  const text = Buffer.from('Not a library for this system.'.repeat(10));
  test.each([
    ['absent', {}, 'no such file'],
    ['unlabelled', { node: binary }, `${STEM}.json`],
    ['stale', { node: binary, json: { ...label, revision: '0' } }, 'other sources'],
    ['cut short', { node: binary.subarray(0, 50_000), json: label }, 'damaged'],
    ['for another system', { node: text, json: { revision, crc32: crc32(text) } }, 'generated'],
  ])('is WebAssembly, or on request an error, if the addon is %s', async (_, files, why) => {
    const wasm = installed(files);
    const reason = expect.stringContaining(why);
    await expect(wasm.init()).rejects.toMatchObject({
      code: 'wasm-load-failed',
      message: reason,
    });
    vi.stubEnv('QUORATE_BACKEND', undefined);
    expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
    expect(await wasm.backend()).toEqual({ name: 'wasm', reason });
  });
});

test('the addon has the bindings of the WebAssembly', () => {
  const names = (bindings, extra) => Object.keys(bindings).filter((name) => name !== extra);
  expect(names(chooseAddon(build.name, revision).open(), 'probePanic').sort()).toEqual(
    names(build.createGlue({}).bindings, 'wipeStack').sort(),
  );
});

test('the addon names no folder of the machine that built it', () => {
  expect(binary.includes('crates/wasm/shared/src')).toBe(true);
  for (const folder of [process.cwd(), `${process.env.HOME}/.`]) {
    expect(binary.includes(folder)).toBe(false);
  }
});

test('a panic gives wasm-trap without its message, and the next call a new instance', async () => {
  const wasm = moduleWith();
  const [doomed, other] = [await wasm.shared(), await wasm.instantiate()];
  const error = await wasm.call('probePanic').catch((thrown) => thrown);
  expect(error.code).toBe('wasm-trap');
  expect(error.message).toMatch(/addon stopped in probePanic \(a panic at crates\S+\.rs:\d+\),/);
  expect(error.cause.message).not.toContain('must not leave');
  expect(() => generateKeyPair(doomed)).toThrow(expect.objectContaining({ code: 'wasm-trap' }));
  expect(generateKeyPair(other)).toHaveProperty('secretKey');
  expect(await generateKeyPair(wasm)).toHaveProperty('secretKey');
});

describe('arguments', () => {
  const operand = randomBytes(96).fill(0, 47, 96);
  const shared = new Uint8Array(new SharedArrayBuffer(100), 3, 96);
  shared.set(operand);
  const add = (bytes) => ['probeField', 'fp-add', bytes, operand];

  test.each([
    ['a view of shared memory', add(shared), undefined],
    ['a view into a pool', add(Buffer.concat([operand, operand]).subarray(96)), undefined],
    ['empty bytes', add(new Uint8Array()), 'invalid-argument'],
    ['a lone surrogate', ['probeField', '\ud800', operand, operand], 'invalid-argument'],
    ['an unknown variant', ['bbsGenerateKeyPair', 'rot13'], 'invalid-argument'],
    ['a missing handle', ['committeeDigest'], 'invalid-argument'],
    ['an unknown handle', ['committeeDigest', 0], 'closed'],
  ])('%s: both backends answer alike', async (_, call, code) => {
    const outcome = (wasm) => wasm.call(...call).catch((error) => ({ code: error.code }));
    const native = await outcome(moduleWith());
    expect(native.code).toBe(code);
    expect(native).toEqual(await outcome(new WasmModule(build, codecs)));
  });

  test.each([
    ['cut short', Uint8Array.of(1, 0)],
    ['with trailing bytes', Uint8Array.of(1, 0, 0, 0, 0)],
  ])('an encoding %s is refused alike', async (_, encoding) => {
    const { finish } = prepareCall(credentialsCodecs, 'committeeDigest', [1]);
    for (const wasm of [moduleWith(), new WasmModule(build, codecs)]) {
      const answer = await wasm.invoke('committeeDigest', encoding.slice(), false);
      expect(() => finish(answer)).toThrow(expect.objectContaining({ code: 'malformed' }));
    }
  });

  test('the addon reads no encoding in shared memory', async () => {
    await expect(
      moduleWith().invoke('committeeDigest', shared.subarray(0, 4), false),
    ).rejects.toThrow('wrong type');
  });
});

test.skipIf(process.platform !== 'linux')('a process keeps no copy of a secret key', async () => {
  const program = `
    const { credentials } = await import(${JSON.stringify(here('../dist/internal/runtime.js'))});
    const pair = await credentials.call('bbsGenerateKeyPair', 'BLS12-381-SHA-256');
    const printed = [pair.secretKey, pair.publicKey].join(' ');
    globalThis.publicKey = pair.publicKey;
    pair.secretKey.fill(0);
    process.stdin.on('data', () => {});
    console.log(printed);`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', program]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = String(await once(child.stdout, 'data')).split(' ');
  const [secretKey, publicKey] = printed.map((key) => Uint8Array.from(key.split(','), Number));
  const { Fr } = bls12_381.fields;
  const montgomery = numberToBytesLE(Fr.create(Fr.fromBytes(secretKey) << 256n), 32);

  // Stopped, so that it unmaps nothing while it is read.
  child.kill('SIGSTOP');
  const threads = `/proc/${child.pid}/task`;
  const isStopped = (id) => /\) T /.test(fs.readFileSync(`${threads}/${id}/stat`, 'utf8'));
  await expect.poll(() => fs.readdirSync(threads).every(isStopped), { timeout: 30_000 }).toBe(true);
  const memory = fs.openSync(`/proc/${child.pid}/mem`);
  onTestFinished(() => fs.closeSync(memory));
  const maps = fs.readFileSync(`/proc/${child.pid}/maps`, 'utf8');
  const regions = [...maps.matchAll(/^(\w+)-(\w+) rw-p/gm)].map(([, start, end]) => {
    const region = Buffer.alloc(Number(`0x${end}`) - Number(`0x${start}`));
    fs.readSync(memory, region, 0, region.length, BigInt(`0x${start}`));
    return region;
  });
  const holds = (bytes) => regions.some((region) => region.includes(bytes));
  expect(holds(publicKey)).toBe(true);
  // The allocator writes over the first 16 bytes of a freed block, wiped or not.
  for (const form of [secretKey, secretKey.toReversed(), montgomery]) {
    expect(holds(form.subarray(16))).toBe(false);
  }
});

describe('a bundle', () => {
  async function bundled(options) {
    const { output } = await bundle({
      configFile: false,
      logLevel: 'silent',
      ssr: { noExternal: true },
      build: { write: false, ...options },
    }).then((result) => [result].flat()[0]);
    expect(output).toHaveLength(1);
    return output[0].code;
  }

  test('for servers leaves the addon behind, and falls back', async () => {
    expect(await backend()).toEqual({ name: 'native' });
    const path = join(newFolder(), 'server.mjs');
    fs.writeFileSync(path, await bundled({ ssr: here('../dist/node.js') }));
    const program = `import(process.argv[1]).then((sdk) => sdk.backend()).then(console.log)`;
    const env = { ...process.env, QUORATE_BACKEND: '' };
    const printed = execFileSync(process.execPath, ['--eval', program, path], { env });
    expect(String(printed)).toMatch(/'wasm'[^]*no such file/);
  });

  test('for browsers has none of its loader', async () => {
    const code = await bundled({ lib: { entry: here('../dist/bbs.js'), formats: ['es'] } });
    expect(code).toContain('bbsVerifyProof');
    expect(code).not.toMatch(/dlopen|import\.meta/);
  });
});
