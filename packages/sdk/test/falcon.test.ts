import { readFileSync } from 'node:fs';

import * as falcon from '@quorate/sdk/falcon';
import { beforeAll, describe, expect, test, vi } from 'vitest';

const utf8 = (text) => new TextEncoder().encode(text);
const [message, context] = [utf8('message'), utf8('context')];
const refused = (call, code) => expect(call).rejects.toMatchObject({ name: 'QuorateError', code });

let memory;
beforeAll(async () => {
  const instantiate = vi.spyOn(WebAssembly, 'instantiate');
  await falcon.init();
  memory = (await instantiate.mock.results[0].value).exports.memory;
  instantiate.mockRestore();
});

describe.each([
  [512, [1378, 898, 666]],
  [1024, [2402, 1794, 1280]],
])('degree %i', (degree, sizes) => {
  let secretKey, publicKey, signature;
  beforeAll(async () => {
    ({ secretKey, publicKey } = await falcon.generateKeyPair({ degree }));
    signature = await falcon.sign({ secretKey, message, context });
  });
  const verify = (changes) => falcon.verify({ publicKey, message, context, signature, ...changes });

  test('a signature holds for its key, message and context alone', async () => {
    expect([secretKey.length, publicKey.length, signature.length]).toEqual(sizes);
    expect(await verify({})).toBe(true);
    expect(await verify({ message: utf8('massage') })).toBe(false);
    expect(await verify({ context: undefined })).toBe(false);
    expect(await verify({ context: utf8('contextm'), message: utf8('essage') })).toBe(false);
    for (const other of [512, 1024]) {
      const { publicKey } = await falcon.generateKeyPair({ degree: other });
      expect(await verify({ publicKey })).toBe(false);
    }
  });

  test('signing is randomised', async () => {
    expect(await falcon.sign({ secretKey, message, context })).not.toEqual(signature);
  });

  test('malformed signatures are false, and malformed keys are errors', async () => {
    for (const length of [0, 1, 41, signature.length - 1, signature.length + 1, 2 ** 20]) {
      expect(await verify({ signature: Buffer.concat([signature], length) })).toBe(false);
    }
    const flipped = secretKey.map((byte, at) => (at === secretKey.length - 40 ? byte ^ 1 : byte));
    for (const key of [new Uint8Array(), publicKey, flipped, Buffer.concat([secretKey], 2 ** 20)]) {
      await refused(falcon.sign({ secretKey: key, message }), 'invalid-key');
    }
    for (const key of [new Uint8Array(), secretKey, publicKey.slice().fill(255, 2)]) {
      await refused(verify({ publicKey: key }), 'invalid-key');
    }
    await refused(verify({ publicKey: publicKey.with(0, 2) }), 'unsupported-version');
    await refused(falcon.sign({ secretKey: secretKey.with(0, 2), message }), 'unsupported-version');
  });

  test('the caller may wipe its arguments at once', async () => {
    const mine = {
      secretKey: Buffer.from(secretKey),
      message: Buffer.from(message),
      context: Buffer.from(context),
    };
    // Only a call that has to wait for the WebAssembly reads its arguments late.
    vi.resetModules();
    const fresh = await import('@quorate/sdk/falcon');
    expect(fresh.sign).not.toBe(falcon.sign);
    const signing = fresh.sign(mine);
    mine.context.fill(0);
    mine.secretKey.fill(0);
    mine.message.fill(0);
    expect(await verify({ signature: await signing })).toBe(true);
  });

  test('no secret stays in WebAssembly memory', async () => {
    const expectClean = ({ secretKey }) => {
      const all = Buffer.from(memory.buffer);
      // F is stored as it is used, a byte per coefficient.
      for (const part of [secretKey.subarray(2, 34), secretKey.subarray(-128, -96)]) {
        expect(all.includes(part)).toBe(false);
      }
      // The stack is the first MiB, and its top holds the frames of the bindings themselves.
      expect(all.subarray(0, 2 ** 20 - 1024).findIndex((byte) => byte !== 0)).toBe(-1);
    };
    const pair = await falcon.generateKeyPair({ degree });
    expectClean(pair);
    await falcon.sign({ ...pair, message });
    expectClean(pair);
  });

  test('keys of format version 1 still open', async () => {
    const file = new URL('fixtures/falcon-v1.json', import.meta.url);
    const { challenge, response, ...encoded } = JSON.parse(readFileSync(file, 'utf8'))[degree];
    const stored = Object.fromEntries(
      Object.entries(encoded).map(([name, text]) => [name, Buffer.from(text, 'base64')]),
    );
    expect(await verify(stored)).toBe(true);
    const signature = await falcon.sign({ ...stored, message, context });
    expect(await verify({ ...stored, signature })).toBe(true);

    const store = { ...falcon.memoryRequestStore(), remove: () => Promise.resolve(true) };
    const authenticator = new falcon.Authenticator({ origin: 'https://shop.example', store });
    await authenticator.authenticate({ publicKey: stored.publicKey, challenge, response, message });
  });
});

test('arguments are checked', async () => {
  const pair = await falcon.generateKeyPair();
  expect(pair.publicKey).toHaveLength(1794);
  for (const options of [{ degree: 256 }, { degree: '512' }, { degre: 512 }, 512]) {
    await refused(falcon.generateKeyPair(options), 'invalid-argument');
  }
  await refused(falcon.sign({ ...pair, message: 'text' }), 'invalid-argument');
  await refused(falcon.sign({ ...pair, message, contxt: context }), 'invalid-argument');
  const largest = { ...pair, message: new Uint8Array(2 ** 24), context: new Uint8Array(255) };
  const signature = await falcon.sign(largest);
  expect(await falcon.verify({ ...largest, signature })).toBe(true);
  for (const past of [{ message: new Uint8Array(2 ** 24 + 1) }, { context: new Uint8Array(256) }]) {
    await refused(falcon.sign({ ...largest, ...past }), 'limit-exceeded');
    await refused(falcon.verify({ ...largest, ...past, signature }), 'limit-exceeded');
  }
});
