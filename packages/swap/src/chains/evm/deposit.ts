// An escrow as the engine sees it: its state, the transaction that made it, and whether its token would move.

import type { Deposit, Transaction } from '../driver.js';
import { LruCache } from '../lru-cache.js';
import type { Contract } from './contract.js';
import type { Finality } from './finality.js';
import type { Node } from './node.js';
import { canSend } from './token.js';

const REMEMBERED = 1000;
const MAX_TRIES = 3;

export class DepositReader {
  /** By escrow and block, so that a reorganisation finds a new one. */
  readonly #searches = new LruCache<{ id: string | undefined; tries: number }>(REMEMBERED);

  constructor(
    private readonly node: Node,
    private readonly finality: Finality,
  ) {}

  /** What the newest block holds, and beyond that what the node shows of the next one. */
  async read(contract: Contract, sent: readonly Transaction[]): Promise<Deposit | undefined> {
    const { node } = this;
    const { address, funder, claimer, token, amount, nonce } = contract;
    const mined = await contract.state(node);
    // Many nodes have no pending state.
    const next = mined?.spend
      ? undefined
      : await contract.state(node, 'pending').catch(() => undefined);
    const state = mined ?? next;
    if (!state) return undefined;
    if (mined && !mined.spend && (await node.code(address)).toLowerCase() !== contract.runtime)
      return undefined;

    const depthOf = async (block: bigint | undefined): Promise<number> =>
      mined && block ? this.finality.depthOf(block, mined.now) : 0;
    const spent = mined?.spend ? mined : next;
    const isAdvanced = Boolean(mined?.advancedIn) || Boolean(next?.advancedIn);
    const own = sent.find((each) => each.from === funder && each.nonce === nonce);
    return {
      id: address,
      // A stranger can force more on any address.
      amount: state.spend || state.held >= amount ? amount : state.held,
      depth: await depthOf(mined?.fundedIn),
      spend: spent?.spend && {
        kind: spent.spend,
        depth: await depthOf(mined?.spentIn),
        signature: spent.spend === 'claim' ? spent.signature : undefined,
      },
      transaction: (mined && (await this.#transaction(contract, mined.fundedIn))) ?? own?.id,
      advanceDepth: isAdvanced ? await depthOf(mined?.advancedIn) : undefined,
      frozen:
        token && mined && !mined.spend && !(await canSend(node, token, address, claimer, amount)),
    };
  }

  /** It is only shown, and a whole block is a large answer, so a node that fails is soon left alone. */
  async #transaction(
    { address, funder, nonce }: Contract,
    block: bigint,
  ): Promise<string | undefined> {
    const name = `${address} ${block}`;
    const search = this.#searches.get(name) ?? { id: undefined, tries: 0 };
    this.#searches.set(name, search);
    if (search.id === undefined && search.tries++ < MAX_TRIES)
      search.id = await this.node.findTransaction(block, funder, nonce).catch(() => undefined);
    return search.id;
  }
}
