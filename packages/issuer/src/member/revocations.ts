import type { AbortOptions } from '@quorate/sdk';
import { abortable, expectAbortable, expectFlag } from '@quorate/sdk/internal/runtime';

import {
  approve,
  expectAccount,
  expectRevocable,
  listRevocations,
  waiveMerge,
} from '../revocation/operator.js';
import { removeApproval } from '../store/revocations.js';
import type { Store } from '../store/store.js';
import type { Approved, ResetOptions, Revocation } from '../types/revocation.js';
import type { EpochTracker } from './epoch-tracker.js';

/** Turns the calls of `Issuer` into writes, as the commands do. */
export class Revocations {
  constructor(
    private readonly store: Store,
    private readonly tracker: EpochTracker,
  ) {}

  approve(account: string, bar: boolean, options: ResetOptions): Promise<Approved> {
    const { again, lift, signal } = expectAbortable(options, bar ? ['again'] : ['again', 'lift']);
    const flags = { again: expectFlag(again, 'again'), lift: expectFlag(lift, 'lift') };
    const request = { account: expectAccount(account), bar, ...flags };
    const file = expectRevocable(this.tracker.file);
    return this.#change(() => approve(this.store, file, request), { signal });
  }

  withdraw(account: string, options: AbortOptions): Promise<boolean> {
    expectAccount(account);
    return this.#change(() => this.store.write((sql) => removeApproval(sql, account)), options);
  }

  waiveMerge(options: AbortOptions): Promise<boolean> {
    return this.#change(() => this.store.write(waiveMerge), options);
  }

  list(options: { account?: string | undefined } & AbortOptions): Promise<Revocation[]> {
    const { account, signal } = expectAbortable(options, ['account']);
    const only = account === undefined ? undefined : expectAccount(account);
    const self = this.tracker.signer?.issuer ?? 0;
    return abortable(
      this.store.read((sql) => listRevocations(sql, self, only)),
      signal,
    );
  }

  async #change<T>(write: () => Promise<T>, options: AbortOptions): Promise<T> {
    const { signal } = expectAbortable(options);
    const result = await abortable(write(), signal);
    this.tracker.signer?.publisher?.wake();
    return result;
  }
}
