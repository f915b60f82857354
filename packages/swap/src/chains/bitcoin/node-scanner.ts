// Searches a node's unspent outputs, which needs no old blocks. On mainnet that takes minutes
// however many scripts are asked for, so they share a scan, and it runs in the background.

import { failure } from '../../common/errors.js';
import { asFailure, hashText, wholeNumber, type HistoryEntry } from './backend.js';
import type { Position } from './node-blocks.js';
import { amountOf, NO_SUCH_METHOD, type Rpc } from './node-rpc.js';

/** In milliseconds: the longest scan, how long callers wait for one, and the pause between tries. */
const MAX_DURATION = 1_800_000;
const MAX_WAIT = 20_000;
const PAUSE = 1000;
/** A scan that failed is not tried again for so many times as long as it took. */
const BACK_OFF = 10;
const MAX_SNAPSHOTS = 10_000;

/** The unspent outputs of one script as of a block. */
export interface Snapshot extends Position {
  entries: HistoryEntry[];
}

interface Scan {
  success: boolean;
  height: number;
  bestblock: string;
  unspents: { txid: string; vout: number; scriptPubKey: string; amount: number; height: number }[];
}

export class ScanNeeded extends Error {
  constructor(readonly scripts: readonly string[]) {
    super();
  }
}

export class Scanner {
  /** Turns false once the node has said that it lacks the method, as btcd does. */
  isSupported = true;
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #wanted = new Set<string>();
  #running: Promise<boolean> | undefined;
  #fault: { error: Error; until: number } | undefined;

  constructor(
    private readonly rpc: Rpc,
    private readonly leastDeposit: bigint,
  ) {}

  /** Why no scan can be had for now. */
  get fault(): Error | undefined {
    return this.#fault && performance.now() < this.#fault.until ? this.#fault.error : undefined;
  }

  snapshotOf(script: string): Snapshot | undefined {
    return this.#snapshots.get(script);
  }

  /** Resolves once there are new snapshots or a `fault`, and rejects if that takes long. */
  async scan(scripts: readonly string[]): Promise<void> {
    for (const script of scripts) this.#wanted.add(script);
    // All wait for the same moment, so a batch is not held up once for each leg.
    this.#running ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, MAX_WAIT, false);
      void this.#run().then(() => {
        clearTimeout(timer);
        resolve(true);
      });
    });
    if (!(await this.#running))
      throw failure(
        `${this.rpc.name} is searching its unspent outputs, which takes minutes. This goes on by itself.`,
      );
  }

  async #run(): Promise<void> {
    while (this.#wanted.size > 0) {
      const [scripts, begunAt] = [[...this.#wanted], performance.now()];
      try {
        this.#keep(scripts, await this.#ask(scripts));
        for (const script of scripts) this.#wanted.delete(script);
      } catch (error) {
        const pause = this.isSupported
          ? BACK_OFF * (PAUSE + performance.now() - begunAt)
          : Infinity;
        this.#fault = { error: asFailure(error, this.rpc.name), until: performance.now() + pause };
        this.#wanted.clear();
      }
    }
    this.#running = undefined;
  }

  async #ask(scripts: readonly string[]): Promise<Scan> {
    const descriptors = scripts.map((script) => `raw(${script})`);
    for (const end = performance.now() + MAX_DURATION; ;) {
      const answer = await this.rpc.ask<Scan>(['scantxoutset', 'start', descriptors], MAX_DURATION);
      if (answer.error?.code === NO_SUCH_METHOD) {
        this.isSupported = false;
        throw failure(
          `${this.rpc.name} has pruned blocks that a swap needs, and lacks scantxoutset. Use Esplora, or a node that has the blocks.`,
        );
      }
      // A node runs one scan at a time, and another client may have begun it.
      const isBusy = answer.error?.message.includes('in progress');
      if (!isBusy || performance.now() > end) return this.rpc.resultOf(answer);
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
    }
  }

  #keep(scripts: readonly string[], { success, height, bestblock, unspents }: Scan): void {
    if (!success) throw failure(`${this.rpc.name} broke off a search. It is asked again.`);
    const position = { height: wholeNumber(height), hash: hashText(bestblock) };
    const found = new Map(scripts.map((script): [string, HistoryEntry[]] => [script, []]));
    for (const { txid, vout, scriptPubKey: script, ...output } of unspents) {
      const outpoint = `${hashText(txid)}:${wholeNumber(vout)}`;
      const amount = amountOf(output.amount);
      if (amount < this.leastDeposit) continue;
      // Only outputs that are too old to be immature become deposits this way.
      const traits = { isGenuine: true, isCoinbase: false };
      found.get(script)?.push({
        movement: { kind: 'funding', script, outpoint, amount, ...traits },
        height: wholeNumber(output.height),
      });
    }
    if (this.#snapshots.size > MAX_SNAPSHOTS) this.#snapshots.clear();
    for (const [script, entries] of found) this.#snapshots.set(script, { ...position, entries });
  }
}
