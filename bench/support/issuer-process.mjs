// One issuer, for processes.mjs. It answers its options with its card, and the committee's terms
// with the committee file. Further messages refresh the shares, until one slows it down.

import { once } from 'node:events';

import { Issuer } from '@quorate/issuer';

import { cpuTime } from './harness.mjs';

process.on('disconnect', () => process.exit());

const [options] = await once(process, 'message');
const issuer = await Issuer.listen(options);
process.send(issuer.card);
const [terms] = await once(process, 'message');
process.send(await issuer.generateKeys(terms));

let [order] = await once(process, 'message');
for (; order.refresh; [order] = await once(process, 'message'))
  process.send(await issuer.refresh());

// Blocks for a multiple of the processor time that it has used, so all work takes that much longer.
const { slowdown } = order;
const never = new Int32Array(new SharedArrayBuffer(4));
let used = cpuTime();
setInterval(() => {
  Atomics.wait(never, 0, 0, (cpuTime() - used) * (slowdown - 1));
  used = cpuTime();
}, 4);
process.send({});
