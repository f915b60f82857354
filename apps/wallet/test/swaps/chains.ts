// Reads the demo's chains directly, to hold the screen's figures against them.

import { createPublicClient, http, type Address } from 'viem';

export type Coin = 'RED' | 'BLUE';
export type Chains = Awaited<ReturnType<typeof connectChains>>;

export async function connectChains(demoUrl: string) {
  const { chains } = await (await fetch(new URL('/demo.json', demoUrl))).json();
  const connect = ({ symbol, url }) => [symbol, connectChain(url)];
  return Object.fromEntries(chains.map(connect)) as Record<Coin, ReturnType<typeof connectChain>>;
}

function connectChain(url: string) {
  const client = createPublicClient({ transport: http(url), cacheTime: 0 });
  let transactions: { hash: string; from: string; to: string | null }[] = [];
  let next = 0n;
  let reading = Promise.resolve();
  const catchUp = async () => {
    for (const last = await client.getBlockNumber(); next <= last; next++) {
      const block = await client.getBlock({ blockNumber: next, includeTransactions: true });
      transactions.push(...block.transactions);
    }
  };
  const sum = async (addresses: string[]) => {
    const unique = [...new Set(addresses)] as Address[];
    const balances = await Promise.all(unique.map((address) => client.getBalance({ address })));
    return balances.reduce((a, b) => a + b, 0n);
  };
  const createdBy = async (hash: string): Promise<string[]> => {
    const traces = await client.request({ method: 'trace_transaction', params: [hash] } as never);
    return (traces as { result: { address: string } }[]).map(({ result }) => result.address);
  };
  return {
    forget(owner: string) {
      transactions = transactions.filter(({ from }) => from !== owner.toLowerCase());
    },
    /** What an address holds, the contracts that its payees made, and those payees themselves. */
    async follow(owner: string) {
      await (reading = reading.then(catchUp));
      const payees = transactions
        .filter(({ from }) => from === owner.toLowerCase())
        .map(({ to }) => to as string);
      const creations = transactions.filter(({ from, to }) => !to && payees.includes(from));
      const contracts = await Promise.all(creations.map(({ hash }) => createdBy(hash)));
      return {
        available: await sum([owner]),
        locked: await sum(contracts.flat()),
        passing: await sum(payees),
        payments: payees.length,
      };
    },
  };
}
