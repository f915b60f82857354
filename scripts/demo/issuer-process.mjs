// One issuer of the demonstration. Only public data passes between it and its parent.

import { once } from 'node:events';

import { Issuer } from '@quorate/issuer';

import { main } from '../lib/process.mjs';

// The channel closes however the parent ends, even if it is killed outright.
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();

await main(async () => {
  const node = await Issuer.listen({ rawSigning: true });
  process.send(node.card);
  const [{ threshold, issuers }] = await once(process, 'message');
  process.send(await node.generateKeys({ threshold, issuers }));
});
