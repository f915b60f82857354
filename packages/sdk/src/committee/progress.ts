import type { QuorateError } from '../runtime/errors.js';
import type { Answer, Connection } from './connection.js';

/**
 * What a request is doing. Steps repeat when other signers are tried, so show the latest for each
 * issuer. One that was `asked` gets no further step if the request moves on without it.
 */
export type Progress =
  | { step: 'enrolling' | 'preparing' | 'verifying' }
  | { step: 'asked' | 'answered'; issuer: number }
  | { step: 'failed'; issuer: number; error: QuorateError };

type ProgressListener = (progress: Progress) => unknown;

/** Tells the app of one call in one epoch, and nothing once that has ended. */
export class Reporter {
  /** Several paths can learn of one failure. */
  readonly #failed = new Set<number>();

  constructor(private listener: ProgressListener | undefined) {}

  step(step: 'enrolling' | 'preparing' | 'verifying'): void {
    this.#tell({ step });
  }

  asked(issuer: number): void {
    this.#failed.delete(issuer);
    this.#tell({ step: 'asked', issuer });
  }

  answered(issuer: number, answer: Answer): void {
    if ('reply' in answer) this.#tell({ step: 'answered', issuer });
    else this.failed(issuer, answer.error);
  }

  failed(issuer: number, error: QuorateError): void {
    // Neither is a failure of the issuer: we stopped waiting, or have yet to enrol.
    if (error.code === 'closed' || error.code === 'not-enrolled' || this.#failed.has(issuer))
      return;
    this.#failed.add(issuer);
    this.#tell({ step: 'failed', issuer, error });
  }

  /** Reports an issuer that cannot be asked, once any dial in progress has failed too. */
  passedOver(connection: Connection): void {
    if (!this.listener || connection.ready) return;
    const report = (): void => connection.fault && this.failed(connection.issuer, connection.fault);
    if (connection.dialling) void connection.dialling.then(report);
    else report();
  }

  end(): void {
    this.listener = undefined;
  }

  /** A listener that fails must not cost the holder a request that has been charged. */
  #tell(progress: Progress): void {
    const { listener } = this;
    if (listener) new Promise((resolve) => resolve(listener(progress))).catch(() => undefined);
  }
}
