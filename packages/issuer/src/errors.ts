import { QuorateError, type ErrorCode, type ErrorDetails } from '@quorate/sdk/internal/runtime';

export { invalid } from '@quorate/sdk/internal/runtime';

export function ceremonyFailed(message: string, details?: ErrorDetails): QuorateError {
  return new QuorateError('ceremony-failed', message, details);
}

export function hasCode(error: unknown, code: ErrorCode): error is QuorateError {
  return error instanceof QuorateError && error.code === code;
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
