// Finds escrows in a node's blocks, with no wallet or index. A block is read once for all of them.

import { failure, hashText, type Sighting, type Watched } from './backend.js';
import { Recent } from './recent.js';
import { describe, type Rpc, type RpcTransaction } from './rpc.js';
import { movementsOf, type Movement } from './transaction.js';

/** A reorganisation can move a payment to a height from before the escrow was agreed. */
const LOOK_BACK = 6;
const MAX_MOVEMENTS = 200_000;
const MAX_ESCROWS = 10_000;
const HASHES_AT_ONCE = 200;

export interface Position {
  height: number;
  hash: string;
}

interface Block {
  previous: string | undefined;
  movements: Movement[];
}

/** How far one escrow has been followed, and what was found. */
interface Trail {
  height: number;
  hash: string | undefined;
  sightings: Sighting[];
}

interface RpcBlock {
  previousblockhash?: string;
  tx: RpcTransaction[];
  /** btcd's name for `tx`. */
  rawtx?: RpcTransaction[];
}

/** Serves one call at a time. */
export class Blocks {
  readonly #blocks = new Recent<Block>(MAX_MOVEMENTS, ({ movements }) => 1 + movements.length);
  readonly #trails = new Recent<Trail>(MAX_ESCROWS);
  /** The hashes, by height, of the branch that ends in `tip`. */
  #branch = { tip: '', hashes: new Map<number, string>() };

  constructor(
    private readonly rpc: Rpc,
    private readonly leastDeposit: bigint,
  ) {}

  /** Gives `undefined` if the branch changed meanwhile. What is read by the deadline is kept. */
  async sightings(
    { script, since }: Watched,
    tip: Position,
    deadline: number,
  ): Promise<Sighting[] | undefined> {
    const start = { height: Math.max(0, since - LOOK_BACK), hash: undefined, sightings: [] };
    const key = `${script} ${since}`;
    const trail = this.#trails.get(key) ?? this.#trails.add(key, { ...start, sightings: [] });
    if (trail.hash !== undefined && trail.hash !== (await this.#hashAt(trail.height, tip)))
      Object.assign(trail, start);
    while (trail.height < tip.height) {
      const height = trail.height + 1;
      const hash = (await this.#hashAt(height, tip)) as string;
      const block = this.#blocks.get(hash) ?? (await this.#read(hash, deadline));
      if (!block) {
        const left = tip.height - trail.height;
        throw failure(
          `${this.rpc.name} has ${left} more blocks to be searched. This goes on by itself.`,
        );
      }
      if (trail.hash !== undefined && block.previous !== trail.hash) {
        this.#branch.tip = '';
        return undefined;
      }
      for (const movement of block.movements)
        if (movement.script === script) trail.sightings.push({ movement, height });
      Object.assign(trail, { height, hash });
    }
    return trail.sightings;
  }

  async #hashAt(height: number, tip: Position): Promise<string | undefined> {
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

  async #read(hash: string, deadline: number): Promise<Block | undefined> {
    if (performance.now() > deadline) return undefined;
    const {
      previousblockhash,
      tx,
      rawtx = tx,
    } = await this.rpc.call<RpcBlock>('getblock', hash, 2);
    const movements = rawtx.flatMap((one) => movementsOf(describe(one), this.leastDeposit));
    return this.#blocks.add(hash, { previous: previousblockhash, movements });
  }
}
