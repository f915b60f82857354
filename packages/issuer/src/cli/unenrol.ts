import { invalid } from '../errors.js';
import type { Config } from './config.js';
import { withStore } from './storage.js';
import { say, warn } from './terminal.js';

export async function unenrol(config: Config, account: string): Promise<void> {
  if (!(await withStore(config, (store) => store.unenrol(account))))
    throw invalid(`${account} is not enrolled here. Spell it as "quorate audit" does.`);
  say(`${account} may enrol a new wallet at this issuer.`);
  warn(
    'A new wallet has new pseudonyms. Until its old credentials expire, this account can pass for two people.',
  );
}
