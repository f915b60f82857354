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
  readonly #limit = pLimit(1);
  readonly #alarm = this.options.environment.newAlarm(() => this.runPass());

  override wake(delay = 0): void {
    if (!this.isStopped && !this.isFinished) this.#alarm.wake(delay);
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
    this.#alarm.clear();
    this.relay.close();
    return this.#queue(() => undefined);
  }

  #queue(work: () => Promise<void> | void): Promise<void> {
    const done = this.#limit(work);
    this.options.environment.track(done);
    return done;
  }

  async #run(): Promise<void> {
    this.#alarm.clear();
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
    if (hasChanged) this.wake(WAKE_DELAY);
    else if (!this.isFinished)
      this.#alarm.poll(pollDelay(this.options.pollInterval, open, isSending));
    this.options.onPass();
  }
}
