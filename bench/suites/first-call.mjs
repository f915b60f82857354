// The first BBS call of a new process or page, from before the library is imported until the
// result. The start of Node or of the page itself is off the clock.

import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

import * as bbs from '@quorate/sdk/bbs';

import { OURS } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const PEER = 'pairing-crypto';
const CHILD = resolve(import.meta.dirname, '../support/first-call.mjs');

export const packages = ['@mattrglobal/pairing-crypto'];

async function inNode(library, operation, inputs, backend = 'wasm') {
  const hex = inputs.map((bytes) => Buffer.from(bytes).toString('hex'));
  const args = [CHILD, library, operation, ...hex];
  const env = { ...process.env, QUORATE_BACKEND: backend };
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

/** Contenders that make their call by `firstCall`, which resolves to its figures and `result`. */
async function contenders(operation, firstCall, withNative = false) {
  const { secretKey, publicKey } = await bbs.generateKeyPair();
  const [header, ...messages] = randomMessages(11);
  const signature = await bbs.sign({ secretKey, publicKey, header, messages });
  const inputs = [secretKey, publicKey, header, signature, ...messages];
  // The libraries derive e differently, but accept each other's signatures.
  const isRight = (result) =>
    operation === 'sign'
      ? bbs.verify({ publicKey, header, messages, signature: new Uint8Array(result) })
      : result;
  const contender = (library, backend) => async () => {
    const { result, ...figures } = await firstCall(library, operation, inputs, backend);
    if ((await isRight(result)) !== true) throw new Error('its result is wrong');
    return figures;
  };
  const native = withNative && { [`${OURS}, native`]: contender(OURS, 'native') };
  return { [OURS]: contender(OURS), ...native, [PEER]: contender(PEER) };
}

const benchmark = (runtime, operation) => ({
  name: `first call in ${runtime}, ${operation}, 10 messages`,
  targets: [{ against: PEER, atMost: runtime === 'Node' && operation === 'sign' ? 0.8 : 1 }],
  // Most of a run is the start of a process or page, and first calls vary much.
  budgetMs: 5000,
});

const nodeCase = (operation) => ({
  ...benchmark('Node', operation),
  prepare: () => contenders(operation, inNode, true),
});

function chromiumCase(operation) {
  let pages;
  return {
    ...benchmark('Chromium', operation),
    onRequest: true,
    async prepare() {
      pages = await (await import('../chromium/first-call.mjs')).startPages();
      return contenders(operation, pages.firstCall);
    },
    close: () => pages?.close(),
  };
}

export const cases = [nodeCase, chromiumCase].flatMap((make) => ['sign', 'verify'].map(make));
