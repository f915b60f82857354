// Blind issuance from 2 of 3 issuers over loopback, from the call of `committee.sign` until it has
// verified the signature. All wallets share this thread, each with sockets of its own.

import { Committee } from '@quorate/sdk';

import { randomMessages } from '../support/messages.mjs';
import { withCommittee } from '../support/processes.mjs';
import { startProxy } from '../support/proxy.mjs';

const [THRESHOLD, SIZE] = [2, 3];
const MESSAGES = 10;
const WALLETS = [1, 16, 128];
/** One way, on every link. They ascend, so that no message overtakes another. */
const DELAYS_MS = [0, 25, 50, 100];
const [WARM_UP_MS, LOAD_MS, DELAYED_MS] = [2000, 5000, 3000];

export const packages = [];

const times = (length, make) => Array.from({ length }, make);

/** Each wallet asks again as soon as it has a signature, until the time is up. */
async function drive(file, count, duration) {
  const wallets = await Promise.all(times(count, () => Committee.connect(file)));
  const latencies = [];
  const start = performance.now();
  async function keepAsking(wallet) {
    while (performance.now() - start < duration) {
      const messages = randomMessages(MESSAGES);
      const asked = performance.now();
      await wallet.sign({ messages, hidden: [0] });
      latencies.push(performance.now() - asked);
    }
  }
  try {
    await Promise.all(wallets.map(keepAsking));
    const seconds = (performance.now() - start) / 1000;
    latencies.sort((a, b) => a - b);
    const percentile = (share) => latencies[Math.ceil(share * latencies.length) - 1];
    return {
      issuances: latencies.length,
      perSecond: latencies.length / seconds,
      medianMs: percentile(0.5),
      p99Ms: percentile(0.99),
    };
  } finally {
    for (const wallet of wallets) wallet.close();
  }
}

async function underLoad() {
  const rows = [];
  for (const backend of ['wasm', 'native']) {
    const issuers = times(SIZE, () => ({}));
    await withCommittee({ threshold: THRESHOLD, issuers, backend }, async (file) => {
      await drive(file, SIZE, WARM_UP_MS);
      for (const wallets of WALLETS) {
        rows.push({ issuers: backend, wallets, ...(await drive(file, wallets, LOAD_MS)) });
      }
    });
  }
  return rows;
}

async function overDelayedLinks() {
  let delayMs = 0;
  const carry = ({ deliver }) => (delayMs === 0 ? deliver() : setTimeout(deliver, delayMs));
  const proxies = await Promise.all(times(SIZE, () => startProxy(carry)));
  const issuers = proxies.map(({ address }) => address);
  try {
    return await withCommittee({ threshold: THRESHOLD, issuers }, async (file) => {
      await drive(file, SIZE, WARM_UP_MS);
      const rows = [];
      for (delayMs of DELAYS_MS) {
        const { issuances, medianMs } = await drive(file, 1, DELAYED_MS);
        const added = rows[0] && { delaysAdded: (medianMs - rows[0].medianMs) / delayMs };
        rows.push({ delayMs, issuances, medianMs, ...added });
      }
      return rows;
    });
  } finally {
    for (const proxy of proxies) proxy.close();
  }
}

export const cases = [
  { name: 'sockets, under load', onRequest: true, measure: underLoad },
  { name: 'sockets, delayed links', onRequest: true, measure: overDelayedLinks },
];
