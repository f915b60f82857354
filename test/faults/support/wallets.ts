import { randomBytes } from 'node:crypto';

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { expect, onTestFinished } from 'vitest';

export async function connect(file, options = {}) {
  const committee = await Committee.connect(file, options);
  onTestFinished(() => committee.close());
  return committee;
}

/** Has new messages signed, checks the signature under the key of `file`, and gives the signers. */
export async function sign(committee, file, options = {}) {
  const messages = [randomBytes(16), randomBytes(16)];
  const { signature, signers } = await committee.sign({ messages, hidden: [0], ...options });
  const publicKey = Buffer.from(file.keys.bbs.publicKey, 'hex');
  expect(await bbs.verify({ publicKey, signature, messages })).toBe(true);
  return signers;
}

export async function signOnce(file, options = {}) {
  const committee = await Committee.connect(file);
  return sign(committee, file, options).finally(() => committee.close());
}

/** `signed`, or the code of the failure, with the message if it is unexpected. A signature that is wrong still throws. */
export const outcomeOf = (signing, { explain = false } = {}) =>
  signing.then(
    () => 'signed',
    (error) => {
      if (error.name !== 'QuorateError') throw error;
      if (error.code === 'no-quorum' && explain) return error.message;
      return error.code;
    },
  );
