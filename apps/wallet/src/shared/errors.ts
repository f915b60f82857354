import { QuorateError, type ErrorCode } from '@quorate/sdk';

export function codeOf(error: unknown): ErrorCode | undefined {
  return error instanceof QuorateError ? error.code : undefined;
}
