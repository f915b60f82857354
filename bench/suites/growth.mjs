// Work that must not grow with a committee's age, a burst of visitors or a wallet's past swaps.
// Times are this process's CPU time.

import { randomBytes } from 'node:crypto';

import { Committee, Verifier } from '@quorate/sdk';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { Swaps } from '@quorate/swap';
import { TestNetwork } from '@quorate/swap/testing';

import { cpuTime, summarise } from '../support/harness.mjs';
import { question } from '../support/id-card.mjs';
import { withCommittee } from '../support/processes.mjs';

export const packages = [];

const SAMPLES = 5;
const REFRESHES = [0, 10, 100];

async function cost(work) {
  const start = cpuTime();
  await work();
  return cpuTime() - start;
}

/** The medians of what `sample` gives, after one run that warms up. */
async function medians(sample) {
  const samples = [];
  for (let k = 0; k <= SAMPLES; k++) samples.push(await sample(k));
  return summarise(samples.slice(1));
}

async function connecting(first, processes) {
  const files = [first];
  while (files.length <= Math.max(...REFRESHES) + SAMPLES)
    files.push((await Promise.all(processes.map(({ ask }) => ask({ refresh: true }))))[0]);
  const connect = async (file) => {
    const committee = await Committee.connect(file);
    committee.close();
    if (committee.file.epoch !== files.at(-1).epoch) throw new Error('It stayed behind.');
  };
  const rows = [];
  for (const refreshes of REFRESHES) {
    // A first connection needs a file that this process has not seen, so each is a little older.
    const figures = await medians(async (k) => {
      const file = files.at(-1 - refreshes - (refreshes && k));
      return {
        'first, ms': await cost(() => connect(file)),
        'again, ms': await cost(() => connect(file)),
      };
    });
    rows.push({ refreshes, ...figures });
  }
  return rows;
}

async function firstRequests() {
  const { origin, plainCard } = await import('../support/presentation.mjs');
  const { file } = await plainCard();
  const rows = [];
  for (const length of [1, 20]) {
    const burst = (verifier) =>
      cost(() => Promise.all(Array.from({ length }, () => verifier.createRequest(question))));
    const figures = await medians(async () => {
      const verifier = new Verifier({ origin, trust: [file] });
      return { 'first, ms': await burst(verifier), 'again, ms': await burst(verifier) };
    });
    rows.push({ 'calls at once': length, ...figures });
  }
  return rows;
}

/** Runs one swap, and gives the network and the user who made the offer. */
async function finishSwap() {
  const network = new TestNetwork();
  const [give, take] = ['AAA', 'BBB'].map((symbol) => network.addChain({ symbol }).coin);
  const users = [];
  for (const coin of [give, take])
    users.push(await network.addUser({ ...coin, amount: 10n ** 8n }));
  const onChange = (status, swap) => {
    if (status.next.action !== 'save-recovery') return;
    swap.recoveryFile();
    void swap.confirmRecoverySaved();
  };
  const open = ({ wallet, fund }) => Swaps.open({ wallet, fund, chains: network.chains, onChange });
  const [maker, taker] = await Promise.all(users.map(open));
  const swap = await maker.offer({
    give: { ...give, amount: 500_000n },
    take: { ...take, amount: 500_000n },
    addresses: users[0].addresses,
    relay: network.relay,
  });
  await taker.accept(swap.offers[0], { addresses: users[1].addresses });
  await network.advance(7 * 86_400);
  if (swap.status.legs[0].stage !== 'swapped') throw new Error('The swap did not finish.');
  await Promise.all([maker.close(), taker.close()]);
  return { network, wallet: users[0].wallet };
}

/** The wallet holds copies of one finished swap, each with an id and a seed of its own. */
async function openingSwaps() {
  const { network, wallet } = await finishSwap();
  const store = swapRecordsOf(wallet);
  const [state] = Object.values((await store.read()).records);
  const random = (like) => randomBytes(like.length / 2).toString('hex');
  const rows = [];
  for (const length of [1, 100, 400]) {
    const copies = Array.from({ length }, () => ({
      ...state,
      id: random(state.id),
      seed: random(state.seed),
    }));
    const records = Object.fromEntries(copies.map((copy) => [copy.id, copy]));
    await store.update(() => ({ records }));
    const figures = await medians(async () => {
      let swaps, statuses;
      const open = await cost(
        async () => (swaps = await Swaps.open({ wallet, chains: network.chains })),
      );
      const list = await cost(() => (statuses = swaps.list().map(({ status }) => status)));
      await swaps.close();
      if (statuses.filter(({ finished }) => finished).length !== length)
        throw new Error('A swap is missing or open.');
      const write = await cost(() => store.update((same) => same));
      return { 'open, ms': open, 'every status, ms': list, 'one write, ms': write };
    });
    rows.push({ 'finished swaps': length, ...figures });
  }
  return rows;
}

const committee = { threshold: 2, issuers: [{}, {}, {}], backend: '' };

export const cases = Object.entries({
  'connecting with an old committee file': () => withCommittee(committee, connecting),
  "a verifier's first requests": firstRequests,
  'opening swaps': openingSwaps,
}).map(([name, measure]) => ({ name: `growth, ${name}`, onRequest: true, measure }));
