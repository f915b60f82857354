// Sections 6 and 7 of Doerner, Kondi, Lee, shelat and Tyner, for BBS+ without blinding. Times are
// CPU time, since all signers share one thread here. The figures rewrite their plots in docs/.

import { writeFileSync } from 'node:fs';

import { chainContender, chainOfProducts } from '../support/curve.mjs';
import { cpuTime, runCase, summarise, timed } from '../support/harness.mjs';
import { randomMessages } from '../support/messages.mjs';
import { plot } from '../support/plot.mjs';

/** The paper names no count. It signs in the time of three multiplications, which means one. */
const MESSAGES = 1;
/** Links belong to one committee, so each size needs its own: 496 of them for the last. */
const SIZES = [2, 3, 6, 10, 16, 32];

const PAPER = {
  /** Table 6.2, for BLS12-381. */
  bits: {
    'Setup, to each peer': 132_736,
    'Signing, to each peer': 618_176,
    'Reply to the wallet': 1536 + (MESSAGES + 2) * 384,
  },
  /** Table 7.3. */
  ms: {
    'Key generation': 1.994,
    Sign: 1.185,
    Verify: 5.008,
    'G1 multiplication': 0.391,
    'G2 multiplication': 1.204,
  },
  /** The one point of Figure 7.1 that its text states: a server's time on a LAN. */
  signing: { signers: 6, ms: 5.1 },
};

export const packages = [];

/** What `measure` finds with each back end, as pairs of name and finding. */
async function onEachBackend(measure) {
  const { backends } = await import('../support/backends.mjs');
  const found = [];
  for (const [name, backend] of Object.entries(backends))
    found.push([name, await measure(backend)]);
  return found;
}

/** A row for each of the paper's, with a column for each back end. */
async function beside(paper, measure) {
  const found = await onEachBackend(measure);
  return Object.entries(paper).map(([item, value]) => ({
    item,
    ...Object.fromEntries(found.map(([name, ours]) => [name, ours[item]])),
    paper: value,
  }));
}

async function committeeOf(size, backend) {
  const { prepareCommittee } = await import('../support/threshold.mjs');
  const { setup, sign } = await prepareCommittee({
    threshold: size,
    size,
    backend,
    clock: cpuTime,
  });
  return { setup, sign: () => sign({ scheme: 'bbs-plus', messages: randomMessages(MESSAGES) }) };
}

async function bytesSent(backend) {
  const { setup, sign } = await committeeOf(3, backend);
  const { payloadPerPeer, bytesFromSigner } = await sign();
  return {
    'Setup, to each peer': setup.keyBytes + setup.linkBytes,
    'Signing, to each peer': payloadPerPeer,
    'Reply to the wallet': bytesFromSigner,
  };
}

async function singleSigner({ bbsPlus, issuer }) {
  const instance = await issuer();
  const messages = randomMessages(MESSAGES);
  const keys = await bbsPlus.generateKeyPair();
  const sign = (pair) => bbsPlus.sign({ ...pair, messages });
  const verify = (signature, { publicKey } = keys) =>
    bbsPlus.verify({ publicKey, signature, messages });
  const signature = await sign(keys);
  const contender = (run, isRight) => timed(run, isRight, { clock: cpuTime });
  const chain = (group, multiply) => chainContender(chainOfProducts(group), multiply, cpuTime);
  const prepare = () => ({
    'Key generation': contender(
      () => bbsPlus.generateKeyPair(),
      async (pair) => verify(await sign(pair), pair),
    ),
    Sign: contender(() => sign(keys), verify),
    Verify: contender(
      () => verify(signature),
      (verdict) => verdict,
    ),
    'G1 multiplication': chain('G1', (...chain) => instance.call('probeG1', ...chain, false)),
    'G2 multiplication': chain('G2', (...chain) => instance.call('probeG2', ...chain)),
  });
  const { contenders } = await runCase({ name: 'table 7.3', prepare });
  return Object.fromEntries(Object.entries(contenders).map(([item, { ms }]) => [item, ms]));
}

/** Medians for n of n. Small committees are cheap enough to set up several times. */
async function costsAt(size, backend) {
  const committees = [];
  while (committees.length < (size <= 6 ? 3 : 1)) committees.push(await committeeOf(size, backend));
  const { sign } = committees.at(-1);
  const signatures = [];
  // The first three derive the generators and their tables.
  while (signatures.length < 3 + (size <= 6 ? 31 : 5)) signatures.push(await sign());
  const { signerMs, walletMs } = summarise(signatures.slice(3));
  return { signerMs, walletMs, ...summarise(committees.map(({ setup }) => setup)) };
}

let sweep;

async function costsBySize(backend) {
  // Lets the engine finish optimising, which would count as CPU time.
  await costsAt(2, backend);
  const costs = [];
  for (const size of SIZES) costs.push(await costsAt(size, backend));
  return costs;
}

/** Tabulates `columns`, and plots the first of them. */
async function figure({ file, title, columns, paper }) {
  const found = await (sweep ??= onEachBackend(costsBySize));
  const [plotted] = Object.values(columns);
  const line = (costs) => SIZES.map((size, k) => [size, costs[k][plotted]]);
  const lines = Object.fromEntries(found.map(([name, costs]) => [name, line(costs)]));
  if (paper) lines['The paper: wall time on its own servers'] = [[paper.signers, paper.ms]];
  const svg = plot({ title, xLabel: 'Signers, n of n', yLabel: 'CPU time per signer, ms', lines });
  writeFileSync(new URL(`../../docs/${file}`, import.meta.url), svg);

  const cells = (k) =>
    found.flatMap(([name, costs]) =>
      Object.entries(columns).map(([heading, cost]) => [`${name} ${heading}`, costs[k][cost]]),
    );
  return SIZES.map((signers, k) => ({
    signers,
    ...Object.fromEntries(cells(k)),
    ...(signers === paper?.signers && { paper: paper.ms }),
  }));
}

const inBytes = (bits) =>
  Object.fromEntries(Object.entries(bits).map(([item, count]) => [item, count / 8]));

export const cases = Object.entries({
  'table 6.2, bytes sent': () => beside(inBytes(PAPER.bits), bytesSent),
  'table 7.3, CPU ms': () => beside(PAPER.ms, singleSigner),
  'figure 7.1, CPU ms': () =>
    figure({
      file: 'signing-time.svg',
      title: 'One BBS+ signature',
      columns: { signer: 'signerMs', wallet: 'walletMs' },
      paper: PAPER.signing,
    }),
  'figure 7.2, CPU ms': () =>
    figure({
      file: 'setup-time.svg',
      title: 'Generating three keys and setting up oblivious transfer',
      columns: { setup: 'ms', keys: 'keysMs', OT: 'otMs' },
    }),
}).map(([name, measure]) => ({ name: `evaluation, ${name}`, onRequest: true, measure }));
