// Runs a committee with each issuer in a process of its own.

import { fork } from 'node:child_process';
import { once } from 'node:events';

import { Stop } from '../lib/process.mjs';

/** Starts the issuers and waits until they have generated their keys together. */
export async function startIssuers({ threshold, size }) {
  const program = new URL('issuer-process.mjs', import.meta.url);
  const children = Array.from({ length: size }, () => fork(program));
  const exits = children.map((child) => once(child, 'exit'));
  const hearFromAll = () =>
    Promise.all(
      children.map(async (child, index) => {
        const heard = once(child, 'message').then(([message]) => message);
        const message = await Promise.race([heard, exits[index].then(() => undefined)]);
        if (message === undefined) throw new Stop(`Issuer ${index + 1} stopped while starting.`);
        return message;
      }),
    );

  const issuers = await hearFromAll();
  console.log(`Started ${size} issuers:`);
  for (const [index, { url }] of issuers.entries()) {
    console.log(`  issuer ${index + 1}  ${url}  process ${children[index].pid}`);
  }

  const began = performance.now();
  for (const child of children) child.send({ threshold, issuers });
  const [file] = await hearFromAll();
  const took = Math.round(performance.now() - began);
  console.log(`They generated a ${threshold}-of-${size} key in ${took} ms. Each holds one share.`);

  async function stop() {
    for (const child of children) child.kill();
    await Promise.all(exits);
  }
  return { file, stop };
}
