// Running other programs, and stopping with one clear sentence.

import { spawn, spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = join(dirname(fileURLToPath(import.meta.url)), '../..');

/** A failure whose message says all that is needed, so no stack is printed. */
export class Stop extends Error {}

/** Runs a script's body and turns a `Stop` into a message and exit status 1. */
export async function main(body) {
  // A reader such as `head` has seen enough.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', ({ code }) => process.exit(code === 'EPIPE' ? 0 : 1));
  }
  try {
    await body();
  } catch (error) {
    const isUsage = String(error?.code).startsWith('ERR_PARSE_ARGS');
    const isExplained = error instanceof Stop || error?.name === 'QuorateError' || isUsage;
    console.error(isExplained ? error.message : error);
    process.exit(1);
  }
}

/** Prints one line of progress. Standard output stays free for results. */
export function step(text) {
  console.error(`> ${text}`);
}

/** What a quick command prints, or undefined if it is missing or fails. */
export function output(command, args, options = {}) {
  const result = spawnSync(command, args, { cwd: root, encoding: 'utf8', ...options });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

const children = new Set();
const terminate = () => process.exit(143);
process.on('exit', () => children.forEach((child) => child.pid && child.kill()));

/** Runs a command to its end. With `quiet`, what it prints is shown only if it fails. */
export function run(command, args, { quiet = false, ...options } = {}) {
  const stdio = quiet ? ['ignore', 'pipe', 'pipe'] : 'inherit';
  const child = spawn(command, args, { cwd: root, stdio, ...options });
  const printed = [];
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => printed.push(chunk));
  }
  if (children.size === 0) process.on('SIGTERM', terminate);
  children.add(child);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Stop(`Could not run ${command}: ${error.message}`)));
    child.on('close', (status) => {
      if (status === 0) return resolve();
      reject(new Stop(`${Buffer.concat(printed)}\n\`${command} ${args.join(' ')}\` failed.`));
    });
  }).finally(() => {
    children.delete(child);
    if (children.size === 0) process.off('SIGTERM', terminate);
  });
}

/** Waits for all, so that none is left running, and then throws the first failure. */
export async function together(tasks) {
  const failure = (await Promise.allSettled(tasks)).find(({ status }) => status === 'rejected');
  if (failure) throw failure.reason;
}

/** Runs a command that npm installed. */
export function runInstalled(name, args, options) {
  return run(join(root, 'node_modules/.bin', name), args, options);
}

/** Runs TypeScript 7. It is named by its path, since the TypeScript 5 that tools import has a `tsc` too. */
export function runTsc(args, options) {
  return run(join(root, 'node_modules/@typescript/native/bin/tsc'), args, options);
}
