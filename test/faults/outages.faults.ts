import { expect, test } from 'vitest';

import { followerOf } from '../../packages/sdk/src/committee/committee.js';
import { allLinked, generateKeys, startNodes } from './support/cluster.js';
import { isShort, seeded, times } from './support/form.mjs';
import { startProxy } from './support/proxy.js';
import { connect, sign, signOnce } from './support/wallets.js';

const WALLETS = 12;
const REQUESTS = isShort ? 36 : 240;

const OUTAGES = {
  killed: { begin: (node) => node.kill(), end: (node) => node.start() },
  frozen: {
    begin: (node) => node.child.kill('SIGSTOP'),
    end: (node) => node.child.kill('SIGCONT'),
  },
  'cut off': { begin: (_, proxy) => proxy.cut(), end: (_, proxy) => proxy.mend() },
};

test.each(Object.keys(OUTAGES))('every request succeeds while a node is %s', async (name) => {
  // The last issuer dials no peer, so all its links pass through its proxy.
  let proxy;
  const nodes = await startNodes(3, async (index, port) =>
    index === 2 ? { url: (proxy = await startProxy(port)).url } : {},
  );
  const file = await generateKeys(nodes);
  const wallets = await Promise.all(times(WALLETS, () => connect(file)));

  let untilOutage = 5 + seeded(name).below(10);
  let left = REQUESTS;
  await Promise.all(
    wallets.map(async (wallet) => {
      while (left > 0) {
        const isDuring = untilOutage <= 0;
        const signers = await sign(wallet, file);
        if (isDuring) {
          expect(signers).toEqual([1, 2]);
          left--;
        } else if (!signers.includes(3)) {
          // A wallet keeps to signers that have worked, and the outage should meet many.
          wallet.close();
          wallet = await connect(file);
          // Behind its proxy, the last issuer greets last, and would seldom be asked.
          const last = followerOf(wallet).issuers.connections[2];
          await expect.poll(() => last.ready || untilOutage <= 0).toBe(true);
        } else if (--untilOutage === 0) {
          await OUTAGES[name].begin(nodes[2], proxy);
        }
      }
    }),
  );

  await OUTAGES[name].end(nodes[2], proxy);
  await allLinked(nodes);
  for (const node of nodes) expect((await node.call('stored')).bans).toEqual([]);
  await nodes[0].kill();
  expect(await signOnce(file)).toEqual([2, 3]);
});
