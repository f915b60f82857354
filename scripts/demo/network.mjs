// What swaps need: a relay, two local EVM chains, and a faucet for their worthless coins.

import { startRelay } from '@quorate/swap/relay';
import { createTestClient, http, isAddress, publicActions, walletActions } from 'viem';

import { startAnvil } from '../lib/anvil.mjs';

const CHAINS = [
  { chainId: 31337, symbol: 'RED' },
  { chainId: 1337, symbol: 'BLUE' },
];
const PACE = { blockTime: 1, confirmations: 1 };
/** In seconds, and short enough to wait for a refund. */
const TIMING = { lock: 600, gap: 300, margin: 60 };
const MAX_GIFT = 100n * 10n ** 18n;

export async function startNetwork() {
  const [relay, ...nodes] = await Promise.all([
    startRelay(),
    ...CHAINS.map(({ chainId }) => startAnvil({ chainId, blockTime: PACE.blockTime })),
  ]);
  const chains = CHAINS.map((chain, k) => ({ ...chain, url: nodes[k].url, ...PACE }));
  const accounts = new Map(chains.map(({ chainId, url }) => [`eip155:${chainId}`, accountAt(url)]));

  console.log('\nStarted a swap relay and two local chains:');
  console.log(`  relay              ${relay.url}`);
  for (const { chainId, symbol, url } of chains) {
    console.log(`  eip155:${chainId} ${symbol.padEnd(4)}  ${url}`);
  }
  return {
    /** Each of `chains` is the argument of `evm()`. */
    settings: { relay: relay.url, chains, timing: TIMING },
    /** Pays from the faucet. It throws a RangeError for a request at fault. */
    pay({ chain, address, amount }) {
      if (!accounts.has(chain)) {
        throw new RangeError(`chain must be ${[...accounts.keys()].join(' or ')}.`);
      }
      if (typeof address !== 'string' || !isAddress(address)) {
        throw new RangeError('address must be an EVM address.');
      }
      if (!/^[1-9]\d{0,20}$/.test(amount) || BigInt(amount) > MAX_GIFT) {
        throw new RangeError(`amount must be from 1 to ${MAX_GIFT} wei, in decimal digits.`);
      }
      return accounts.get(chain).pay(address, BigInt(amount));
    },
    balance: (chain, address) => accounts.get(chain).balance(address),
    stop: () => Promise.all([relay, ...nodes].map((part) => part.close())),
  };
}

/** The first of anvil's own accounts. Payments go one at a time, so that each gets its own nonce. */
function accountAt(url) {
  const client = createTestClient({ mode: 'anvil', transport: http(url) })
    .extend(publicActions)
    .extend(walletActions);
  let lastInLine = Promise.resolve();
  const send = async (to, value) => {
    const [account] = await client.getAddresses();
    await client.setBalance({ address: account, value: 100n * MAX_GIFT });
    return client.sendTransaction({ account, chain: null, to, value });
  };
  return {
    pay(to, value) {
      const sent = lastInLine.then(() => send(to, value));
      lastInLine = sent.catch(() => undefined);
      return sent;
    },
    balance: (address) => client.getBalance({ address }),
  };
}
