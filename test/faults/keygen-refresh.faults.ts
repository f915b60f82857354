import { test } from 'vitest';

import { callAll, generateKeys, startNodes } from './support/cluster.js';
import { crashAtEachPoint } from './support/crashes.js';

test('key generation survives kill -9 of a member', async () => {
  const nodes = await startNodes(3);
  await crashAtEachPoint('key generation', {
    nodes,
    members: nodes,
    callers: nodes,
    // It dials one peer, and the other dials it.
    victim: nodes[1],
    command: 'generateKeys',
    terms: { threshold: 2, issuers: await callAll(nodes, 'card') },
  });
});

test.each([
  ['the member that starts it', 0],
  ['a member that joins', 2],
])('a refresh survives kill -9 of %s', async (role, index) => {
  const nodes = await startNodes(3);
  await crashAtEachPoint(`refresh, ${role}`, {
    nodes,
    members: nodes,
    callers: [nodes[0]],
    victim: nodes[index],
    command: 'refresh',
    parent: await generateKeys(nodes),
  });
});
