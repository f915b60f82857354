import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

import { memoryStore, Wallet } from '@quorate/sdk';
import { interruption, messageOf, note, say, UsageError } from '@quorate/sdk/internal/node';

import type { SwapStatus } from '../api/status.js';
import { Swaps } from '../api/swaps.js';
import type { Chain } from '../chains/driver.js';
import { randomHex } from '../protocol/keys.js';
import type { SwapState } from '../protocol/state.js';
import { decodeRecovery, encodeRecovery } from '../recovery/file.js';
import { watcherKey } from '../recovery/key.js';
import { mergeCopy, separated } from '../recovery/merge.js';
import { chainOf, readAddresses } from './chains.js';
import { Report } from './report.js';
import { secretsFor } from './secrets.js';

const VARIABLE = 'QUORATE_SWAP_CHAINS';
/** Just enough for `decodeRecovery` to see that a file is too large. */
const MAX_READ = 16 * 2 ** 20;
/** Milliseconds for the first connection to the relay. */
const CONNECT_TIME = 3000;

export interface WatchOptions {
  chain?: string[];
  /** In seconds. */
  interval: number;
}

interface Job {
  path: string;
  /** What all the files that were given for it know together. */
  swap: SwapState;
  chains: Chain[];
}

/** A file at fault fails the command at the end, so that it does not leave the others unwatched. */
export async function watch(
  paths: string[],
  { chain = [], interval }: WatchOptions,
): Promise<void> {
  const given = readAddresses(chain, '--chain');
  const inherited = readAddresses(process.env[VARIABLE]?.match(/\S+/g) ?? [], VARIABLE);
  const faulty = new Set<string>();
  const attempt = <T>(path: string, work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      note(`error: ${path}: ${messageOf(error)}`);
      faulty.add(path);
      return undefined;
    });

  const jobs = new Map<string, Job>();
  for (const path of paths) {
    const job = await attempt(path, readJob(path, new Map([...inherited, ...given])));
    if (!job) continue;
    const swap = separated(job.swap, jobs.get(job.swap.id)?.swap);
    const earlier = jobs.get(swap.id);
    jobs.set(swap.id, {
      ...(earlier ?? job),
      swap: earlier ? mergeCopy(earlier.swap, swap) : swap,
    });
  }
  const ids = new Set([...jobs.values()].flatMap(({ chains }) => chains.map(({ id }) => id)));
  const stray = [...given.keys()].find((id) => !ids.has(id));
  if (stray !== undefined && faulty.size === 0)
    throw new UsageError(`No file has the chain ${stray}. They have: ${[...ids].join(', ')}.`);

  const ends = await Promise.race([
    Promise.all([...jobs.values()].map((job) => attempt(job.path, follow(job, interval)))),
    once(interruption(), 'abort').then(() => undefined),
  ]);
  if (!ends)
    throw new Error('Stopped before the end. The deadlines go on, so run this again soon.');
  const lost = ends.flatMap((end) => end?.legs ?? []).filter(({ stage }) => stage === 'lost');
  if (lost.length > 0)
    throw new Error(`Legs lost: ${lost.length}. The other party took both escrows.`);
  if (faulty.size > 0) throw new Error(`Not settled: ${[...faulty].join(', ')}.`);
  say('Every swap has ended.');
}

async function readJob(path: string, addresses: ReadonlyMap<string, string>): Promise<Job> {
  const file = await buffer(createReadStream(path, { end: MAX_READ }));
  const { chains: sources, swap } = await decodeRecovery(file, secretsFor(path));
  const chains = await Promise.all(sources.map((source) => chainOf(source, addresses)));
  return { path, swap, chains };
}

/** Each swap gets its own engine, since two may name different back ends for one chain. */
async function follow({ path, swap, chains }: Job, interval: number): Promise<SwapStatus> {
  say(`${path} holds the ${swap.role}'s side of swap ${swap.id}.`);
  const hasPreSignatures = swap.legs.every(
    ({ locks, rounds }) => !locks || rounds.at(-1)?.preSignatures.theirs,
  );
  const report = new Report(chains);
  const swaps = await Swaps.open({
    wallet: await Wallet.open({ passphrase: randomHex(32), store: memoryStore() }),
    chains,
    pollInterval: interval * 1000,
    onChange: (status) => report.show(status),
  });
  try {
    const fileKey = watcherKey(swap.seed);
    const watched = await swaps.restore(encodeRecovery(swap, chains, fileKey), fileKey);
    if (!hasPreSignatures) setTimeout(() => report.warnOfRelay(watched.status), CONNECT_TIME);
    return await watched.finished();
  } finally {
    await swaps.close();
  }
}
