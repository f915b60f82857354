// Reads an address's history from one Esplora server. Older pages are read only once.

import { failure } from '../../common/errors.js';
import { checkGenuine, hashText, unspentIn, wholeNumber } from './backend.js';
import type { HistoryEntry, Watched } from './backend.js';
import type { EsploraServer } from './esplora-server.js';
import { LruCache } from '../lru-cache.js';
import { movementsOf } from './transaction.js';

/**
 * Page sizes differ by server, so only an empty page ends the confirmed history. From so many
 * unconfirmed transactions on, they may have pushed others off the first page.
 */
const MANY_PENDING = 10;
/** A page of the largest standard transactions takes tens of megabytes. */
const MAX_PAGE_BYTES = 128 * 2 ** 20;
const PAGES_AT_ONCE = 40;
const MAX_TRANSACTIONS = 100_000;
const MAX_ESCROWS = 10_000;
const MAX_PROBES = 8;

interface EsploraTransaction {
  txid: string;
  version: number;
  locktime: number;
  vin: { txid: string; vout: number; scriptsig: string; sequence: number; witness?: string[] }[];
  vout: { scriptpubkey: string; value: number }[];
  status: { confirmed: boolean; block_height?: number; block_hash?: string };
}

/** A confirmed transaction. Its block's hash fixes all history before it, even across a reorg. */
interface Link {
  txid: string;
  block: string;
  entries: HistoryEntry[];
  /** `null` at the beginning of the history, and `undefined` until it is read. */
  older?: Link | null;
}

export class EsploraHistory {
  readonly #links = new LruCache<Map<string, Link>>(MAX_ESCROWS);
  /** mempool.space's server, where it runs on Electrum, has no route for confirmed pages. */
  #hasChainRoute = true;

  constructor(
    private readonly server: EsploraServer,
    private readonly leastDeposit: bigint,
  ) {}

  async entries(watched: Watched): Promise<HistoryEntry[]> {
    const first = await this.#firstPage(watched);
    const pending = first.filter(({ status }) => !status.confirmed);
    const entries = [
      ...(await this.#confirmed(watched, first)),
      ...pending.flatMap((tx) => this.#read(tx, watched)),
    ];
    if (pending.length < MANY_PENDING || !this.#hasChainRoute) return entries;
    return [...entries, ...(await this.#hiddenSpends(watched, entries))];
  }

  /** Reads on until it has reached the confirmed transactions, if there are any. */
  async #firstPage(watched: Watched): Promise<EsploraTransaction[]> {
    const all = await this.server.get<EsploraTransaction[]>(pathOf(watched), MAX_PAGE_BYTES);
    for (let pages = 0; all.length >= MANY_PENDING && !all.some(isConfirmed); pages++) {
      if (pages === PAGES_AT_ONCE)
        throw failure(
          `${watched.address} has too many unconfirmed transactions for ${this.server.name}. Wait for a block, or use another back end.`,
        );
      const confirmed = await this.#chainPage(watched, '');
      if (confirmed) return [...all, ...confirmed];
      const page = await this.#mixedPage(watched, hashText(all.at(-1)?.txid));
      if (page.length === 0) break;
      all.push(...page);
    }
    return all;
  }

  async #confirmed(watched: Watched, first: EsploraTransaction[]): Promise<HistoryEntry[]> {
    const newest: Pick<Link, 'older'> = {};
    this.#attach(newest, first.filter(isConfirmed), watched);
    const found: HistoryEntry[][] = [];
    const passed = new Set<string>();
    for (let [link, pages] = [newest as Partial<Link>, 0]; ;) {
      if (link.older === undefined) {
        if (++pages > PAGES_AT_ONCE)
          throw failure(
            `${watched.address} has a long history to be searched. This goes on by itself.`,
          );
        const { txid } = link as Link;
        const page =
          (await this.#chainPage(watched, `/${txid}`)) ?? (await this.#mixedPage(watched, txid));
        await this.#checkInPlace(link as Link);
        if (page.some((tx) => passed.has(tx.txid))) throw this.#cannotPage(watched);
        this.#attach(link, page.filter(isConfirmed), watched);
      }
      if (!link.older) return found.reverse().flat();
      if (found.push(link.older.entries) > MAX_TRANSACTIONS) throw this.#tooLong(watched);
      link = link.older;
      passed.add((link as Link).txid);
    }
  }

  /** After a transaction that a reorg has taken away, the server shows an empty page and no error. */
  async #checkInPlace({ txid, block }: Link): Promise<void> {
    const status = await this.server.get<EsploraTransaction['status']>(`/tx/${txid}/status`);
    if (status.block_hash !== block)
      throw failure(`${this.server.name} changed its branch while it was read. It is asked again.`);
  }

  #attach(newer: Pick<Link, 'older'>, page: EsploraTransaction[], watched: Watched): void {
    const links = this.#links.get(watched.script) ?? new Map<string, Link>();
    this.#links.set(watched.script, links);
    if (links.size > MAX_TRANSACTIONS) throw this.#tooLong(watched);
    let last = newer;
    for (const tx of page) {
      const [txid, block] = [hashText(tx.txid), hashText(tx.status.block_hash)];
      const link = links.get(txid + block) ?? { txid, block, entries: this.#read(tx, watched) };
      links.set(txid + block, link);
      last = last.older = link;
    }
    if (page.length === 0) newer.older = null;
  }

  /** Asks after the largest deposits by outpoint, since spam can push their spends off the page. */
  async #hiddenSpends(watched: Watched, entries: HistoryEntry[]): Promise<HistoryEntry[]> {
    const unspent = unspentIn(entries).sort((a, b) => Number(b.amount - a.amount));
    const found: HistoryEntry[] = [];
    for (const { outpoint } of unspent.slice(0, MAX_PROBES)) {
      const path = `/tx/${outpoint.replace(':', '/outspend/')}`;
      const spend = await this.server.get<{ spent: boolean; txid?: string }>(path);
      if (!spend.spent) continue;
      const tx = await this.server.get<EsploraTransaction>(
        `/tx/${hashText(spend.txid)}`,
        MAX_PAGE_BYTES,
      );
      found.push(...this.#read(tx, watched));
    }
    return found;
  }

  async #chainPage(watched: Watched, after: string): Promise<EsploraTransaction[] | undefined> {
    const path = `${pathOf(watched)}/chain${after}`;
    const page = this.#hasChainRoute
      ? await this.server.find<EsploraTransaction[]>(path, MAX_PAGE_BYTES)
      : undefined;
    this.#hasChainRoute = page !== undefined;
    return page;
  }

  async #mixedPage(watched: Watched, after: string): Promise<EsploraTransaction[]> {
    const page = await this.server.get<EsploraTransaction[]>(pathOf(watched), MAX_PAGE_BYTES, {
      after_txid: after,
    });
    // After the very newest transaction, the server starts from the top again.
    const repeated = page.findIndex(({ txid }) => txid === after) + 1;
    if (repeated < MANY_PENDING) return page.slice(repeated);
    throw this.#cannotPage(watched);
  }

  /** The server has ignored `after_txid`, so the other route may have been missing only briefly. */
  #cannotPage({ address }: Watched): Error {
    this.#hasChainRoute = true;
    return failure(`${this.server.name} cannot show the whole history of ${address}. Use another.`);
  }

  #read(tx: EsploraTransaction, { script }: Watched): HistoryEntry[] {
    const described = {
      id: hashText(tx.txid),
      version: tx.version,
      lockTime: tx.locktime,
      inputs: tx.vin.map(({ txid, vout, scriptsig, sequence, witness }) => ({
        txid,
        index: vout,
        script: scriptsig,
        sequence,
        witness: witness ?? [],
      })),
      outputs: tx.vout.map(({ scriptpubkey, value }) => ({
        script: scriptpubkey,
        amount: BigInt(value),
      })),
    };
    const height = tx.status.confirmed ? wholeNumber(tx.status.block_height) : undefined;
    const movements = movementsOf(described, this.leastDeposit, script);
    // Failing here lets another server answer, and keeps the falsehood out of the cache.
    checkGenuine(movements, this.server.name);
    return movements.map((movement) => ({ movement, height }));
  }

  #tooLong({ address }: Watched): Error {
    return failure(
      `${address} has over ${MAX_TRANSACTIONS} transactions. Use a node as the back end.`,
    );
  }
}

function pathOf({ address }: Watched): string {
  return `/address/${address}/txs`;
}

function isConfirmed({ status }: EsploraTransaction): boolean {
  return status.confirmed;
}
