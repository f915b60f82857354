// Runs programs as a user would: with Node and a shell on PATH, and no Rust.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

import { folders } from './folders.js';

const OF_THIS_RUN = /^(QUORATE_|VITEST|NODE_ENV$|TEST$|npm_(?!config_)|npm_config_local_prefix)/;

function options(cwd: string, extra: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !OF_THIS_RUN.test(name));
  const PATH = [
    join(cwd, 'node_modules/.bin'),
    join(folders.apps, 'node_modules/.bin'),
    folders.bin,
  ];
  const own = { PATH: PATH.join(delimiter), NO_COLOR: '1', NEXT_TELEMETRY_DISABLED: '1' };
  return { cwd, env: { ...Object.fromEntries(inherited), ...own, ...extra } };
}

/** What a command prints. A failure has all of its output in the message. */
export async function run(cwd: string, [command, ...args]: string[], env?: Record<string, string>) {
  try {
    return (await promisify(execFile)(command, args, options(cwd, env))).stdout.trim();
  } catch (error) {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(`${message}\n${stdout}`);
  }
}

/** Starts a server, and gives what `ready` first matches in its output. */
export async function start(
  cwd: string,
  [command, ...args]: string[],
  ready: RegExp,
  env?: Record<string, string>,
) {
  const child = spawn(command, args, { ...options(cwd, env), stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const giveUp = setTimeout(() => child.kill(), 90_000);
  let printed = '';
  const match = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        const found = ready.exec((printed += chunk));
        if (found) resolve(found[0]);
      });
    }
    exited.then(() => reject(new Error(`${command} ended early:\n${printed}`)), reject);
  }).finally(() => clearTimeout(giveUp));
  const stop = async () => {
    child.kill();
    // `next start` waits without end for a socket that the browser opened ahead and never used.
    const force = setTimeout(() => child.kill('SIGKILL'), 3_000);
    await exited.finally(() => clearTimeout(force));
  };
  return { match, stop };
}
