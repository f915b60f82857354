import { MessageChannel } from 'node:worker_threads';

import { useWorker } from '@quorate/sdk/worker';
import { expect, onTestFinished, test } from 'vitest';

import { Issuer, startLocalCommittee } from '../src/index.js';

test("a local committee leaves the SDK's own WebAssembly unloaded, for a worker to take", async () => {
  const credentials = [{ type: 'member', attributes: { name: 'string' } }];
  const local = await startLocalCommittee({ threshold: 2, size: 2, credentials });
  onTestFinished(local.close);
  const { port1 } = new MessageChannel();
  onTestFinished(() => port1.close());
  expect(() => useWorker(port1)).not.toThrow();
});

test('a threshold that was not awaited is an invalid argument', async () => {
  const [threshold, refusal] = [Promise.resolve(2), { code: 'invalid-argument' }];
  await expect(startLocalCommittee({ threshold, size: 2 })).rejects.toMatchObject(refusal);
  const issuer = await Issuer.listen({ storage: 'memory', policy: 'open', threads: 0 });
  onTestFinished(() => issuer.close());
  const issuers = [issuer.card, issuer.card];
  await expect(issuer.generateKeys({ threshold, issuers })).rejects.toMatchObject(refusal);
});
