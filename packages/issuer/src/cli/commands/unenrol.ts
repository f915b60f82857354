import { say } from '@quorate/sdk/internal/node';
import { hasRevocable } from '@quorate/sdk/internal/protocol';

import { invalid } from '../../errors.js';
import type { Config } from '../config/config.js';
import { committeeOf, withStore } from '../config/storage.js';
import { readingsOf } from '../io/accounts.js';
import { warn } from '../io/terminal.js';

export async function unenrol(config: Config, spelling: string): Promise<void> {
  const account = await withStore(config, async (store) => {
    if (hasRevocable((await committeeOf(store)) ?? {})) {
      throw invalid(
        'This committee has revocable cards, which must end with the old wallet. Run "quorate reset" instead.',
      );
    }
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
