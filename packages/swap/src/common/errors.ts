import { QuorateError } from '@quorate/sdk/internal/runtime';

export { hasCode, invalid } from '@quorate/sdk/internal/runtime';

export const unsafe = (message: string): QuorateError => new QuorateError('unsafe-terms', message);

/** Of a chain or its back end. */
export const failure = (message: string, cause?: unknown): QuorateError =>
  new QuorateError('chain-failed', message, { cause });

export const tooNew = (what: string): QuorateError =>
  new QuorateError('unsupported-version', `A later release wrote ${what}. Update @quorate/swap.`);

export const engineClosed = (): QuorateError =>
  new QuorateError('closed', 'The swaps are closed. Open them again.');

/** A fault as `status.problems` shows it. */
export function asProblem(cause: unknown): QuorateError {
  return cause instanceof QuorateError ? cause : failure(`A chain failed: ${String(cause)}`, cause);
}

/** A fault on one chain or leg must not keep the others from being served, so it is only noted. */
export async function reporting<T>(
  { problems }: { problems: QuorateError[] },
  work: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (cause) {
    return void problems.push(asProblem(cause));
  }
}
