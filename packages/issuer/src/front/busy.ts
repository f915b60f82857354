import { QuorateError } from '@quorate/sdk/internal/runtime';

/** A refusal for want of room, which tells the wallet when to come back. */
export class BusyError extends QuorateError {
  /** `book` reserves a time, and gives the milliseconds until then. */
  constructor(
    message: string,
    readonly book: () => number,
  ) {
    super('busy', message);
  }
}
