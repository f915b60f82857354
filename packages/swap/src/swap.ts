import { QuorateError } from '@quorate/sdk/internal';

import type { Runner } from './engine/runner.js';
import { editionOf, encodeRecovery } from './recovery.js';
import { statusOf, type SwapStatus } from './status.js';

/** One swap, or one batch of them under a single secret. */
export interface Swap {
  readonly id: string;
  /** One offer for each leg. Whoever has one can accept it. */
  readonly offers: readonly string[];
  readonly status: SwapStatus;
  /**
   * All that is needed to claim or refund, as text. It holds the swap's keys, unencrypted. It is
   * there from the step `save-recovery` on, and a later one also holds the pre-signatures.
   */
  recoveryFile(): string;
  /**
   * Says that the last `recoveryFile()` is safe outside the wallet. That lets the funding begin, and
   * later lets a counterparty send its pre-signature.
   *
   * @throws `invalid-argument` if that file is out of date, or none was taken.
   */
  confirmRecoverySaved(): Promise<void>;
  /** Gives up every leg whose secret is not out yet. What was paid is refunded when its lock opens. */
  cancel(): Promise<void>;
  /** Resolves when the status first meets `condition`, and rejects if it no longer can. */
  until(condition: (status: SwapStatus) => boolean): Promise<SwapStatus>;
  /** Resolves when every leg has ended, whatever its outcome. */
  finished(): Promise<SwapStatus>;
}

export class RunningSwap implements Swap {
  readonly #waiting = new Set<() => void>();
  #closed: QuorateError | undefined;
  #announced = '';
  /** The edition of the last recovery file that was handed out. */
  #handedOut: number | undefined;

  constructor(readonly runner: Runner) {}

  get id(): string {
    return this.runner.state.id;
  }

  get offers(): string[] {
    return this.runner.state.legs.map(({ offer }) => offer);
  }

  get status(): SwapStatus {
    return statusOf(this.runner);
  }

  recoveryFile(): string {
    this.#expectAgreed();
    this.#handedOut = editionOf(this.runner.state);
    return encodeRecovery(
      this.runner.state,
      this.runner.terms.flatMap(({ chains }) => [chains.own, chains.theirs]),
    );
  }

  async confirmRecoverySaved(): Promise<void> {
    this.#expectAgreed();
    const edition = this.#handedOut;
    await this.runner.change((draft) => {
      if (edition !== editionOf(draft)) {
        const fault =
          edition === undefined
            ? 'No recovery file has been taken since the swaps were opened.'
            : 'The last recovery file lacks the newest pre-signatures, so it could not claim.';
        throw new QuorateError(
          'invalid-argument',
          `${fault} Save recoveryFile(), and then confirm.`,
        );
      }
      draft.recoverySaved = true;
      const round = draft.legs[0]?.rounds.find(({ number }) => number === edition);
      if (round) round.saved = true;
    });
  }

  cancel(): Promise<void> {
    return this.runner.change(({ legs }) => {
      for (const leg of legs)
        if (!leg.revealed && !leg.outcome) leg.dropped ??= 'You cancelled the swap.';
    });
  }

  async until(condition: (status: SwapStatus) => boolean): Promise<SwapStatus> {
    for (;;) {
      const { status } = this;
      if (condition(status)) return status;
      if (this.#closed) throw this.#closed;
      if (status.finished) {
        const ends = status.legs.map(({ stage, reason = '' }) => `${stage}. ${reason}`.trim());
        throw new QuorateError('closed', `The swap ended first: ${[...new Set(ends)].join(' ')}`);
      }
      await new Promise<void>((wake) => this.#waiting.add(wake));
    }
  }

  finished(): Promise<SwapStatus> {
    return this.until(({ finished }) => finished);
  }

  /** Wakes whoever waits, and gives the status if it is news. Times alone are not. */
  refresh(): SwapStatus | undefined {
    this.#wakeAll();
    const { status } = this;
    const essence = JSON.stringify(
      [status, status.problems.map(({ message }) => message), editionOf(this.runner.state)],
      (key, value: unknown) =>
        key === 'by' || key === 'opens' || key === 'cause'
          ? undefined
          : typeof value === 'bigint'
            ? String(value)
            : value,
    );
    if (essence === this.#announced) return undefined;
    this.#announced = essence;
    return status;
  }

  close(reason: QuorateError): Promise<void> {
    this.#closed ??= reason;
    this.#wakeAll();
    return this.runner.stop();
  }

  #wakeAll(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  #expectAgreed(): void {
    if (this.runner.state.legs.some(({ locks }) => locks)) return;
    throw new QuorateError(
      'invalid-argument',
      "There is no recovery file until the terms are fixed. Wait for the step 'save-recovery'.",
    );
  }
}
