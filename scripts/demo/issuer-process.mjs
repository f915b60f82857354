// One issuer of the demonstration. Unlike a real one, it tells its parent what its policy saw.

import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Issuer, oidcPolicy } from '@quorate/issuer';

import { main } from '../lib/process.mjs';

const LINK_POLL_MS = 20;

const [database] = process.argv.slice(2);

// The channel closes however the parent ends, even if it is killed outright.
function leave() {
  rmSync(dirname(database), { recursive: true, force: true, maxRetries: 3 });
  process.exit();
}
process.on('disconnect', leave);
if (!process.connected) leave();

function decide({ issuer, claims, attributes, expires }) {
  process.send({ nonce: claims.nonce, sighting: { issuer, attributes, expires } });
  return true;
}

await main(async () => {
  const [{ secret, port, peers, providers }] = await once(process, 'message');
  const storage = { database, secret };
  const policy = oidcPolicy({ providers, selfAsserted: ['nickname'], decide });
  const node = await Issuer.listen({ port, storage, policy, threads: 0 });
  const isLinked = (peer) =>
    node.status().links.some(({ issuer, state }) => issuer === peer && state === 'up');
  while (!peers.every(isLinked)) await sleep(LINK_POLL_MS);
  process.on('message', ({ method, args }) =>
    node[method](...args).then(
      (answer) => process.send({ answer }),
      (error) => process.send({ fault: error.message }),
    ),
  );
  process.send({ answer: node.card });
});
