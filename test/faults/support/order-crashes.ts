// Gives an order once to learn a victim's points, and then another for each, with a kill -9 there.

import { randomUUID } from 'node:crypto';

import { expect } from 'vitest';

import { allLinked, callAll } from './cluster.js';
import { isShort, seeded } from './form.mjs';
import { allDone, expectInForce, inspectRemains, prepareOrder, watching } from './orders.js';

/** Who asks and who signs depends on timing and chance, so a run may miss its point. */
const MAX_RUNS = 6;

/**
 * Of three nodes, the first asks, and the victim has the `role`. Its trace must hold the `expected`
 * points, and each of those must be reached. Others may be missed. A short run takes one of those.
 */
export async function crashOrderAtEachPoint(cluster, kind, role) {
  const name = `${kind}, ${role.name}`;
  const runUntil = async (point, isReached) => {
    for (let runs = 1; ; runs++) {
      const result = await carryOut(cluster, kind, role, point).catch(async (cause) => {
        const events = await callAll(cluster.nodes, 'events').catch(() => []);
        const told = events.map((list) => JSON.stringify(list.slice(-10)));
        throw new Error(`${name}, after "${point}": ${cause.message}\n${told.join('\n')}`, {
          cause,
        });
      });
      if (isReached(result) || runs === MAX_RUNS) return result;
    }
  };

  const isWhole = ({ trace }) => role.expected.every((point) => trace.includes(point));
  const learnPoints = async () => {
    const { trace } = await runUntil(undefined, isWhole);
    expect(trace, name).toEqual(expect.arrayContaining(role.expected));
    return trace;
  };
  const points = isShort ? [seeded(name).pick(role.expected)] : await learnPoints();
  const missed = [];
  for (const point of points)
    if (!(await runUntil(point, ({ isKilled }) => isKilled)).isKilled) missed.push(point);
  console.log(`${name}: ${isShort ? points[0] : `${points.length} points`}`, { missed });
  expect(
    missed.filter((point) => role.expected.includes(point)),
    name,
  ).toEqual([]);
}

async function carryOut(cluster, kind, role, point) {
  const { nodes } = cluster;
  const order = await prepareOrder(cluster, kind, randomUUID());
  const { victim, approvers } = role.cast(await inOrderOfTurn(nodes));
  await victim.call('killAfter', point);

  let [isKilled, isOver] = [false, false];
  const revived = victim.exited.then(async (signal) => {
    if (isOver) return;
    isKilled = true;
    expect(signal).toBe('SIGKILL');
    await inspectRemains(victim, order);
    await victim.start();
  });
  // Awaited below. Until then, its failure must not count as unhandled.
  revived.catch(() => undefined);
  const awaitRevival = (error) => (error.code === 'died' ? revived : Promise.reject(error));

  // Each gives the command once. Only the note of a peer's approval can come before its own is stored.
  const approve = (node) =>
    node.call(kind, order.account).catch(async (error) => {
      await awaitRevival(error);
      if (point?.startsWith('write peers'))
        await node
          .call(kind, order.account)
          .catch(({ message }) => expect(message).toContain('--again'));
    });

  const trace = await watching(nodes, order, async () => {
    for (const node of approvers) await approve(node);
    await allDone(nodes, order);
    const trace = await victim.call('trace').catch(awaitRevival);
    await victim.call('killAfter').catch(awaitRevival);
    isOver = true;
    if (isKilled) await revived;
    await allLinked(nodes);
    await allDone(nodes, order);
    return trace;
  }).catch(async (error) => {
    if (isKilled) await revived;
    throw error;
  });
  await expectInForce(cluster, order);
  return { isKilled, trace };
}

/** The first node, the peer that it asked last and so will ask for the next head, and the third. */
async function inOrderOfTurn([first, second, third]) {
  return (await first.call('lastAsked')) === 3 ? [first, third, second] : [first, second, third];
}
