// Gets what opens a recovery file: from the environment, or else from the user.

import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';

import { printable } from '@quorate/sdk/internal/node';
import { unwrapKey } from '@quorate/sdk/internal/wallet';

import type { Secrets } from '../recovery/file.js';

export function secretsFor(path: string): Secrets {
  const { QUORATE_SWAP_PASSPHRASE: passphrase, QUORATE_SWAP_KEYS: keys } = process.env;
  return {
    unwrap: async (wrapped) =>
      unwrapKey(wrapped, passphrase || (await ask('passphrase', path, 'QUORATE_SWAP_PASSPHRASE'))),
    keys: async () => keys?.match(/[^\s,]+/g) ?? [await ask('key', path, 'QUORATE_SWAP_KEYS')],
  };
}

async function ask(what: string, path: string, variable: string): Promise<string> {
  if (!process.stdin.isTTY)
    throw new Error(`It needs its ${what}. Set ${variable}, or run this in a terminal.`);
  // What is typed is echoed to nowhere.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  const closed = new AbortController();
  lines.once('close', () => closed.abort());
  lines.once('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  process.stderr.write(`The ${what} of ${printable(path)}: `);
  try {
    return await lines.question('', { signal: closed.signal });
  } catch {
    throw new Error(`No ${what} was given.`);
  } finally {
    lines.close();
    process.stderr.write('\n');
  }
}
