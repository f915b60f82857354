import type { AbortOptions } from '@quorate/sdk';
import { abortable, expectAbortable, QuorateError } from '@quorate/sdk/internal/runtime';

import { abortableChange } from '../common/abort.js';
import { invalid } from '../common/errors.js';
import { whyNotDroppable } from '../engine/model/droppable.js';
import type { Runner } from '../engine/runner.js';
import { giveUp, type Leg, type SwapState } from '../protocol/state.js';
import { encodeRecovery, signedRoundOf } from '../recovery/file.js';
import { watcherKey, type FileKey, type PassphraseKey } from '../recovery/key.js';
import { statusOf, type SwapStatus } from './status.js';

/** One swap, or one batch of them under a single secret. */
export interface Swap {
  readonly id: string;
  /** One offer for each leg. Whoever has one can accept it. */
  readonly offers: readonly string[];
  readonly status: SwapStatus;
  /**
   * All that is needed to claim or refund, as text that opens with the wallet's passphrase alone. It
   * is there from the step `save-recovery` on, and a later one also holds the pre-signatures.
   */
  recoveryFile(): string;
  /** The same under a key of its own, for a watcher that is not to have the passphrase. */
  watcherFile(): { file: string; key: string };
  /**
   * Says that the last `recoveryFile()` is safe outside the wallet. That lets the funding begin, and
   * later lets a counterparty send its pre-signature.
   *
   * @throws `invalid-argument` if that file is out of date, or none was taken.
   */
  confirmRecoverySaved(options?: AbortOptions): Promise<void>;
  /**
   * Calls `fund` again for each payment that is still due, as after the user has dismissed a prompt.
   * It leaves out those that `fund` is still asking for, or has sent.
   *
   * @throws `invalid-argument` if `Swaps.open` was given no `fund`.
   */
  retryPayments(options?: AbortOptions): Promise<void>;
  /** Gives up every leg whose secret is not out yet. What was paid is refunded when its lock opens. */
  cancel(options?: AbortOptions): Promise<void>;
  /**
   * Gives up one leg of a batch, by its index, so that the others go on without it. If it has our
   * pre-signature, they sign again under a new secret.
   *
   * @throws `invalid-argument` unless that leg's `canDrop` is true.
   */
  dropLeg(leg: number, options?: AbortOptions): Promise<void>;
  /** Resolves when the status first meets `condition`, and rejects if it no longer can. */
  until(condition: (status: SwapStatus) => boolean, options?: AbortOptions): Promise<SwapStatus>;
  /** Resolves when every leg has ended, whatever its outcome. */
  finished(options?: AbortOptions): Promise<SwapStatus>;
}

export class RunningSwap implements Swap {
  readonly #waiting = new Set<() => void>();
  #closed: QuorateError | undefined;
  #announced = '';
  /** The last recovery file that was handed out. */
  #handedOut: { signedRound: number; keyName: string } | undefined;

  constructor(
    readonly runner: Runner,
    private readonly fileKey: () => PassphraseKey,
    /** A fault of the engine that belongs to no swap in its list. */
    private readonly otherProblem: () => QuorateError | undefined,
  ) {}

  get id(): string {
    return this.runner.state.id;
  }

  get offers(): string[] {
    return this.runner.state.legs.map(({ offer }) => offer);
  }

  get status(): SwapStatus {
    const status = statusOf(this.runner);
    const problem = this.otherProblem();
    if (problem && !status.finished) status.problems.push(problem);
    return status;
  }

  recoveryFile(): string {
    const key = this.fileKey();
    const file = this.#encode(key);
    this.#handedOut = { signedRound: signedRoundOf(this.runner.state), keyName: key.name };
    return file;
  }

  watcherFile(): { file: string; key: string } {
    const fileKey = watcherKey(this.runner.state.seed);
    return { file: this.#encode(fileKey), key: fileKey.key };
  }

  async confirmRecoverySaved(options?: AbortOptions): Promise<void> {
    this.#expectAgreed();
    const { signedRound, keyName } = this.#handedOut ?? {};
    const refusal = (fault: string): QuorateError =>
      invalid(`${fault} Save recoveryFile(), and then confirm.`);
    await this.#change(options, (draft) => {
      if (keyName === undefined)
        throw refusal('No recovery file has been taken since the swaps were opened.');
      if (signedRound !== signedRoundOf(draft))
        throw refusal(
          'The last recovery file lacks the newest pre-signatures, so it could not claim.',
        );
      if (keyName !== this.fileKey().name)
        throw refusal('The last recovery file opens only with the old passphrase.');
      draft.recoverySaved = true;
      draft.savedUnder = keyName;
      const round = draft.legs[0]?.rounds.find(({ number }) => number === signedRound);
      if (round) round.saved = true;
    });
  }

  async retryPayments(options: AbortOptions = {}): Promise<void> {
    const { signal } = expectAbortable(options);
    if (!this.runner.options.fund)
      throw invalid('Swaps.open was given no fund. Show next.payments to the user instead.');
    await abortableChange(signal, (proceed) => this.runner.retryPayments(proceed));
  }

  cancel(options?: AbortOptions): Promise<void> {
    return this.#change(options, ({ legs }) => {
      for (const leg of legs)
        if (!leg.revealed && !leg.outcome) giveUp(leg, 'You cancelled the swap.', 'you');
    });
  }

  dropLeg(leg: number, options?: AbortOptions): Promise<void> {
    return this.#change(options, (draft) => {
      const obstacle = whyNotDroppable(draft, leg);
      if (obstacle) throw invalid(obstacle);
      giveUp(draft.legs[leg] as Leg, 'You went on without this swap.', 'you');
    });
  }

  async until(
    condition: (status: SwapStatus) => boolean,
    options: AbortOptions = {},
  ): Promise<SwapStatus> {
    const { signal } = expectAbortable(options);
    let wake = (): void => undefined;
    const wait = async (): Promise<SwapStatus> => {
      for (;;) {
        const { status } = this;
        if (condition(status)) return status;
        if (this.#closed) throw this.#closed;
        if (status.finished) {
          const ends = status.legs.map(({ stage, reason = '' }) => `${stage}. ${reason}`.trim());
          throw new QuorateError('closed', `The swap ended first: ${[...new Set(ends)].join(' ')}`);
        }
        await new Promise<void>((resolve) => this.#waiting.add((wake = resolve)));
      }
    };
    return abortable(wait(), signal).finally(() => this.#waiting.delete(wake));
  }

  finished(options?: AbortOptions): Promise<SwapStatus> {
    return this.until(({ finished }) => finished, options);
  }

  /** Wakes whoever waits, and gives the status if it has changed. Times alone do not count. */
  refresh(): SwapStatus | undefined {
    this.#wakeAll();
    const { status } = this;
    const problems = status.problems.map(({ message }) => message);
    const summary = JSON.stringify(
      [status, problems, signedRoundOf(this.runner.state)],
      comparable,
    );
    if (summary === this.#announced) return undefined;
    this.#announced = summary;
    return status;
  }

  close(reason: QuorateError): Promise<void> {
    this.#closed ??= reason;
    this.#wakeAll();
    return this.runner.stop();
  }

  async #change(options: AbortOptions = {}, edit: (draft: SwapState) => void): Promise<void> {
    await abortableChange(expectAbortable(options).signal, (proceed) =>
      this.runner.change((draft) => {
        proceed();
        edit(draft);
      }),
    );
  }

  #encode(key: FileKey): string {
    this.#expectAgreed();
    const { state, terms } = this.runner;
    const chains = terms.flatMap(({ chains: { own, theirs } }) => [own, theirs]);
    return encodeRecovery(state, chains, key);
  }

  #wakeAll(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  #expectAgreed(): void {
    if (this.runner.state.legs.some(({ locks }) => locks)) return;
    throw invalid(
      "There is no recovery file until the terms are fixed. Wait for the step 'save-recovery'.",
    );
  }
}

/** Leaves times and causes out of JSON, and lets amounts in. */
function comparable(key: string, value: unknown): unknown {
  if (key === 'watchedUntil') return value !== undefined;
  if (['by', 'opens', 'waitEnds', 'cause'].includes(key)) return undefined;
  return typeof value === 'bigint' ? String(value) : value;
}
