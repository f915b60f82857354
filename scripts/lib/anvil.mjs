// Starts a local EVM chain that cannot outlive the process that asked for it.

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';

import { Stop } from './process.mjs';

// Stands between us and anvil. Its input closes however we end, even by SIGKILL.
const KEEPER = `
  const [program, ...args] = process.argv.slice(1);
  const anvil = require('node:child_process').spawn(program, args, { stdio: ['ignore', 1, 2] });
  const stop = () => anvil.kill('SIGKILL');
  anvil.on('exit', () => process.exit());
  process.stdin.on('close', stop).resume();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
`;

/**
 * Gives `{ url, close }` once the chain listens on a free loopback port. It mines a block every
 * `blockTime` seconds, or only when told to if that is left out.
 */
export async function startAnvil({ chainId = 31337, blockTime } = {}) {
  const mining = blockTime === undefined ? ['--no-mining'] : ['--block-time', String(blockTime)];
  const args = ['--host', '127.0.0.1', '--port', '0', '--chain-id', String(chainId), ...mining];
  const keeper = spawn(process.execPath, ['--eval', KEEPER, findAnvil(), ...args]);
  const ended = new Promise((resolve) => keeper.on('close', resolve));
  let complaints = '';
  keeper.stderr.on('data', (chunk) => (complaints = (complaints + chunk).slice(-2000)));

  const address = await new Promise((resolve, reject) => {
    keeper.on('error', reject);
    ended.then(() => reject(new Stop(`anvil did not start.\n${complaints}`)));
    const lines = createInterface({ input: keeper.stdout });
    lines.on('line', (line) => {
      const match = /Listening on (127\.0\.0\.1:\d+)/.exec(line);
      if (!match) return;
      lines.close();
      // anvil logs every request, and would block on a full pipe.
      keeper.stdout.resume();
      resolve(match[1]);
    });
  });
  return {
    url: `http://${address}`,
    async close() {
      keeper.stdin.destroy();
      await ended;
    },
  };
}

/** The program itself: npm's wrapper around it would be one more process to leave behind. */
function findAnvil() {
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`@foundry-rs/anvil-${platform}/bin/anvil`);
  } catch {
    throw new Stop(`anvil is not installed for ${platform}. Run \`npm install\`.`);
  }
}
