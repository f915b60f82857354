import { QuorateError } from '@quorate/sdk/internal/runtime';

/** Puts the name of the file at fault before the message of whatever `work` throws. */
export async function within<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    throw new QuorateError(error.code, `${file}: ${error.message}`, { cause: error });
  }
}
