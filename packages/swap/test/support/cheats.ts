// A party that runs the real engine for its messages, and spends by itself to take both escrows.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { MemoryWorld, User } from './memory-world.js';

export class Thief {
  #signature: string | undefined;

  /** It claims from `claimAt` on, or once its own coins are back. */
  constructor(
    private readonly world: MemoryWorld,
    readonly user: User,
    private readonly claimAt = Infinity,
  ) {
    user.onEvent = (name) => {
      if (name === 'broadcast') throw new Error('held back');
    };
  }

  async act(): Promise<void> {
    const { terms: all, state } = this.user.swap.runner;
    for (const [k, { own, theirs }] of this.user.deposits.entries()) {
      const terms = all[k];
      const submit = (side, spend): void => {
        const chain = this.user.chainOf(terms.chains[side]);
        const fee = Math.max(chain.fee, ...chain.mempool.map((each) => each.fee ?? 0)) + 1;
        try {
          chain.submit({ ...spend, id: `stolen ${spend.deposit} ${fee}`, fee });
        } catch {
          // Too early, spent, or signed under another y.
        }
      };
      for (const { id } of own) submit('own', { kind: 'refund', deposit: id });
      const isBack = own.every(({ spend }) => spend?.depth > 0);
      if (!isBack && Date.now() < this.claimAt) continue;
      const signature = await this.#complete(state, state.legs[k]);
      for (const { id } of signature ? theirs : [])
        submit('theirs', { kind: 'claim', deposit: id, signature });
    }
  }

  /** A counterparty knows y as soon as a claim has reached any node. */
  async #complete({ role, legs }, { rounds, heard }): Promise<string | undefined> {
    if (legs.length === 1 && this.#signature) return this.#signature;
    if (role === 'counterparty' && !this.world.chains[1].hasSeenClaim) return undefined;
    const revealed = this.world.users[0].revealed;
    const preSignature =
      rounds.find(({ number }) => number === revealed?.round)?.preSignatures.theirs ??
      heard?.round?.preSignature;
    if (!revealed || !preSignature) return undefined;
    const signature = await adaptor.adapt({
      curve: 'secp256k1',
      preSignature: fromHex(preSignature),
      witness: fromHex(revealed.witness),
    });
    return (this.#signature = toHex(signature));
  }
}
