import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

/** Runs `npm start` in a process group of its own, as a terminal would, until it serves the page. */
export async function startDemo(...args: string[]) {
  const npm = spawn('npm', ['start', '--', ...args], {
    cwd: resolve(import.meta.dirname, '../..'),
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(npm, 'exit');
  let printed = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [npm.stdout, npm.stderr]) {
      stream.on('data', (chunk) => {
        printed += chunk;
        const line = /Wallet page: (\S+)\n/.exec(printed);
        if (line) resolve(line[1]);
      });
    }
    npm.on('close', () => reject(new Error(`npm start ended early:\n${printed}`)));
  });
  return {
    url,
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
    },
  };
}
