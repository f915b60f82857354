// When a block is final. Depth alone says little, since 64 blocks of a fast chain are seconds.
// It goes by headers, since most nodes drop the state of a block long before a rollup finalizes it.

import { numberToHex } from 'viem';

import { unsafe } from '../../common/errors.js';
import { HEIGHT } from '../../generated/escrow.js';
import { most } from '../bigint.js';
import { answerIn, type Header, type Node } from './node.js';
import { ETHEREUM, type Settings } from './options.js';

/** How far two requests may be apart, in blocks, and still be taken to count the same chain. */
const SAME_COUNT = 1000n;
const INVALID_PARAMETERS = -32602;
const UNKNOWN_TAG = /finalized|(unknown|invalid) block|block not found/i;

export class Finality {
  /** The highest numbers known to be final: the chain's own, and as its contracts count. */
  #own = -1n;
  #seen = -1n;
  #hasTag: boolean;
  #countsOwnBlocks: boolean | undefined;

  constructor(
    private readonly node: Node,
    private readonly settings: Settings,
  ) {
    this.#hasTag = settings.chainId === ETHEREUM;
  }

  /** By the numbers that a contract gives. It stays short of `confirmations` until the block is final. */
  async depthOf(block: bigint, now: bigint): Promise<number> {
    const { confirmations, finality } = this.settings;
    const depth = Number(now - block) + 1;
    if (finality === undefined || depth < confirmations) return depth;
    // A claim must be seen, and a refund sent, even while this question fails.
    const isFinal = await this.#isFinalAsSeen(block).catch(() => false);
    return isFinal ? depth : confirmations - 1;
  }

  /** By the chain's own number of the block. */
  async isFinal(block: bigint): Promise<boolean> {
    const { confirmations, finality } = this.settings;
    const depth = Number((await this.node.head()).number - block) + 1;
    return depth >= confirmations && (finality === undefined || this.#isFinalized(block));
  }

  /** Refuses a chain on which a claim would not become final within the least margin. */
  async expectTimely(): Promise<void> {
    const { chainId, confirmations, blockTime, finality } = this.settings;
    if (finality === undefined) return;
    const [head, finalized] = await Promise.all([this.node.head(), this.#finalized()]);
    if (!(await this.#isCountOwn())) await this.#lastSeenBy(finalized);
    const lag = head.timestamp - (finalized ?? head).timestamp;
    if (lag <= 2 * Math.max(finality, confirmations * blockTime)) return;
    throw unsafe(
      `Finality on eip155:${chainId} is ${lag} s behind. If that is usual there, raise confirmations until so many blocks take as long.`,
    );
  }

  async #isFinalAsSeen(block: bigint): Promise<boolean> {
    if (await this.#isCountOwn()) return this.#isFinalized(block);
    if (block > this.#seen) this.#seen = await this.#lastSeenBy(await this.#finalized());
    return block <= this.#seen;
  }

  async #isFinalized(block: bigint): Promise<boolean> {
    if (block <= this.#own) return true;
    const finalized = await this.#finalized();
    if (finalized) this.#own = most(this.#own, finalized.number);
    return finalized ? block <= finalized.number : this.#isOld(block);
  }

  /** Without the tag, a block must have stood for as long as finality may take. */
  async #isOld(block: bigint): Promise<boolean> {
    const [head, header] = await Promise.all([this.node.head(), this.node.header(block)]);
    return head.timestamp - (header ?? head).timestamp >= (this.settings.finality ?? 0);
  }

  /** Many blocks of such a rollup share a number of its parent, so the newest is only partly final. */
  async #lastSeenBy(finalized: Header | undefined): Promise<bigint> {
    if (!finalized)
      throw new Error("Its contracts count another chain's blocks, and it has no finalized block.");
    const block = numberToHex(finalized.number);
    return (finalized.parent ?? (await this.node.number({ data: HEIGHT.bytecode }, block))) - 1n;
  }

  async #isCountOwn(): Promise<boolean> {
    if (this.#countsOwnBlocks !== undefined) return this.#countsOwnBlocks;
    const [seen, { number, parent }] = await Promise.all([
      this.node.number({ data: HEIGHT.bytecode }),
      this.node.head(),
    ]);
    const gap = (other: bigint): bigint => most(seen - other, other - seen);
    const isOwn = gap(number) <= SAME_COUNT && (parent === undefined || gap(number) < gap(parent));
    // Without a sign of a parent, a mismatch may come from a lagging node behind the same address.
    if (isOwn || parent !== undefined) this.#countsOwnBlocks = isOwn;
    return isOwn;
  }

  /** Gives nothing only if the chain lacks the tag: a node that fails must not weaken the rule. */
  async #finalized(): Promise<Header | undefined> {
    const header = await this.node.header('finalized').catch((error: unknown) => {
      const answer = answerIn(error);
      if (answer?.code === INVALID_PARAMETERS || UNKNOWN_TAG.test(answer?.text ?? ''))
        return undefined;
      throw error;
    });
    if (!header && this.#hasTag) throw new Error('It has no finalized block.');
    this.#hasTag = header !== undefined;
    return header;
  }
}
