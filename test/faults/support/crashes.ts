// Runs a ceremony once to learn a victim's points, and then again for each, with a kill -9 there.

import { setTimeout as sleep } from 'node:timers/promises';

import { expect } from 'vitest';

import { allLinked, callAll, snapshot } from './cluster.js';
import { isShort, seeded } from './form.mjs';
import { signOnce } from './wallets.js';

/** How often an operator gives the command. One may meet a peer that is still giving up. */
const MAX_RUNS = 4;
const TIMEOUT = 30_000;

/** How many of these a run has depends on its timing. Every other point must be reached. */
const mayBeMissed = (point) =>
  /^write (progress|reports)|^(send call .*|send handover .*|write revocations) #(?!1$)/.test(
    point,
  );
const keysOf = ({ keys }) => Object.values(keys).map(({ publicKey }) => publicKey);

/** One of those around the acknowledgement, which is the last round, and one of the others. */
function sample(name, points) {
  const { pick } = seeded(name);
  const sends = points.filter((point) => point.startsWith('send round'));
  const lastRound = sends.at(-1).split('#')[1];
  const around = [
    ...points.filter((point) => /^write (shares|backup|certificates) #1$/.test(point)),
    pick(sends.filter((point) => point.endsWith(`#${lastRound}`))),
  ];
  return [pick(around), pick(points.filter((point) => !around.includes(point)))];
}

/**
 * Of `nodes`, the `callers` run `command` with `terms`, and the `members` hold shares afterwards.
 * `parent` is the committee's file beforehand, if it has one. `choose` may take the points from the
 * trace, and `check` may test the outcome, each in place of what is usual.
 */
export async function crashAtEachPoint(name, ceremony) {
  const { nodes, victim, parent, choose } = ceremony;
  const restore = await snapshot(nodes);
  const run = async (point) => {
    await restore();
    if (parent) await allLinked(nodes.slice(0, parent.issuers.length));
    await victim.call('killAfter', point);
    return carryOut(ceremony);
  };

  const { trace } = await run(undefined);
  expect(trace).toContain('write certificates #1');
  const points = choose?.(trace) ?? (isShort ? sample(name, trace) : trace);
  const tally = { finished: 0, rerun: 0, missed: 0 };
  for (const point of points) {
    try {
      const { outcome } = await run(point);
      if (!mayBeMissed(point)) expect(outcome).not.toBe('missed');
      tally[outcome]++;
    } catch (cause) {
      const events = await callAll(nodes, 'events').catch(() => []);
      const told = events.map((list) => JSON.stringify(list.filter(({ progress }) => !progress)));
      throw new Error(`After "${point}": ${cause.message}\n${told.join('\n')}`, { cause });
    }
  }
  console.log(`${name}: ${points.length} of ${trace.length} points`, tally);
}

async function carryOut(ceremony) {
  const {
    nodes,
    members,
    callers,
    victim,
    command,
    terms,
    parent,
    check = expectSigning,
  } = ceremony;
  const isThrough = async (node) => (await node.call('status')).epoch > (parent?.epoch ?? 0);
  const others = nodes.filter((node) => node !== victim);
  let outcome = 'missed';
  let isRerun = false;

  const revived = victim.exited.then(async (signal) => {
    if (outcome !== 'missed') return;
    expect(signal).toBe('SIGKILL');
    outcome = 'killed';
    await victim.start();
    if (parent && nodes.indexOf(victim) < parent.issuers.length && !(await isThrough(victim)))
      expect(await victim.call('status')).toMatchObject({ state: 'serving', epoch: parent.epoch });
  });
  const operate = async (node) => {
    for (let runs = 1; ; runs++) {
      const error = await node.call(command, { ...terms, timeout: TIMEOUT }).then(
        () => undefined,
        (error) => error,
      );
      if (!error) return;
      if (error.code === 'died') await revived;
      else if (error.code !== 'ceremony-failed' || runs === MAX_RUNS) throw error;
      await sleep(100);
      // Once any node has the certificate, the rest must get there with no help.
      if ((await Promise.all(others.map(isThrough))).includes(true)) return;
      isRerun = true;
    }
  };
  const settle = async () => {
    await expect.poll(() => Promise.all(nodes.map(isThrough))).not.toContain(false);
    await allLinked(members);
    await expect.poll(() => unsettled(nodes, members)).toEqual([]);
  };
  // Awaited below. Until then, its failure must not count as unhandled.
  revived.catch(() => undefined);
  await Promise.all(callers.map(operate));
  await settle();
  const trace = await victim.call('trace').catch(() => undefined);
  await victim.call('killAfter').catch(() => undefined);
  if (outcome === 'killed') {
    await revived;
    await settle();
  }
  const result = outcome === 'missed' ? outcome : isRerun ? 'rerun' : 'finished';
  outcome = 'over';

  const files = await callAll(nodes, 'file');
  for (const file of files) expect(keysOf(file)).toEqual(keysOf(parent ?? files[0]));
  await check({ members, victim, file: parent ?? files[0] });
  return { outcome: result, trace };
}

async function expectSigning({ members, victim, file }) {
  await members.findLast((node) => node !== victim).stop();
  const signers = await signOnce(file);
  if (members.includes(victim)) expect(signers).toContain(members.indexOf(victim) + 1);
}

/** The nodes that are in another epoch than the first, hold a wrong share, or have an open order. */
async function unsettled(nodes, members) {
  const stores = await callAll(nodes, 'stored');
  const { digest } = stores[0].head;
  return stores.flatMap(({ head, shares, order }, k) => {
    const held = shares.map((share) => share.digest).join();
    const isSettled =
      head.digest === digest &&
      held === (members.includes(nodes[k]) ? digest : '') &&
      order?.state === 'done';
    return isSettled ? [] : [{ node: k + 1, head, shares, state: order?.state }];
  });
}
