import { QuorateError } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import { engineClosed } from '../common/errors.js';
import { hasEnded, type SwapState } from '../protocol/state.js';
import { commit } from './commit.js';
import { SwapContext } from './context.js';
import { pass } from './pass.js';
import { pollDelay, WAKE_DELAY } from './polling.js';

/** Runs the passes of one swap, one at a time, until it has ended. */
export class Runner extends SwapContext {
  /** What kept the last pass from finishing. */
  failure: QuorateError | undefined;
  readonly #queue = pLimit(1);
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wakeAt = Infinity;

  override wake(delay = 0): void {
    if (this.isStopped || this.isFinished || performance.now() + delay >= this.#wakeAt) return;
    clearTimeout(this.#timer);
    this.#wakeAt = performance.now() + delay;
    this.#timer = setTimeout(() => {
      this.#wakeAt = -Infinity;
      void this.runPass();
    }, delay);
  }

  runPass(): Promise<void> {
    return this.#queue(() => this.#run());
  }

  /** In a pass of its own, so that only what the chains still lack is asked for. */
  retryPayments(proceed: () => void): Promise<void> {
    return this.#queue(async () => {
      if (this.isStopped) throw engineClosed();
      proceed();
      this.payer.isRetrying = true;
      await this.#run();
      this.payer.isRetrying = false;
      if (this.failure) throw this.failure;
    });
  }

  /** Changes the state between passes. */
  change(edit: (draft: SwapState) => void): Promise<void> {
    return this.#queue(async () => {
      if (this.isStopped) throw engineClosed();
      const draft = structuredClone(this.state);
      edit(draft);
      await commit(this, draft);
      this.wake();
      this.options.onPass();
    });
  }

  /** Resolves once the pass in progress has ended. It sends nothing more. */
  stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.#timer);
    this.relay.close();
    return this.#queue(() => undefined);
  }

  async #run(): Promise<void> {
    this.#wakeAt = Infinity;
    if (this.isStopped || this.isFinished) return;
    const [before, hadSentClaim] = [this.state, this.hasSentClaim];
    try {
      await pass(this);
      this.failure = undefined;
    } catch (cause) {
      this.failure =
        cause instanceof QuorateError
          ? cause
          : new QuorateError('internal', 'The swap engine failed, and will try again.', { cause });
    }
    if (this.isStopped) return;
    if (this.isFinished) this.relay.close();
    const open = this.viewsOf().filter(({ leg }) => !hasEnded(leg));
    const isSending = open.some(({ index }) => this.actions[index]?.broadcasts.length);
    const hasChanged = this.state !== before || this.hasSentClaim !== hadSentClaim;
    this.wake(hasChanged ? WAKE_DELAY : pollDelay(this.options.pollInterval, open, isSending));
    this.options.onPass();
  }
}
