import { QuorateError } from '@quorate/sdk/internal/runtime';

export function invalid(message: string): QuorateError {
  return new QuorateError('invalid-argument', message);
}

export function expectWhole(value: number, name: string, least: number, most = 2 ** 31 - 1): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw invalid(`${name} must be a whole number from ${least} to ${most}.`);
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
