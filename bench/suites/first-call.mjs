// The first BBS call of a new process, from before the library is imported until the result. The
// start of Node itself is off the clock.

import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

import * as bbs from '@quorate/sdk/bbs';

import { OURS } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';

const PEER = 'pairing-crypto';
const CHILD = resolve(import.meta.dirname, '../support/first-call.mjs');

export const packages = ['@mattrglobal/pairing-crypto'];

const hex = (bytes) => Buffer.from(bytes).toString('hex');

export const cases = ['sign', 'verify'].map((operation) => ({
  name: `first call, ${operation}, 10 messages`,
  targets: [{ against: PEER, atMost: 1 }],
  async prepare() {
    const { secretKey, publicKey } = await bbs.generateKeyPair();
    const [header, ...messages] = randomMessages(11);
    const signature = await bbs.sign({ secretKey, publicKey, header, messages });
    const inputs = [secretKey, publicKey, header, signature, ...messages].map(hex);
    // Signing is deterministic, and both libraries follow the same draft.
    const expected = operation === 'sign' ? hex(signature) : true;
    const contender = (library) => async () => {
      const args = [CHILD, library, operation, ...inputs];
      const { stdout } = await promisify(execFile)(process.execPath, args);
      const { result, ...figures } = JSON.parse(stdout);
      if (result !== expected) throw new Error('its result is wrong');
      return figures;
    };
    return { [OURS]: contender(OURS), [PEER]: contender(PEER) };
  },
}));
