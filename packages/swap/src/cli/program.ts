// The commands and their help. Each loads its code only when it runs, which keeps --help quick.

import { once } from 'node:events';
import { createRequire } from 'node:module';

import { interruption, messageOf, printable, say } from '@quorate/sdk/internal/node';
import { Command, InvalidArgumentError } from 'commander';

import type { RelayOptions } from '../relay.js';
import { DEFAULT_LIMITS, expectLimits, type RelayLimits } from '../relay/limits.js';
import type { WatchOptions } from './watch.js';

const RELAY_HELP = `
Limits, with their defaults (age is in seconds, and rate in requests a second):
${Object.entries(DEFAULT_LIMITS)
  .map(([name, value]) => `  ${name}=${value}`)
  .join('\n')}

Examples:
  quorate-swap relay
  quorate-swap relay --trust-proxy --limit connections=10000`;

const WATCH_HELP = `
It asks for each file's passphrase or key, unless QUORATE_SWAP_PASSPHRASE or QUORATE_SWAP_KEYS has it.
Several keys have spaces between them.

Other users can see a command line. Give addresses that hold a password in QUORATE_SWAP_CHAINS
instead, as ID=URL with spaces between them.

Examples:
  quorate-swap watch swap.json
  quorate-swap watch a.json b.json --chain eip155:31337=http://127.0.0.1:8545
  QUORATE_SWAP_CHAINS=bitcoin:regtest=http://user:password@127.0.0.1:18443 quorate-swap watch swap.json`;

export function buildProgram(): Command {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('quorate-swap')
    .description('Relays the messages of atomic swaps, or settles swaps from their recovery files.')
    .version(version)
    .addHelpText(
      'after',
      '\nExit codes: 0 for success, 1 for a failure or a lost leg, 2 for wrong usage.',
    )
    // The parser's errors quote what was typed. Its own line breaks set a suggestion apart.
    .configureOutput({
      outputError: (text, write) =>
        write(`${printable(text.trimEnd().replace('\n(Did you', ' (Did you'))}\n`),
    })
    .exitOverride();

  program
    .command('relay')
    .description('run a relay until SIGTERM or SIGINT; put a TLS proxy in front of it')
    .option('--host <host>', 'what to bind', '127.0.0.1')
    .option('--port <port>', 'what to bind, or 0 for any', numberIn(0, 65_535, /^\d+$/), 8421)
    .option('--trust-proxy', 'count clients by the last address in X-Forwarded-For')
    .option('--limit <name=number>', 'change a limit; may be repeated', limit)
    .addHelpText('after', RELAY_HELP)
    .action(relay);
  program
    .command('watch')
    .description('claim or refund the swaps of recovery files, and wait until all have ended')
    .argument('<file...>', 'recovery files')
    .option('--chain <id=url>', "another address for a chain's back end; may be repeated", gather)
    .option('--interval <seconds>', 'between looks at the chains', numberIn(0.1, 600), 30)
    .addHelpText('after', WATCH_HELP)
    .action(async (files: string[], options: WatchOptions) =>
      (await import('./watch.js')).watch(files, options),
    );
  return program;
}

async function relay({ limit, ...options }: RelayOptions & { limit?: RelayLimits }): Promise<void> {
  const stopped = once(interruption(), 'abort');
  const { startRelay } = await import('../relay.js');
  const server = await startRelay({ ...options, limits: limit });
  say(`The relay listens on ${server.url}`);
  await stopped;
  await server.close();
}

function numberIn(least: number, most: number, form = /^\d*\.?\d+$/): (text: string) => number {
  return (text) => {
    if (form.test(text.trim()) && Number(text) >= least && Number(text) <= most)
      return Number(text);
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  };
}

function limit(text: string, earlier?: RelayLimits): RelayLimits {
  const [, name, value] = /^\s*(\w+)\s*=\s*(\d+)\s*$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be a name and a number, as in rate=500.');
  try {
    return expectLimits({ ...earlier, [name]: Number(value) });
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** Checked later, since the parser would print a faulty value, password and all. */
function gather(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
