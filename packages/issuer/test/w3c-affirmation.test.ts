// What an operator must be able to say before a key of release 0.1.0 gets a W3C type.

import { expect, test } from 'vitest';

import { expectAffirmed } from '../src/ceremony/w3c.js';
import { card } from './support/accounts.js';
import { durableCommittee, signWith } from './support/nodes.js';

test('every operator takes part and affirms, and none whose log shows raw signing', async () => {
  const { nodes, file } = await durableCommittee({ size: 3 });
  const parent = { ...file, reservesW3cHeaders: undefined };
  const proposal = { ...file, parent, dealers: [1, 2], credentials: [{ ...card, w3c: true }] };
  const judge = (node, changes, affirms = true) =>
    node.store((store) =>
      expectAffirmed({ ...proposal, ...changes }, { store, affirms, option: '--yes' }),
    );
  await judge(nodes[0], {});
  await judge(nodes[0], { parent: file }, false);
  await expect(judge(nodes[0], {}, false)).rejects.toThrow('affirm that with --yes');
  await expect(
    judge(nodes[0], { credentials: [], retired: proposal.credentials }, false),
  ).rejects.toThrow('--yes');
  await expect(judge(nodes[0], { issuers: file.issuers.slice(0, 2) })).rejects.toThrow(
    'Issuer 3 takes no part',
  );
  const [signer] = await signWith(file);
  await expect(judge(nodes[signer - 1], {})).rejects.toThrow('has signed raw messages');
});
