/** Amounts are in the smallest unit, and fee rates in that unit for a virtual byte. */
export interface Coin {
  kind: 'bitcoin' | 'litecoin';
  symbol: string;
  blockSeconds: number;
  confirmations: number;
  maxTipAge: number;
  /** The least output that nodes relay, whatever its type. */
  dust: bigint;
  /** Smaller deposits are ignored. It is fixed, so that a fee spike never hides one. */
  leastDeposit: bigint;
  /** No fee rate is lower, and no replacement adds less. */
  leastRate: number;
  /** What estimates are multiplied by. */
  headroom: number;
}

export interface Network {
  genesis: string;
  bech32: string;
  pubKeyHash: number;
  scriptHash: number;
  /** In place of the coin's. */
  confirmations?: number;
}

export const BITCOIN: Coin = {
  kind: 'bitcoin',
  symbol: 'BTC',
  blockSeconds: 600,
  confirmations: 3,
  maxTipAge: 2 * 3600,
  dust: 546n,
  leastDeposit: 1000n,
  leastRate: 2,
  headroom: 1,
};

export const LITECOIN: Coin = {
  kind: 'litecoin',
  symbol: 'LTC',
  blockSeconds: 150,
  confirmations: 12,
  maxTipAge: 3600,
  dust: 5460n,
  leastDeposit: 10_000n,
  leastRate: 10,
  // Litecoin's nodes refuse replacements by default, so the first fee may have to do.
  headroom: 2,
};

const BITCOIN_TEST = { bech32: 'tb', pubKeyHash: 0x6f, scriptHash: 0xc4 };
const LITECOIN_TEST = { bech32: 'tltc', pubKeyHash: 0x6f, scriptHash: 0x3a };

export const BITCOIN_NETWORKS: Record<BitcoinNetwork, Network> = {
  mainnet: {
    genesis: '000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f',
    bech32: 'bc',
    pubKeyHash: 0x00,
    scriptHash: 0x05,
  },
  testnet3: {
    ...BITCOIN_TEST,
    genesis: '000000000933ea01ad0ee984209779baaec3ced90fa3f408719526f8d77f4943',
  },
  testnet4: {
    ...BITCOIN_TEST,
    genesis: '00000000da84f2bafbbc53dee25a72ae507ff4914b867c565be350b0da8bf043',
  },
  signet: {
    ...BITCOIN_TEST,
    genesis: '00000008819873e925422c1ff0f99f7cc9bbb232af63a077a480a3633bee1ef6',
  },
  regtest: {
    ...BITCOIN_TEST,
    genesis: '0f9188f13cb7b2c71f2a335e3a4fc328bf5beb436012afca590b1a11466e2206',
    bech32: 'bcrt',
  },
};

export const LITECOIN_NETWORKS: Record<LitecoinNetwork, Network> = {
  mainnet: {
    genesis: '12a765e31ffd4059bada1e25190f6e98c99d9714d334efa41a195a7e7e04bfe2',
    bech32: 'ltc',
    pubKeyHash: 0x30,
    // Litecoin's old addresses that begin with 3 cannot be told from Bitcoin's, and are refused.
    scriptHash: 0x32,
    // 13 blocks were undone in April 2026. Twice this would no longer fit the default deadlines.
    confirmations: 24,
  },
  testnet: {
    ...LITECOIN_TEST,
    genesis: '4966625a4b2851d9fdee139e56211a0d88575f59ed816ff5e6a63deb4e3e29a0',
  },
  regtest: {
    ...LITECOIN_TEST,
    genesis: '530827f38f93b43ed12af0b3ad25a288dc02ed74d6d7857862df51fc56c416f9',
    bech32: 'rltc',
  },
};

/** The networks that `bitcoin` knows. */
export type BitcoinNetwork = 'mainnet' | 'testnet3' | 'testnet4' | 'signet' | 'regtest';
/** The networks that `litecoin` knows. */
export type LitecoinNetwork = 'mainnet' | 'testnet' | 'regtest';
