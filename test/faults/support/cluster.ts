// Issuers in processes of their own, each on a SQLite file.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { expect, onTestFinished } from 'vitest';

import { freePort } from '../../../packages/issuer/test/support/operators.js';
import { times } from './form.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const PROGRAM = [process.execPath, '--expose-gc', '--import', here('inject.mjs'), here('node.mjs')];
const SECRET = 'a secret of this operator';

export class Node {
  folder;
  child;
  /** Gives the signal that ended the process, or else its exit code. */
  exited;
  #waiting = new Map();
  #calls = 0;

  constructor(
    public root,
    public options,
    public env = {},
  ) {
    this.folder = this.newFolder();
  }

  newFolder() {
    return mkdtempSync(join(this.root, 'node-'));
  }

  storageIn(folder) {
    const [database, backup] = ['quorate.db', 'quorate.backup'].map((name) => join(folder, name));
    return { database, secret: SECRET, backup };
  }

  /** Opens the issuer, in a new process if the last has ended. `fileBlocks` is for `ulimit -f`. */
  start({ fileBlocks = 'unlimited' } = {}) {
    if (!this.child) this.#spawn(fileBlocks);
    return this.call('open', {
      policy: 'open',
      rawSigning: { hidden: [0] },
      threads: 0,
      ...this.options,
      storage: this.storageIn(this.folder),
    });
  }

  #spawn(fileBlocks) {
    this.child = spawn('sh', ['-c', `ulimit -f ${fileBlocks} && exec "$@"`, 'sh', ...PROGRAM], {
      env: { ...process.env, ...this.env, FAULTS_FOLDER: this.root },
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.child.on('message', ({ id, ...answer }) => {
      this.#waiting.get(id)?.(answer);
      this.#waiting.delete(id);
    });
    this.exited = once(this.child, 'exit').then(([code, signal]) => {
      this.child = undefined;
      const error = { code: 'died', message: `The node ended with ${signal ?? code}.` };
      for (const settle of this.#waiting.values()) settle({ error });
      this.#waiting.clear();
      return signal ?? code;
    });
  }

  /** Calls a function of node.mjs. */
  call(name, argument = undefined) {
    return new Promise((resolve, reject) => {
      if (!this.child) throw Object.assign(new Error('The node is down.'), { code: 'died' });
      const id = this.#calls++;
      this.#waiting.set(id, ({ value, error }) =>
        error ? reject(Object.assign(new Error(error.message), error)) : resolve(value),
      );
      this.child.send({ id, name, argument }, () => undefined);
    });
  }

  /** Closes the issuer, and keeps the process for the next `start`. */
  async stop() {
    if (this.child) await this.call('close');
  }

  kill() {
    this.child?.kill('SIGKILL');
    return this.exited;
  }
}

export const callAll = (nodes, ...call) => Promise.all(nodes.map((node) => node.call(...call)));

/** Nodes without keys, which end with the test. `optionsOf` gets each one's index and port. */
export async function startNodes(count, optionsOf = (_index, _port) => ({})) {
  const root = mkdtempSync(join(tmpdir(), 'quorate-faults-'));
  const nodes = await Promise.all(
    times(count, async (index) => {
      const port = await freePort();
      const { env, ...options } = await optionsOf(index, port);
      return new Node(root, { port, ...options }, env);
    }),
  );
  onTestFinished(async () => {
    await Promise.all(nodes.map((node) => node.kill()));
    rmSync(root, { recursive: true });
  });
  await Promise.all(nodes.map((node) => node.start()));
  return nodes;
}

/** Makes the nodes a committee with a threshold of 2, and gives its file. */
export async function generateKeys(nodes, credentials = []) {
  const terms = { threshold: 2, credentials, issuers: await callAll(nodes, 'card') };
  return (await callAll(nodes, 'generateKeys', terms))[0];
}

export function allLinked(nodes) {
  const links = async () => (await callAll(nodes, 'status')).flatMap(({ links }) => links);
  return expect
    .poll(async () => (await links()).filter(({ state }) => state === 'up').length)
    .toBe(nodes.length * (nodes.length - 1));
}

/** Stops the nodes, and gives a function that starts them from copies of their present files. */
export async function snapshot(nodes) {
  const stopAll = () => Promise.all(nodes.map((node) => node.stop()));
  await stopAll();
  const originals = nodes.map(({ folder }) => folder);
  return async (started = nodes) => {
    await stopAll();
    for (const [k, node] of nodes.entries())
      cpSync(originals[k], (node.folder = node.newFolder()), { recursive: true });
    await Promise.all(started.map((node) => node.start()));
  };
}
