import { linkSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { allLinked, generateKeys, startNodes } from './support/cluster.js';
import { seeded, times } from './support/form.mjs';
import { connect, outcomeOf, sign, signOnce } from './support/wallets.js';

const MAX_SIGNATURES = 2_000;

/** Signs with 8 wallets until 24 requests have failed, and gives the number that succeeded. */
async function signUntilRefused(file, onSigned = (_count, _began) => undefined) {
  let [signed, failed] = [0, 0];
  await Promise.all(
    times(8, async () => {
      const wallet = await connect(file);
      while (failed < 24) {
        const began = performance.now();
        const outcome = await outcomeOf(sign(wallet, file, { timeout: 3_000 }));
        expect(outcome).toMatch(/^(signed|no-quorum)$/);
        if (outcome === 'signed') onSigned(++signed, began);
        else failed++;
        expect(signed).toBeLessThan(MAX_SIGNATURES);
      }
    }),
  );
  return signed;
}

/** Kills the node, and checks from `folder` that it gave no reply that it had not recorded. */
async function expectAllRecorded(nodes, file, signed, folder) {
  const [victim] = nodes;
  expect(await victim.call('events', 'storage')).toContainEqual({ type: 'storage', ok: false });
  const replies = await victim.call('issued');
  await victim.kill();
  victim.folder = folder;
  await victim.start();
  const { counts, audit } = await victim.call('stored');
  expect(signed).toBeGreaterThan(0);
  expect(signed).toBeLessThanOrEqual(replies);
  expect(replies).toBeLessThanOrEqual(counts.bbs);
  expect(audit.filter(({ event }) => event === 'issued')).toHaveLength(counts.bbs);
  await allLinked(nodes);
  expect(await signOnce(file)).toEqual([1, 2]);
}

test('a node with a full disk refuses, and issues nothing unrecorded', async () => {
  const nodes = await startNodes(2);
  const file = await generateKeys(nodes);
  await nodes[0].stop();
  await nodes[0].kill();
  await nodes[0].start({ fileBlocks: 1_000 + seeded('full disk').below(1_000) });
  await allLinked(nodes);
  await expectAllRecorded(nodes, file, await signUntilRefused(file), nodes[0].folder);
});

test('a node whose database is deleted refuses, and issues nothing unrecorded', async () => {
  const nodes = await startNodes(2);
  const file = await generateKeys(nodes);
  const [{ folder }, kept] = [nodes[0], nodes[0].newFolder()];
  // Second names for the files let the test read afterwards what was recorded.
  for (const name of readdirSync(folder)) linkSync(join(folder, name), join(kept, name));

  const last = 10 + seeded('deleted database').below(30);
  let deletedAt = Infinity;
  const signed = await signUntilRefused(file, (count, began) => {
    expect(began).toBeLessThan(deletedAt);
    if (count !== last) return;
    rmSync(folder, { recursive: true });
    deletedAt = performance.now();
  });
  expect(await nodes[0].call('status')).toMatchObject({ ready: false, storage: 'failing' });
  await expectAllRecorded(nodes, file, signed, kept);
});
