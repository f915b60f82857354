// The back end for a node of one's own.

import { expectOptions } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import { failure, invalid } from '../../common/errors.js';
import type { Tip } from '../driver.js';
import {
  asFailure,
  checkGenesis,
  checkGenuine,
  checkReached,
  hashText,
  unspentIn,
  usableEstimates,
  wholeNumber,
  type Backend,
  type BackendDriver,
  type Client,
  type Expectations,
  type Fees,
  type History,
  type HistoryEntry,
  type Output,
  type Watched,
} from './backend.js';
import { TARGETS } from './fees.js';
import { endpointOf } from './http.js';
import { Blocks, BranchChanged } from './node-blocks.js';
import { expectCookieFile } from './node-cookie.js';
import { NodeHistory, type View } from './node-history.js';
import { Mempool } from './node-mempool.js';
import {
  NO_SUCH_METHOD,
  Rpc,
  type RpcCall,
  type CookieFile,
  type Credentials,
} from './node-rpc.js';
import { ScanNeeded, Scanner } from './node-scanner.js';

/** Milliseconds after which a search pauses, so that the swap's other chain is served. */
const SEARCH_TIME = 20_000;
/** What a search gets even so, if a long one was ahead of it in the queue. */
const LEAST_SEARCH_TIME = 1000;
const ATTEMPTS = 5;
const ESCROWS_PER_REQUEST = 1000;
/** From coins for 1,000 virtual bytes to the smallest unit for one. */
const RATE_UNIT = 1e5;

interface ChainInfo {
  blocks: number;
  headers: number;
  bestblockhash: string;
  initialblockdownload?: boolean;
  pruneheight?: number;
}

/** Bitcoin Core, Litecoin Core or btcd, over JSON-RPC. The node needs no wallet and no index. */
export function nodeRpc(url: string, credentials?: Credentials | CookieFile): Backend {
  const { login, cookieFile } = accessOf(credentials);
  const endpoint = endpointOf(url, login);
  return {
    source: { kind: 'node', url: endpoint.url, ...(cookieFile && { cookieFile }) },
    escrowsPerRequest: ESCROWS_PER_REQUEST,
    connect: (expected) => new NodeClient(new Rpc(endpoint, cookieFile), expected),
  } as BackendDriver;
}

function accessOf(given: Partial<Credentials & CookieFile> | undefined): {
  login?: string;
  cookieFile?: string;
} {
  if (given === undefined) return {};
  const names = ['user', 'password', 'cookieFile'];
  const { user, password, cookieFile } = expectOptions(given, 'credentials', names);
  if (cookieFile === undefined && typeof user === 'string' && typeof password === 'string')
    return { login: `${user}:${password}` };
  if (cookieFile !== undefined && user === undefined && password === undefined)
    return { cookieFile: expectCookieFile(cookieFile) };
  throw invalid("Give the node's user and password as strings, or else its cookieFile.");
}

class NodeClient implements Client {
  readonly #scanner: Scanner;
  readonly #history: NodeHistory;
  readonly #mempool: Mempool;
  readonly #queue = pLimit(1);
  #view: { begunAt: number; tip: Promise<View> } | undefined;
  #lastTip = '';
  #newest: { hash: string; time: Promise<number> } | undefined;

  constructor(
    private readonly rpc: Rpc,
    private readonly expected: Expectations,
  ) {
    this.#scanner = new Scanner(rpc, expected.leastDeposit);
    this.#history = new NodeHistory(new Blocks(rpc, expected.leastDeposit), this.#scanner);
    this.#mempool = new Mempool(rpc, expected.leastDeposit);
  }

  tip(): Promise<Tip> {
    return this.#guard(async () => {
      const { height, hash, isSyncing } = await this.#position();
      const time = await this.#timeOf(hash);
      return { ticks: height, stale: this.expected.isStale(height, time) || isSyncing };
    });
  }

  history(watched: Watched): Promise<History> {
    return this.#search(async (tip, deadline) => {
      checkReached(tip.height, watched, this.rpc.name);
      const { entries, prunedTo } = await this.#history.history(watched, tip, deadline);
      const gap =
        prunedTo === undefined
          ? undefined
          : failure(
              `${this.rpc.name} has pruned the blocks up to ${prunedTo}, so it cannot tell whether coins at ${watched.address} were claimed or refunded by then. Use Esplora, or a node that has the blocks.`,
            );
      return { height: tip.height, entries: this.#withPending(watched, entries), gap };
    });
  }

  unspent(all: readonly Watched[]): Promise<Output[][]> {
    return this.#search(async (tip, deadline) => {
      const mined = await this.#history.balances(all, tip, deadline);
      return all.map((watched, k) => unspentIn(this.#withPending(watched, mined[k] ?? [])));
    });
  }

  depthOf(txid: string): Promise<number | undefined> {
    return this.#guard(async () => {
      type Result = { confirmations: number } | null;
      const output = await this.rpc.call<Result>('gettxout', txid, 0, false);
      return output ? wholeNumber(output.confirmations) : undefined;
    });
  }

  fees(): Promise<Fees> {
    return this.#guard(async () => {
      type Result = { feerate?: number; mempoolminfee?: number } | number | null;
      const callsOf = (method: string): RpcCall[] => TARGETS.map((target) => [method, target]);
      const [mempool, ...smart] = await this.rpc.batch<Result>([
        ['getmempoolinfo'],
        ...callsOf('estimatesmartfee'),
      ]);
      // Only btcd needs this method, and a whitelist without it would refuse the whole batch.
      const answers = smart.every(({ error }) => error?.code === NO_SUCH_METHOD)
        ? await this.rpc.batch<Result>(callsOf('estimatefee'))
        : smart;
      const rateOf = (result: Result | undefined): number =>
        RATE_UNIT *
        (typeof result === 'number' ? result : (result?.feerate ?? result?.mempoolminfee ?? 0));
      return {
        estimates: usableEstimates(
          TARGETS.map((target, k) => [target, rateOf(answers[k]?.result)]),
        ),
        minimum: rateOf(mempool?.result),
      };
    });
  }

  broadcast(raw: string): Promise<void> {
    return this.#guard(async () => {
      await this.rpc.call('sendrawtransaction', raw);
      this.#mempool.expire();
    });
  }

  #search<Result>(work: (tip: View, deadline: number) => Promise<Result>): Promise<Result> {
    return this.#guard(async () => {
      const deadline = performance.now() + SEARCH_TIME;
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        try {
          return await this.#enqueue(work, deadline);
        } catch (error) {
          // A scan is waited for outside the queue, so that other escrows are served meanwhile.
          if (error instanceof ScanNeeded) await this.#scanner.scan(error.scripts);
          else if (!(error instanceof BranchChanged)) throw error;
        }
      }
      throw failure(`${this.rpc.name} keeps changing its branch. Wait for it to settle.`);
    });
  }

  #enqueue<Result>(
    work: (tip: View, deadline: number) => Promise<Result>,
    deadline: number,
  ): Promise<Result> {
    const askedAt = performance.now();
    return this.#queue(async () => {
      const end = (): number => Math.max(deadline, performance.now() + LEAST_SEARCH_TIME);
      // All who were waiting when a reading of the node began can share it.
      if (!this.#view || this.#view.begunAt <= askedAt)
        this.#view = { begunAt: performance.now(), tip: this.#readView(end()) };
      return work(await this.#view.tip, end());
    });
  }

  /** A block's time never changes, so each new tip is asked for it once. */
  #timeOf(hash: string): Promise<number> {
    if (this.#newest?.hash !== hash) {
      const header = this.rpc.call<{ time: number }>('getblockheader', hash);
      this.#newest = { hash, time: header.then(({ time }) => wholeNumber(time)) };
      this.#newest.time.catch(() => (this.#newest = undefined));
    }
    return this.#newest.time;
  }

  #withPending({ script }: Watched, mined: readonly HistoryEntry[]): HistoryEntry[] {
    const pending = this.#mempool.movementsOf(script);
    checkGenuine([...mined.map(({ movement }) => movement), ...pending], this.rpc.name);
    return [...mined, ...pending.map((movement) => ({ movement, height: undefined }))];
  }

  /** The mempool comes first, so that what is mined meanwhile is seen twice and not missed. */
  async #readView(deadline: number): Promise<View> {
    await this.#mempool.update(deadline);
    const tip = await this.#position();
    if (tip.isSyncing) throw failure(`${this.rpc.name} is still fetching blocks. Let it catch up.`);
    return tip;
  }

  async #position(): Promise<View & { isSyncing: boolean }> {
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
      firstKept: wholeNumber(info.pruneheight ?? 0),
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
