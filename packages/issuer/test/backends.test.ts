import { randomBytes } from 'node:crypto';

import { prepareCall } from '@quorate/sdk/internal/boundary';
import { chooseAddon } from '@quorate/sdk/internal/runtime';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

import { codecs, issuerModule } from '../src/wasm.js';
import { build, revision } from '../src/generated/issuer.js';
import { WorkerThread } from '../src/threads/thread.js';
import { durableCommittee, signWith } from './support/nodes.js';
import { agree, Operators, together } from './support/operators.js';

const code = (code) => expect.objectContaining({ code });
const openIdentity = (instance) => instance.call('identityOpen', randomBytes(32));
const beside = new URL('../src/wasm.ts', import.meta.url).href;
const openBindings = () => chooseAddon(build.name, revision, { beside }).open();

test('a native and a WebAssembly process make keys and sign, and each says which it is', async () => {
  const operators = new Operators();
  onTestFinished(() => operators.close());
  const both = await operators.add(2, { threads: 1, rawSigning: true });
  const [native, wasm] = both;
  wasm.env.QUORATE_BACKEND = 'wasm';
  await agree(both, native.card, wasm.card, '--threshold', '2');
  await Promise.all(both.map((operator) => operator.serve()));
  await together(both, 'keygen');
  await Promise.all(both.map((operator) => operator.ready()));
  expect(await signWith(native.file)).toEqual([1, 2]);
  expect(await signWith(native.file, { hideSignature: true })).toEqual([1, 2]);

  const backends = [{ name: 'native' }, { name: 'wasm', reason: 'QUORATE_BACKEND is wasm.' }];
  const logged = ({ server }) => server.log.find(({ msg }) => msg === 'listening').backend;
  expect(both.map(logged)).toEqual(backends);
  // What counts is the running node's environment, not the command's.
  wasm.env = {};
  const [json, ...texts] = await Promise.all([
    wasm.status(),
    ...both.map((operator) => operator.run('status')),
  ]);
  expect(json).toMatchObject({ backend: backends[1], replicas: [{ backend: backends[1] }] });
  expect(texts.map(({ stdout }) => /^Backend +(.*)$/m.exec(stdout)[1])).toEqual([
    'native',
    'wasm. QUORATE_BACKEND is wasm.',
  ]);

  native.env.QUORATE_BACKEND = 'fast';
  await native.server.stop();
  expect(await native.attempt('serve')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('QUORATE_BACKEND is "fast". Set it to native or wasm'),
  });
});

test('the addon has the bindings of the WebAssembly', () => {
  const names = (bindings, extra) => Object.keys(bindings).filter((name) => name !== extra);
  expect(names(openBindings(), 'probePanic').sort()).toEqual(
    names(build.createGlue({}).bindings, 'wipeStack').sort(),
  );
});

describe('handles', () => {
  test('belong to one instance, and outlive a panic in another', async () => {
    const [owner, other] = [await issuerModule.instantiate(), await issuerModule.instantiate()];
    const identity = openIdentity(owner);
    expect(() => other.call('identityPublic', identity)).toThrow(code('closed'));
    other.call('release', identity);
    expect(() => other.call('probePanic')).toThrow(code('wasm-trap'));
    expect(owner.call('identityPublic', identity)).toHaveLength(64);
  });

  test('end with a panic in their own, even for a caller that goes on', () => {
    const { identityOpen, identityPublic, probePanic } = openBindings();
    const identity = identityOpen(
      prepareCall(codecs, 'identityOpen', [randomBytes(32)]).encoding,
    ).subarray(1);
    expect(identityPublic(identity)).toHaveLength(1 + 4 + 64);
    expect(() => probePanic(new Uint8Array())).toThrow('a panic at');
    expect(() => identityPublic(identity)).toThrow('it has ended');
  });

  test('belong to one thread, and outlive a panic in another', async () => {
    const threads = await Promise.all([1, 2].map(() => WorkerThread.start(undefined)));
    onTestFinished(() => Promise.all(threads.map((thread) => thread.close())));
    const [owner, other] = threads;
    const identity = await openIdentity(owner);
    await expect(other.call('identityPublic', identity)).rejects.toEqual(code('closed'));
    await expect(other.call('probePanic')).rejects.toThrow('a panic at');
    expect(await owner.call('identityPublic', identity)).toHaveLength(64);
  });

  test('are all released when an issuer closes', async () => {
    // They are numbered in sequence, so two of another engine enclose all of the issuers'.
    const marker = await issuerModule.instantiate();
    const first = openIdentity(marker);
    const instantiate = vi.spyOn(issuerModule, 'instantiate');
    onTestFinished(() => instantiate.mockRestore());
    const { nodes, file } = await durableCommittee({ size: 2 });
    await signWith(file, { hideSignature: true });
    const instances = instantiate.mock.settledResults.map(({ value }) => value);
    const held = () =>
      Array.from({ length: openIdentity(marker) - first }, (_, k) => first + k).filter((handle) =>
        instances.some((instance) => {
          try {
            return instance.call('identityPublic', handle);
          } catch (error) {
            return error.code !== 'closed';
          }
        }),
      );
    expect(held()).not.toEqual([]);
    await Promise.all(nodes.map((node) => node.stop()));
    expect(held()).toEqual([]);
  });
});
