import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import * as bbs from '@quorate/sdk/bbs';
import { describe, expect, test } from 'vitest';

import { vectors } from '../../../test/support/vectors.js';
import { pick, SUITES } from './support/shapes.js';

const folder = vectors('bbs-core');
const hex = (digits) => new Uint8Array(Buffer.from(digits, 'hex'));

function cases(suite, kind) {
  const path = join(folder, suite.toLowerCase(), kind);
  return readdirSync(path).map((file) => JSON.parse(readFileSync(join(path, file), 'utf8')));
}

describe.skipIf(!folder).each(SUITES)("the draft's fixtures for %s", (suite) => {
  test('signatures get their verdicts, and valid ones are reproduced', async () => {
    const all = cases(suite, 'signature');
    expect(all).toHaveLength(10);
    for (const { caseName, signerKeyPair: keys, header, messages, signature, result } of all) {
      const publicKey = hex(keys.publicKey);
      const signed = { suite, publicKey, header: hex(header), messages: messages.map(hex) };
      const valid = await bbs.verify({ ...signed, signature: hex(signature) });
      expect(valid, caseName).toBe(result.valid);
      if (!valid) continue;
      const ours = await bbs.sign({ ...signed, secretKey: hex(keys.secretKey) });
      expect(ours, caseName).toEqual(hex(signature));
    }
  });

  test('proofs get their verdicts', async () => {
    const all = cases(suite, 'proof');
    expect(all).toHaveLength(15);
    for (const fixture of all) {
      const valid = await bbs.verifyProof({
        suite,
        publicKey: hex(fixture.signerPublicKey),
        proof: hex(fixture.proof),
        header: hex(fixture.header),
        presentationHeader: hex(fixture.presentationHeader),
        disclosed: pick(fixture.messages.map(hex), fixture.disclosedIndexes),
      });
      expect(valid, fixture.caseName).toBe(fixture.result.valid);
    }
  });
});
