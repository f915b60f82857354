// Table 1 of Laaji and Azizi: their forgeable scheme against Falcon-1024, natively and through the
// public API. Each call takes and gives bytes.

import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';

import { falcon1024padded } from '@noble/post-quantum/falcon.js';
import * as falcon from '@quorate/sdk/falcon';
import { forgeableNtru } from '@quorate/sdk/research/ntru';

import { OURS } from '../support/harness.mjs';

export const packages = ['@noble/post-quantum'];

const FALCON = 'Falcon-1024';
/** The paper's ratios. */
const SPEEDUPS = { keygen: 33, sign: 7.8, verify: 1.6 };
/** Calls per sample. Falcon's key generation is slow enough to time singly. */
const BATCH = { keygen: 1, sign: 8, verify: 32 };

const execute = promisify(execFile);

/** Builds the native benchmark, and resolves to its path. */
async function buildNative() {
  const what = ['--release', '--package', 'quorate-ntru', '--example', 'table1'];
  const cwd = new URL('../..', import.meta.url);
  const { stdout } = await execute('cargo', ['build', ...what, '--message-format=json'], { cwd });
  const messages = stdout.trim().split('\n');
  return messages.map((line) => JSON.parse(line).executable).findLast(Boolean);
}

async function native(operation) {
  const program = await buildNative();
  const contender = (scheme) => {
    let seed = 0;
    return async () =>
      JSON.parse((await execute(program, [scheme, operation, `${seed++}`])).stdout);
  };
  return { [OURS]: contender('ntru'), [FALCON]: contender('falcon') };
}

/** Each scheme behind the same three calls. */
async function schemes() {
  const ntru = forgeableNtru({ iUnderstandThatThisIsForgeable: true });
  const challenge = await ntru.challenge();
  return {
    [OURS]: {
      keygen: () => ntru.generateKeyPair(),
      sign: ({ secretKey, message }) => ntru.sign({ secretKey, message, challenge }),
      verify: ({ publicKey, message, signature }) =>
        ntru.verify({ publicKey, message, challenge, signature }),
    },
    [FALCON]: {
      keygen: () => falcon.generateKeyPair({ degree: 1024 }),
      sign: ({ secretKey, message }) => falcon.sign({ secretKey, message }),
      verify: ({ publicKey, message, signature }) =>
        falcon.verify({ publicKey, message, signature }),
    },
    noble: {
      keygen: () => falcon1024padded.keygen(),
      sign: ({ secretKey, message }) => falcon1024padded.sign(message, secretKey),
      verify: ({ publicKey, message, signature }) =>
        falcon1024padded.verify(signature, message, publicKey),
    },
  };
}

async function contender(scheme, operation) {
  const signed = async (keys) => {
    const all = { ...keys, message: randomBytes(32) };
    return { ...all, signature: await scheme.sign(all) };
  };
  const keys = await scheme.keygen();
  const inputs = await Promise.all(Array.from({ length: BATCH[operation] }, () => signed(keys)));
  if (await scheme.verify({ ...inputs[0], message: randomBytes(32) })) {
    throw new Error('it accepts a wrong message');
  }
  const isRight = {
    keygen: async (pair) => scheme.verify(await signed(pair)),
    sign: (signature, input) => scheme.verify({ ...input, signature }),
    verify: (verdict) => verdict,
  }[operation];
  return async () => {
    const results = [];
    const start = performance.now();
    for (const input of inputs) results.push(await scheme[operation](input));
    const ms = (performance.now() - start) / inputs.length;
    for (const [index, result] of results.entries()) {
      if ((await isRight(result, inputs[index])) !== true) throw new Error('its result is wrong');
    }
    return { ms };
  };
}

async function inNode(operation) {
  const contenders = {};
  for (const [name, scheme] of Object.entries(await schemes())) {
    contenders[name] = await contender(scheme, operation);
  }
  return contenders;
}

export const cases = [
  ...Object.entries(SPEEDUPS).map(([operation, speedup]) => ({
    name: `ntru (forgeable) against falcon, native ${operation}`,
    prepare: () => native(operation),
    targets: [{ against: FALCON, speedup }],
  })),
  ...Object.keys(SPEEDUPS).map((operation) => ({
    name: `ntru (forgeable) against falcon, wasm ${operation}`,
    prepare: () => inNode(operation),
  })),
];
