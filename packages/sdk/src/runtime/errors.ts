import type { ErrorCode } from '../generated/types.js';

export type { ErrorCode };

/** What an error carries besides its code and message. */
export interface ErrorDetails {
  issuer?: number | undefined;
  issuers?: readonly number[] | undefined;
  cause?: unknown;
}

/** What could move a cursor, start a line in a log, or reorder the words around it. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

function printable(message: string): string {
  return message.replace(CONTROLS, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}

/**
 * The only error that Quorate throws. It holds no secret and no hidden message. Its message is one
 * line, in which control characters are written as escapes.
 */
export class QuorateError extends Error {
  /** Tells it from other errors where `instanceof` cannot, as between two copies of the package. */
  override readonly name = 'QuorateError';
  /** What to branch on. */
  readonly code: ErrorCode;
  /** The number of the issuer at fault, where there is one. */
  declare readonly issuer?: number;
  /** The numbers of the issuers concerned, where there are several. */
  declare readonly issuers?: readonly number[];

  constructor(code: ErrorCode, message: string, { issuer, issuers, cause }: ErrorDetails = {}) {
    super(printable(message), cause === undefined ? undefined : { cause });
    this.code = code;
    if (issuer !== undefined) this.issuer = issuer;
    if (issuers !== undefined) this.issuers = [...issuers];
  }
}

export const invalid = (message: string): QuorateError =>
  new QuorateError('invalid-argument', message);

export const overLimit = (message: string): QuorateError =>
  new QuorateError('limit-exceeded', message);

export const hasCode = (error: unknown, code: ErrorCode): error is QuorateError =>
  error instanceof QuorateError && error.code === code;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
