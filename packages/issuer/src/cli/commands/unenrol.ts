import { say } from '@quorate/sdk/internal/node';

import { invalid } from '../../errors.js';
import type { Config } from '../config/config.js';
import { withStore } from '../config/storage.js';
import { warn } from '../io/terminal.js';

export async function unenrol(config: Config, spelling: string): Promise<void> {
  const account = await withStore(config, async (store) => {
    for (const reading of readingsOf(spelling)) if (await store.unenrol(reading)) return reading;
    throw invalid(`${spelling} is not enrolled here. Spell it as "quorate audit" does.`);
  });
  say(
    `${account} may enrol a new wallet at this issuer, and from then on its old wallet gets nothing here. Every other operator runs the same command.`,
  );
  warn(
    'A new wallet has new pseudonyms. Until its old credentials expire, this account can pass for two people.',
  );
}

/** `audit` prints some accounts as JSON strings, whose quotes a shell may or may not have removed. */
function readingsOf(spelling: string): string[] {
  const parsed = [spelling, `"${spelling}"`].flatMap((text) => {
    try {
      const value: unknown = JSON.parse(text);
      return typeof value === 'string' ? [value] : [];
    } catch {
      return [];
    }
  });
  return [...new Set(spelling.startsWith('"') ? [...parsed, spelling] : [spelling, ...parsed])];
}
