// Decides which blocks to read for an escrow. Where they are pruned, or many and long after the
// swap, the node's unspent outputs stand in for them.

import { unspentIn, type HistoryEntry, type Watched } from './backend.js';
import { LruCache } from '../lru-cache.js';
import type { Blocks, Position, Progress } from './node-blocks.js';
import { ScanNeeded, type Scanner, type Snapshot } from './node-scanner.js';

/** A reorganisation can move a payment to a height from before the escrow was agreed. */
const LOOK_BACK = 6;
/** Reading more blocks than this takes longer than a scan. */
const FAR = 288;
/** The newest blocks are never skipped: they hold what is not yet final or mature. */
const NEWEST = 100;
/** How long after its lock a spend is looked for, if the deposit itself may be pruned. */
const SEARCH_PAST_LOCK = 2016;
const MAX_ESCROWS = 10_000;

export interface View extends Position {
  /** The height of the oldest block that is not pruned. */
  firstKept: number;
}

interface EscrowHistory extends Progress {
  /** The scan that stands in for skipped blocks. */
  basis: Position | undefined;
  /** Outpoints that the scan lacks, so that they are spent even if no spend is seen. */
  gone: Set<string>;
  /** The last block that was pruned before it could be read. */
  prunedTo: number | undefined;
}

/** Serves one call at a time. A call that throws `ScanNeeded` or `BranchChanged` can be repeated. */
export class NodeHistory {
  /** From the swap's start. */
  readonly #histories = new LruCache<EscrowHistory>(MAX_ESCROWS);
  /** From a scan. */
  readonly #balances = new LruCache<EscrowHistory>(MAX_ESCROWS);

  constructor(
    private readonly blocks: Blocks,
    private readonly scanner: Scanner,
  ) {}

  async history(
    watched: Watched,
    tip: View,
    deadline: number,
  ): Promise<{ entries: HistoryEntry[]; prunedTo: number | undefined }> {
    const history = await this.#historyOf(watched, tip);
    if (history.height < tip.firstKept - 1) {
      const snapshot = await this.#expectSnapshot(history, tip.firstKept - 1, tip);
      await this.#skip(history, tip.firstKept - 1, snapshot, tip);
      history.prunedTo = history.height;
    }
    const lastOfSwap = watched.locktime + (history.prunedTo === undefined ? 0 : SEARCH_PAST_LOCK);
    const [from, to] = [Math.max(history.height, lastOfSwap), tip.height - NEWEST];
    if (to - from > FAR && !this.scanner.fault) {
      await this.blocks.follow([history], from, tip, deadline);
      const snapshot = await this.#expectSnapshot(history, to, tip);
      // The spend of a known deposit may show y, so the search goes on until it is found.
      if (missingFrom(snapshot, history).length === 0) await this.#skip(history, to, snapshot, tip);
    }
    await this.blocks.follow([history], tip.height, tip, deadline);
    return { entries: visibleIn(history), prunedTo: history.prunedTo };
  }

  /** Gives enough of each escrow's history to tell what is unspent. */
  async balances(all: readonly Watched[], tip: View, deadline: number): Promise<HistoryEntry[][]> {
    const histories: EscrowHistory[] = [];
    const unknown: string[] = [];
    for (const watched of all) {
      const history = this.scanner.isSupported
        ? await this.#balanceOf(watched, tip)
        : await this.#historyOf(watched, tip);
      if (history) histories.push(history);
      else unknown.push(watched.script);
    }
    if (unknown.length > 0) throw this.scanner.fault ?? new ScanNeeded(unknown);
    await this.blocks.follow(histories, tip.height, tip, deadline);
    return histories.map(visibleIn);
  }

  async #historyOf(watched: Watched, tip: View): Promise<EscrowHistory> {
    const start = historyFrom(watched.script, Math.max(0, watched.since - LOOK_BACK));
    const history = this.#histories.get(keyOf(watched));
    if (history && (await this.#isOnBranch(history, tip))) return history;
    this.#histories.set(keyOf(watched), start);
    return start;
  }

  async #balanceOf(watched: Watched, tip: View): Promise<EscrowHistory | undefined> {
    const { script } = watched;
    const least = Math.max(tip.height - FAR, tip.firstKept - 1);
    const old = this.#balances.get(script);
    for (const history of [old, this.#histories.get(keyOf(watched))])
      if (history && history.height >= least && (await this.#isOnBranch(history, tip)))
        return history;
    const snapshot = await this.#snapshot(script, least, tip);
    if (!snapshot) return undefined;
    const { height, hash, entries } = snapshot;
    const history = { ...historyFrom(script, height), hash, entries: [...entries] };
    this.#balances.set(script, history);
    return history;
  }

  async #skip(history: EscrowHistory, to: number, snapshot: Snapshot, tip: View): Promise<void> {
    const hash = await this.blocks.hashAt(to, tip);
    for (const outpoint of missingFrom(snapshot, history)) history.gone.add(outpoint);
    const known = new Set(history.entries.map(({ movement }) => movement.outpoint));
    const found = snapshot.entries.filter(
      ({ movement, height = Infinity }) => height <= to && !known.has(movement.outpoint),
    );
    history.entries = [...history.entries, ...found];
    Object.assign(history, { height: to, hash, basis: snapshot });
  }

  async #expectSnapshot({ script }: EscrowHistory, least: number, tip: View): Promise<Snapshot> {
    const snapshot = await this.#snapshot(script, least, tip);
    if (snapshot) return snapshot;
    throw this.scanner.fault ?? new ScanNeeded([script]);
  }

  async #snapshot(script: string, least: number, tip: View): Promise<Snapshot | undefined> {
    const snapshot = this.scanner.snapshotOf(script);
    if (!snapshot || snapshot.height < least) return undefined;
    return snapshot.hash === (await this.blocks.hashAt(snapshot.height, tip))
      ? snapshot
      : undefined;
  }

  async #isOnBranch(history: EscrowHistory, tip: View): Promise<boolean> {
    const { basis } = history;
    const { height, hash } = basis && basis.height > history.height ? basis : history;
    return hash === undefined || hash === (await this.blocks.hashAt(height, tip));
  }
}

function keyOf({ script, since }: Watched): string {
  return `${script} ${since}`;
}

function historyFrom(script: string, height: number): EscrowHistory {
  const unread = { hash: undefined, basis: undefined, prunedTo: undefined };
  return { script, height, entries: [], gone: new Set(), ...unread };
}

/** The outpoints that look unspent, and are not. */
function missingFrom({ entries }: Snapshot, history: EscrowHistory): string[] {
  const unspent = new Set(entries.map(({ movement }) => movement.outpoint));
  return unspentIn(visibleIn(history))
    .map(({ outpoint }) => outpoint)
    .filter((outpoint) => !unspent.has(outpoint));
}

/** Leaves out a deposit whose spend was pruned, since it is neither unspent nor of a known fate. */
function visibleIn({ entries, gone }: EscrowHistory): HistoryEntry[] {
  const hidden = new Set(
    unspentIn(entries).flatMap(({ outpoint }) => (gone.has(outpoint) ? outpoint : [])),
  );
  return entries.filter(({ movement }) => !hidden.has(movement.outpoint));
}
