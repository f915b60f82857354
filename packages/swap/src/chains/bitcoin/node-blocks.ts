// Finds escrows in a node's blocks, with no wallet or index. A block is read once for all of them.

import { failure } from '../../common/errors.js';
import { hashText, type HistoryEntry } from './backend.js';
import { LruCache } from '../lru-cache.js';
import { describe, NOT_FOUND, type Rpc, type RpcTransaction } from './node-rpc.js';
import { movementsOf, type Movement } from './transaction.js';

const MAX_MOVEMENTS = 200_000;
const HASHES_AT_ONCE = 200;

export interface Position {
  height: number;
  hash: string;
}

/** How far one escrow has been followed, and what was found. */
export interface Progress {
  script: string;
  height: number;
  hash: string | undefined;
  entries: HistoryEntry[];
}

interface Block {
  previous: string | undefined;
  movements: Movement[];
}

interface RpcBlock {
  previousblockhash?: string;
  tx: RpcTransaction[];
  /** btcd's name for `tx`. */
  rawtx?: RpcTransaction[];
}

export class BranchChanged extends Error {}

/** Serves one call at a time. */
export class Blocks {
  readonly #blocks = new LruCache<Block>(MAX_MOVEMENTS);
  /** The hashes, by height, of the branch that ends in `tip`. */
  #branch = { tip: '', hashes: new Map<number, string>() };

  constructor(
    private readonly rpc: Rpc,
    private readonly leastDeposit: bigint,
  ) {}

  /** Follows each escrow up to the height `end`. What is read by the deadline is kept. */
  async follow(
    all: readonly Progress[],
    end: number,
    tip: Position,
    deadline: number,
  ): Promise<void> {
    const lowest = all.reduce((least, { height }) => Math.min(least, height), end);
    for (let height = lowest + 1; height <= end; height++) {
      const hash = (await this.hashAt(height, tip)) as string;
      const block = this.#blocks.get(hash) ?? (await this.#read(hash, height, deadline));
      if (!block)
        throw failure(
          `${this.rpc.name} has ${end - height + 1} more blocks to be searched. This goes on by itself.`,
        );
      for (const progress of all) {
        if (progress.height !== height - 1) continue;
        if (progress.hash !== undefined && block.previous !== progress.hash) {
          this.#branch.tip = '';
          throw new BranchChanged();
        }
        for (const movement of block.movements)
          if (movement.script === progress.script) progress.entries.push({ movement, height });
        Object.assign(progress, { height, hash });
      }
    }
  }

  async hashAt(height: number, tip: Position): Promise<string | undefined> {
    if (height >= tip.height) return height === tip.height ? tip.hash : undefined;
    if (this.#branch.tip !== tip.hash) this.#branch = { tip: tip.hash, hashes: new Map() };
    const { hashes } = this.#branch;
    if (!hashes.has(height)) {
      const length = Math.min(HASHES_AT_ONCE, tip.height - height);
      const found = await this.rpc.all(
        Array.from({ length }, (_, k) => ['getblockhash', height + k]),
      );
      found.forEach((hash, k) => hashes.set(height + k, hashText(hash)));
    }
    return hashes.get(height);
  }

  async #read(hash: string, height: number, deadline: number): Promise<Block | undefined> {
    if (performance.now() > deadline) return undefined;
    const answer = await this.rpc.ask<RpcBlock>(['getblock', hash, 2]);
    // This is how btcd answers for a pruned block. It has no other way to find an escrow's coins.
    if (answer.error?.code === NOT_FOUND)
      throw failure(
        `${this.rpc.name} no longer has block ${height}, so it cannot show what an escrow holds. Use Esplora, or a node that has the block.`,
      );
    const { previousblockhash, tx, rawtx = tx } = this.rpc.resultOf(answer);
    const movements = rawtx.flatMap((one) => movementsOf(describe(one), this.leastDeposit));
    const block = { previous: previousblockhash, movements };
    this.#blocks.set(hash, block, 1 + movements.length);
    return block;
  }
}
