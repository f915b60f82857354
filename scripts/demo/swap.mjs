// Swaps one chain's coin for a token on the other, between two wallets.

import { randomBytes } from 'node:crypto';

import { memoryStore, Wallet } from '@quorate/sdk';
import { formatAmount, parseAmount, Swaps } from '@quorate/swap';
import { evm } from '@quorate/swap/evm';

import { Stop } from '../lib/process.mjs';

const PATIENCE_MS = 90_000;

export async function showSwap({ settings: { relay, timing, ...settings }, pay, balance }) {
  const chains = settings.chains.map((options) => evm(options));
  const [red, blue] = chains;
  const dollar = await blue.readToken(settings.tokens[0].token);
  const assets = [
    ...chains.map(({ id, symbol, decimals }) => ({ chain: id, symbol, decimals })),
    dollar,
  ];
  const [alice, bob] = await Promise.all(
    ['Alice', 'Bob'].map(async (name) => {
      const address = `0x${randomBytes(20).toString('hex')}`;
      const wallet = await Wallet.open({ passphrase: 'demonstration', store: memoryStore() });
      const onChange = narrator(name);
      const swaps = await Swaps.open({
        wallet,
        chains,
        timing,
        fund: pay,
        pollInterval: 200,
        onChange,
      });
      return { name, address, swaps, addresses: { [red.id]: address, [blue.id]: address } };
    }),
  );

  console.log(`\nAlice offers 1 ${red.symbol} for 25 ${dollar.symbol}, and Bob accepts:`);
  const began = performance.now();
  const offered = await alice.swaps.offer({
    give: { chain: red.id, amount: parseAmount('1', red) },
    take: { ...dollar, amount: parseAmount('25', dollar) },
    addresses: alice.addresses,
    relay,
    advance: true,
  });
  const accepted = await bob.swaps.accept(offered.offers[0], {
    addresses: bob.addresses,
    tokens: [dollar],
    advance: true,
  });
  await Promise.all([offered, accepted].map(seeThrough));
  await Promise.all([alice.swaps.close(), bob.swaps.close()]);

  const took = ((performance.now() - began) / 1000).toFixed(1);
  console.log(
    `The swap took ${took} s. Their addresses were empty, and now hold, with unused gas:`,
  );
  for (const { name, address } of [alice, bob]) {
    const held = assets.map(async (asset) =>
      formatAmount(await balance(asset, address), { ...asset, token: undefined }),
    );
    console.log(`  ${name.padEnd(5)}  ${(await Promise.all(held)).join(', ')}`);
  }
}

async function seeThrough(swap) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const mustSave = ({ next }) => next.action === 'save-recovery';
    const isDone = ({ legs }) => legs[0].stage === 'swapped';
    while (mustSave(await swap.until((status) => mustSave(status) || isDone(status), { signal }))) {
      // These coins are worth nothing. A wallet would have its user save this text.
      swap.recoveryFile();
      await swap.confirmRecoverySaved();
    }
  } catch (error) {
    if (error.code !== 'closed') throw error;
    const { legs, problems } = swap.status;
    const causes = [legs[0].reason, ...problems.map(({ message }) => message)].filter(Boolean);
    throw new Stop([`The swap stopped at the stage "${legs[0].stage}".`, ...causes].join(' '));
  }
}

function narrator(name) {
  let told;
  return ({ legs: [{ stage }] }) => {
    if (stage !== told) console.log(`  ${name.padEnd(5)}  ${(told = stage)}`);
  };
}
