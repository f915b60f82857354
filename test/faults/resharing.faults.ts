import { test } from 'vitest';

import { callAll, generateKeys, startNodes } from './support/cluster.js';
import { crashAtEachPoint } from './support/crashes.js';

test.each([
  ['a dealer that stays', 0],
  ['a dealer that leaves', 2],
  ['a newcomer', 3],
])('a resharing survives kill -9 of %s', async (role, index) => {
  const nodes = await startNodes(4);
  const parent = await generateKeys(nodes.slice(0, 3));
  const members = [nodes[0], nodes[1], nodes[3]];
  await crashAtEachPoint(`resharing, ${role}`, {
    nodes,
    members,
    callers: nodes,
    victim: nodes[index],
    command: 'reshare',
    terms: { parent, dealers: [1, 3], threshold: 2, issuers: await callAll(members, 'card') },
    parent,
  });
});
