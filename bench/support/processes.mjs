// A committee whose issuers each have a process and a SQLite file.

import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Starts a script of this folder, which answers each message with one. */
export function startProcess(script, env) {
  const child = fork(new URL(script, import.meta.url), { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  return {
    async ask(message) {
      child.send(message);
      const [answer] = await Promise.race([once(child, 'message'), exited.then(() => [])]);
      if (!answer) throw new Error(`The process of ${script} ended early.`);
      return answer;
    },
    stop() {
      child.kill();
      return exited;
    },
  };
}

/** Runs `work` with a new committee's file and processes. `issuers` holds further options for each. */
export async function withCommittee({ threshold, issuers, backend = 'wasm' }, work) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'));
  const processes = issuers.map(() =>
    startProcess('issuer-process.mjs', { QUORATE_BACKEND: backend }),
  );
  const listen = ({ ask }, k) => {
    const [database, backup] = ['db', 'backup'].map((end) => join(folder, `${k}.${end}`));
    const storage = { database, backup, secret: randomUUID() };
    // The issuers share one machine's cores, so worker threads would only add hand-overs.
    return ask({ policy: 'open', rawSigning: true, threads: 0, storage, ...issuers[k] });
  };
  try {
    const terms = { threshold, issuers: await Promise.all(processes.map(listen)) };
    const [file] = await Promise.all(processes.map(({ ask }) => ask(terms)));
    return await work(file, processes);
  } finally {
    await Promise.all(processes.map(({ stop }) => stop()));
    rmSync(folder, { recursive: true });
  }
}
