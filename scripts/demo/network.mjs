// What swaps need: a relay, two local EVM chains, a token, a faucet for all three coins, and a clock.

import { startRelay } from '@quorate/swap/relay';
import pLimit from 'p-limit';
import { createTestClient, getAddress, http, isAddress, publicActions, walletActions } from 'viem';

import { startAnvil } from '../lib/anvil.mjs';
import { testTokens } from '../lib/test-tokens.mjs';

const CHAINS = [
  { chainId: 31337, symbol: 'RED' },
  { chainId: 1337, symbol: 'BLUE' },
];
const PACE = { blockTime: 1, confirmations: 1 };
/** In seconds. They leave one person time to play both sides, and `skip` saves the wait for a refund. */
const TIMING = { lock: 3600, gap: 1800, margin: 600 };
const RECEIPT_POLL_MS = 200;
const MAX_SKIP = 24 * 3600;
const MAX_GIFT = 100n * 10n ** 18n;

export async function startNetwork() {
  const [{ Dollar }, relay, ...nodes] = await Promise.all([
    testTokens(),
    startRelay(),
    ...CHAINS.map(({ chainId }) => startAnvil({ chainId, blockTime: PACE.blockTime })),
  ]);
  const chains = CHAINS.map((chain, k) => ({ ...chain, url: nodes[k].url, ...PACE }));
  const byId = new Map(
    chains.map(({ chainId, url }) => [`eip155:${chainId}`, nodeAt(url, Dollar)]),
  );
  const tokenChain = [...byId.keys()].at(-1);
  const token = await byId.get(tokenChain).deploy();

  console.log('\nStarted a swap relay, two local chains and a token:');
  console.log(`  relay              ${relay.url}`);
  for (const { chainId, symbol, url } of chains) {
    console.log(`  eip155:${chainId} ${symbol.padEnd(4)}  ${url}`);
  }
  console.log(`  DOLLAR on ${CHAINS.at(-1).symbol}     ${token}`);
  return {
    /** Each of `chains` is the argument of `evm()`. */
    settings: { relay: relay.url, chains, tokens: [{ chain: tokenChain, token }], timing: TIMING },
    /** Pays from the faucet. It throws a RangeError for a request at fault. */
    pay({ chain, token: named, address, amount }) {
      if (!byId.has(chain)) {
        throw new RangeError(`chain must be ${[...byId.keys()].join(' or ')}.`);
      }
      if (named !== undefined && (named !== token || chain !== tokenChain)) {
        throw new RangeError(`token must be ${token}, on ${tokenChain}.`);
      }
      if (typeof address !== 'string' || !isAddress(address)) {
        throw new RangeError('address must be an EVM address.');
      }
      if (!/^[1-9]\d{0,20}$/.test(amount) || BigInt(amount) > MAX_GIFT) {
        throw new RangeError(
          `amount must be from 1 to ${MAX_GIFT} of the smallest unit, in decimal digits.`,
        );
      }
      return byId.get(chain).pay(address, BigInt(amount), named);
    },
    /** Moves the clocks of both chains on. It throws a RangeError for a request at fault. */
    async skip({ seconds }) {
      if (!Number.isInteger(seconds) || seconds < 1 || seconds > MAX_SKIP) {
        throw new RangeError(`seconds must be a whole number from 1 to ${MAX_SKIP}.`);
      }
      await Promise.all([...byId.values()].map((node) => node.skip(seconds)));
    },
    balance: ({ chain, token: named }, address) => byId.get(chain).balance(address, named),
    stop: () => Promise.all([relay, ...nodes].map((part) => part.close())),
  };
}

/** Pays from the first of anvil's own accounts, one at a time, so that each gets its own nonce. */
function nodeAt(url, { abi, bytecode }) {
  const client = createTestClient({
    mode: 'anvil',
    transport: http(url),
    pollingInterval: RECEIPT_POLL_MS,
  })
    .extend(publicActions)
    .extend(walletActions);
  const payments = pLimit(1);
  const send = async (to, value, token) => {
    const [account] = await client.getAddresses();
    await client.setBalance({ address: account, value: 100n * MAX_GIFT });
    const sender = { account, chain: null };
    if (!token) return client.sendTransaction({ ...sender, to, value });
    return client.writeContract({
      ...sender,
      address: token,
      abi,
      functionName: 'mint',
      args: [to, value],
    });
  };
  return {
    async deploy() {
      const [account] = await client.getAddresses();
      const hash = await client.deployContract({ account, chain: null, abi, bytecode });
      return getAddress((await client.waitForTransactionReceipt({ hash })).contractAddress);
    },
    pay: (...gift) => payments(send, ...gift),
    async skip(seconds) {
      await client.increaseTime({ seconds });
      await client.mine({ blocks: 1 });
    },
    balance: (address, token) =>
      token
        ? client.readContract({ address: token, abi, functionName: 'balanceOf', args: [address] })
        : client.getBalance({ address }),
  };
}
