import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Runs `npm start` in a process group of its own, as a terminal would, until it serves the page. */
export async function startDemo(...args: string[]) {
  const temporary = mkdtempSync(join(tmpdir(), 'quorate-start-'));
  const tidy = () => rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
  const npm = spawn('npm', ['start', '--', ...args], {
    cwd: resolve(import.meta.dirname, '../..'),
    env: { ...process.env, TMPDIR: temporary },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(npm, 'exit');
  let printed = '';
  const [, url, shopUrl] = await new Promise<string[]>((resolve, reject) => {
    for (const stream of [npm.stdout, npm.stderr]) {
      stream.on('data', (chunk) => {
        printed += chunk;
        const lines = /Wallet page: (\S+)\nExample shop: (\S+)\n/.exec(printed);
        if (lines) resolve(lines);
      });
    }
    npm.on('close', () => reject(new Error(`npm start ended early:\n${printed}`)));
  }).catch((error) => {
    tidy();
    throw error;
  });
  return {
    url,
    shopUrl,
    /** Its folder for temporary files. */
    temporary,
    exited,
    pid: npm.pid as number,
    issuerPids: [...printed.matchAll(/process (\d+)/g)].map((match) => Number(match[1])),
    printed: () => printed,
    /** Ends whatever is left of the group. */
    stop() {
      try {
        process.kill(-(npm.pid as number), 'SIGKILL');
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
      tidy();
    },
  };
}
