// The back end for a node of one's own.

import { expectOptions, QuorateError } from '@quorate/sdk/internal';

import type { Tip } from '../chain.js';
import {
  asFailure,
  checkGenesis,
  checkGenuine,
  checkReached,
  failure,
  hashText,
  wholeNumber,
} from './backend.js';
import type { Backend, Client, Expectations, Fees, History, Watched } from './backend.js';
import { Blocks, type Position } from './blocks.js';
import { TARGETS } from './fees.js';
import { endpointOf } from './http.js';
import { Mempool } from './mempool.js';
import { Rpc, type Call, type Credentials } from './rpc.js';

/** Milliseconds after which a search pauses, so that the swap's other chain is served. */
const SEARCH_TIME = 20_000;
const ATTEMPTS = 3;
/** From coins for 1,000 virtual bytes to the smallest unit for one. */
const RATE_UNIT = 1e5;

interface ChainInfo {
  blocks: number;
  headers: number;
  bestblockhash: string;
  initialblockdownload?: boolean;
}

/** Bitcoin Core, Litecoin Core or btcd, over JSON-RPC. The node needs no wallet and no index. */
export function nodeRpc(url: string, credentials?: Credentials): Backend {
  const endpoint = endpointOf(url, credentials === undefined ? undefined : loginOf(credentials));
  return {
    source: { kind: 'node', url: endpoint.url },
    connect: (expected) => new NodeClient(new Rpc(endpoint), expected),
  };
}

function loginOf(credentials: Credentials): string {
  const { user, password } = expectOptions(credentials, 'credentials', ['user', 'password']);
  if (typeof user === 'string' && typeof password === 'string') return `${user}:${password}`;
  throw new QuorateError('invalid-argument', "Give the node's user and password as strings.");
}

class NodeClient implements Client {
  readonly #blocks: Blocks;
  readonly #mempool: Mempool;
  #lastInLine: Promise<unknown> = Promise.resolve();
  #view: { begunAt: number; tip: Promise<Position> } | undefined;
  #lastTip = '';

  constructor(
    private readonly rpc: Rpc,
    private readonly expected: Expectations,
  ) {
    this.#blocks = new Blocks(rpc, expected.leastDeposit);
    this.#mempool = new Mempool(rpc, expected.leastDeposit);
  }

  tip(): Promise<Tip> {
    return this.#guard(async () => {
      const { height, hash, isSyncing } = await this.#position();
      const { time } = await this.rpc.call<{ time: number }>('getblockheader', hash);
      return {
        ticks: height,
        stale: this.expected.isStale(height, wholeNumber(time)) || isSyncing,
      };
    });
  }

  history(watched: Watched): Promise<History> {
    const askedAt = performance.now();
    const history = this.#lastInLine.then(() => this.#guard(() => this.#search(watched, askedAt)));
    this.#lastInLine = history.catch(() => undefined);
    return history;
  }

  fees(): Promise<Fees> {
    return this.#guard(async () => {
      type Result = { feerate?: number; mempoolminfee?: number } | number | null;
      // btcd has only `estimatefee`, which the others have dropped.
      const calls = ['estimatesmartfee', 'estimatefee'].flatMap((method) =>
        TARGETS.map((target): Call => [method, target]),
      );
      const answers = await this.rpc.batch<Result>([...calls, ['getmempoolinfo']]);
      const rates = answers.map(({ result }) =>
        typeof result === 'number' ? result : (result?.feerate ?? result?.mempoolminfee ?? 0),
      );
      const rateAt = (k: number): number => Math.max(0, (rates.at(k) ?? 0) * RATE_UNIT);
      return {
        estimates: TARGETS.map((target, k) => [target, rateAt(k) || rateAt(TARGETS.length + k)]),
        minimum: rateAt(-1),
      };
    });
  }

  broadcast(raw: string): Promise<void> {
    return this.#guard(async () => {
      await this.rpc.call('sendrawtransaction', raw);
      this.#mempool.expire();
    });
  }

  async #search(watched: Watched, askedAt: number): Promise<History> {
    const deadline = askedAt + SEARCH_TIME;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      // All who were waiting when a look at the node began can share it.
      if (!this.#view || this.#view.begunAt <= askedAt)
        this.#view = { begunAt: performance.now(), tip: this.#look(deadline) };
      const tip = await this.#view.tip;
      checkReached(tip.height, watched, this.rpc.name);
      const mined = await this.#blocks.sightings(watched, tip, deadline);
      const pending = this.#mempool
        .movementsOf(watched.script)
        .map((movement) => ({ movement, height: undefined }));
      if (mined) {
        const sightings = [...mined, ...pending];
        checkGenuine(
          sightings.map(({ movement }) => movement),
          this.rpc.name,
        );
        return { height: tip.height, sightings };
      }
      this.#view = undefined;
    }
    throw failure(`${this.rpc.name} keeps changing its branch. Wait for it to settle.`);
  }

  /** The mempool comes first, so that what is mined meanwhile is seen twice and not missed. */
  async #look(deadline: number): Promise<Position> {
    await this.#mempool.update(deadline);
    const tip = await this.#position();
    if (tip.isSyncing) throw failure(`${this.rpc.name} is still fetching blocks. Let it catch up.`);
    return tip;
  }

  async #position(): Promise<Position & { isSyncing: boolean }> {
    const [genesis, info] = await this.rpc.all<[string, ChainInfo]>([
      ['getblockhash', 0],
      ['getblockchaininfo'],
    ]);
    checkGenesis(genesis, this.expected, this.rpc.name);
    const [height, hash] = [wholeNumber(info.blocks), hashText(info.bestblockhash)];
    if (hash !== this.#lastTip) this.#mempool.expire();
    this.#lastTip = hash;
    // A header comes a moment before its block.
    return {
      height,
      hash,
      isSyncing: info.initialblockdownload === true || info.headers > height + 1,
    };
  }

  async #guard<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw asFailure(error, this.rpc.name);
    }
  }
}
