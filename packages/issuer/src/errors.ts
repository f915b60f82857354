import { QuorateError, type ErrorDetails } from '@quorate/sdk/internal/runtime';

export { hasCode, invalid } from '@quorate/sdk/internal/runtime';

export function ceremonyFailed(message: string, details?: ErrorDetails): QuorateError {
  return new QuorateError('ceremony-failed', message, details);
}

/** A refusal for want of room, which tells the wallet when to come back. */
export class BusyError extends QuorateError {
  /** `reserveRetry` reserves a time, and gives the milliseconds until then. */
  constructor(
    message: string,
    readonly reserveRetry: () => number,
  ) {
    super('busy', message);
  }
}
