// Skips a build step whose inputs are unchanged, and lets one process run it at a time.

import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { root, step } from './process.mjs';

const NOT_INPUTS = new Set(['node_modules', 'dist', 'test', 'tests', 'benches']);
const STALE_LOCK_MS = 30_000;

const state = join(root, 'target/quorate');

/** The folder that the step `name` works in. It stays until the step runs again. */
export const scratchOf = (name) => join(state, name);

/** A digest of `settings` and of the files at or under `paths`. */
export function fingerprint(paths, settings = []) {
  const hash = createHash('sha256').update(JSON.stringify(settings));
  const add = (path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    const name = relative(root, path);
    if (stats?.isFile()) hash.update(`${name}\0${stats.size}\0`).update(readFileSync(path));
    if (!stats?.isDirectory()) return;
    const names = readdirSync(path).filter((name) => !NOT_INPUTS.has(name));
    for (const name of names.sort()) add(join(path, name));
  };
  for (const path of paths) add(resolve(root, path));
  return hash.digest('hex');
}

/**
 * Runs `build(scratchFolder)` unless the last success had the same `inputs()` and its `outputs`
 * still exist. `superseding()` gives the inputs of a better build, which serves as well.
 */
export async function buildIfStale({ name, inputs, superseding = inputs, outputs, build }) {
  const stamp = join(state, `${name}.stamp`);
  const isFresh = (digest) => {
    if (![stamp, ...outputs].every((path) => existsSync(path))) return false;
    const last = readFileSync(stamp, 'utf8');
    return last === digest || last === superseding();
  };
  if (isFresh(inputs())) return;

  const scratch = scratchOf(name);
  const unlock = await lock(scratch, name);
  try {
    // Taken before the build, so that an edit made during it counts as a change.
    const digest = inputs();
    if (isFresh(digest)) return;
    for (const path of [stamp, scratch]) rmSync(path, { recursive: true, force: true });
    mkdirSync(scratch);
    await build(scratch);
    writeFileSync(stamp, digest);
  } finally {
    await unlock();
  }
}

async function lock(path, name) {
  // Imported late: on a fresh clone, this file loads before npm has installed anything.
  const { default: lockfile } = await import('proper-lockfile');
  mkdirSync(state, { recursive: true });
  for (let attempt = 0; ; attempt++) {
    try {
      return await lockfile.lock(path, { realpath: false, stale: STALE_LOCK_MS });
    } catch (error) {
      if (error.code !== 'ELOCKED') throw error;
      if (attempt === 0) step(`Waiting for another build of ${name}`);
      await sleep(500);
    }
  }
}
