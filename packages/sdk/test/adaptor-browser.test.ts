import { p256 } from '@noble/curves/nist.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { findChromium, startBrowser } from '../../../test/support/index.js';

const chromium = findChromium();
const digest = new Uint8Array(32).fill(7);

describe.skipIf(!chromium)('adaptor signatures in Chromium', () => {
  let browser, page;
  beforeAll(async () => {
    browser = await startBrowser(chromium);
    page = await browser.newPage();
  });
  afterAll(() => browser?.close());

  test.each([
    ['secp256k1', secp256k1],
    ['P-256', p256],
  ])('a round trip on %s ends in a plain ECDSA signature', async (curve, noble) => {
    const { secretKey, publicKey } = noble.keygen();
    const result = await page.evaluate(
      async ({ curve, secretKey, publicKey, digest }) => {
        const { adaptor } = globalThis.quorate;
        const context = new TextEncoder().encode('browser');
        const { witness, statement } = await adaptor.createStatement({ context, curve });
        const binding = await adaptor.bind({ statement, witness, publicKey, context, curve });
        const lock = await adaptor.check({ statement, binding, publicKey, context, curve });
        const preSignature = await adaptor.preSign({ lock, secretKey, digest });
        const valid = await adaptor.preVerify({ lock, digest, preSignature });
        const signature = await adaptor.adapt({ preSignature, witness, curve });
        const extracted = await adaptor.extract({ lock, preSignature, signature });
        return { valid, signature, witness, extracted };
      },
      { curve, secretKey, publicKey, digest },
    );
    expect(result.valid).toBe(true);
    expect(noble.verify(result.signature, digest, publicKey, { prehash: false })).toBe(true);
    expect(result.extracted).toEqual(result.witness);
  });

  test('so does a DLC round trip', async () => {
    const { secretKey, publicKey } = secp256k1.keygen();
    const { secretKey: witness, publicKey: point } = secp256k1.keygen();
    const result = await page.evaluate(
      async ({ secretKey, publicKey, witness, point, digest }) => {
        const { dlc } = globalThis.quorate;
        const preSignature = await dlc.preSign({ secretKey, digest, point });
        const valid = await dlc.preVerify({ publicKey, digest, point, preSignature });
        const signature = await dlc.adapt({ preSignature, witness });
        const extracted = await dlc.extract({ preSignature, signature, point });
        return { valid, signature, extracted };
      },
      { secretKey, publicKey, witness, point, digest },
    );
    expect(result.valid).toBe(true);
    expect(secp256k1.verify(result.signature, digest, publicKey, { prehash: false })).toBe(true);
    expect(result.extracted).toEqual(witness);
  });
});
