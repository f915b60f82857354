// Proxies on every link hold all messages back, and let them go one flight at a time. Nothing sent
// in a flight can depend on anything else in it, so the flights count the hops that a wallet waits.

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { expect, onTestFinished, test } from 'vitest';

import { startProxy } from '../../../bench/support/proxy.mjs';
import { Issuer } from '../src/index.js';
import { allLinked, until } from './support/nodes.js';

const SIZE = 3;
const messages = [new Uint8Array([1]), new Uint8Array([2])];

/** Every signing message is longer: it has a digest of 32 bytes and a tag of 16. */
const isHeartbeat = ({ way, bytes }) => way === 'betweenIssuers' && bytes < 48;

function countByWay(carried) {
  const counts = {};
  for (const { way } of carried.filter((message) => !isHeartbeat(message)))
    counts[way] = (counts[way] ?? 0) + 1;
  return counts;
}

async function connectThroughProxies(threshold) {
  const network = { carried: [], holding: false };
  const nodes = [];
  while (nodes.length < SIZE) {
    const proxy = await startProxy((message) => {
      if (message.way === 'catchUp') return message.deliver();
      network.carried.push(message);
      if (!network.holding) message.deliver();
    });
    const node = await Issuer.listen({
      policy: 'open',
      storage: 'memory',
      rawSigning: true,
      threads: 0,
      ...proxy.address,
    });
    onTestFinished(() => node.close().finally(proxy.close));
    nodes.push(node);
  }
  const terms = { threshold, issuers: nodes.map(({ card }) => card) };
  const [file] = await Promise.all(nodes.map((node) => node.generateKeys(terms)));
  // Or the last messages of their setup would be counted.
  await allLinked(
    nodes.map((issuer) => ({ issuer })),
    file.epoch,
  );
  const committee = await Committee.connect(file);
  onTestFinished(() => committee.close());
  // Connecting does not wait for the last issuer's greeting.
  await until(() => countByWay(network.carried).toWallet >= SIZE);
  return { committee, network };
}

/** Gets a valid signature, and gives the messages of each flight that it took. */
async function flightsOfSigning(threshold, options) {
  const { committee, network } = await connectThroughProxies(threshold);
  Object.assign(network, { carried: [], holding: true });
  const whole = {
    fromWallet: threshold,
    betweenIssuers: threshold * (threshold - 1),
    toWallet: threshold,
  };
  const isWhole = () =>
    Object.entries(countByWay(network.carried)).some(([way, count]) => count >= whole[way]);

  let settled = false;
  const signing = committee.sign({ messages, hidden: [0], timeout: 100_000, ...options });
  const settle = () => (settled = true);
  signing.then(settle, settle);
  const flights = [];
  for (;;) {
    await until(() => settled || isWhole());
    if (settled) break;
    const flight = network.carried.splice(0);
    flights.push(countByWay(flight));
    for (const { deliver } of flight) deliver();
  }
  const { signature, publicKey } = await signing;
  expect(await bbs.verify({ publicKey, signature, messages })).toBe(true);
  return flights;
}

test.each([
  { threshold: 2, exchanged: 2 },
  { threshold: 3, exchanged: 6 },
])('$threshold signers take four flights: two round trips', async ({ threshold, exchanged }) => {
  expect(await flightsOfSigning(threshold, {})).toEqual([
    { fromWallet: threshold },
    { betweenIssuers: exchanged },
    { betweenIssuers: exchanged },
    { toWallet: threshold },
  ]);
});

test('strong blindness takes one round trip more', async () => {
  expect(await flightsOfSigning(2, { hideSignature: true })).toEqual([
    { fromWallet: 2 },
    { toWallet: 2 },
    { fromWallet: 2 },
    { betweenIssuers: 2 },
    { betweenIssuers: 2 },
    { toWallet: 2 },
  ]);
});
