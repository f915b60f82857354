// All that a node must not forget. Times are in Unix milliseconds, and digests in hex.
//
// A write is durable when its promise resolves. Any fault of the database is `storage-failed`, and
// a later call tries again. Several processes may use one store at once.

import { PURPOSES, type Purpose } from '@quorate/sdk/internal/boundary';
import type { Epoch } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { StorageOptions } from '../types/options.js';
import type { Order } from '../types/order.js';
import type { IssuerStatus } from '../types/status.js';
import { readAudit, record } from './audit.js';
import { Batcher } from './batcher.js';
import { chargeAll, findObstacle } from './charges.js';
import { Database } from './database.js';
import { insert, type Sql, type Work } from './driver.js';
import { enrol, unenrol } from './enrolments.js';
import { adopt, readChain, readHead, readTip } from './epochs.js';
import { isPaused } from './pause.js';
import { seal, unseal } from './sealing.js';
import type { AuditEntry, Ban, Charge, Claim, Obstacle, Share, Summary } from './types.js';

/** Bounds how long one transaction holds the lock, and with SQLite the event loop. */
const CHARGES_PER_WRITE = 64;

const shareLabel = (epoch: number, digest: string): string => `share ${epoch} ${digest}`;

/**
 * Opens a node's store, and unless `create` is false makes it, with a new identity, if there is
 * none. Without `storage` it lives in memory.
 */
export async function openStore(storage?: StorageOptions, { create = true } = {}): Promise<Store> {
  return new Store(await Database.open(storage, create));
}

export class Store {
  readonly #charges: Batcher<Charge, Obstacle | undefined>;
  /** Each with its start, oldest first. */
  readonly #underWay = new Map<Promise<unknown>, number>();
  #closed: Promise<void> | undefined;

  constructor(private readonly database: Database) {
    this.#charges = new Batcher(CHARGES_PER_WRITE, (charges) =>
      database.write((sql) => chargeAll(sql, charges)),
    );
  }

  /** For how many milliseconds the oldest unfinished call has been waiting. */
  get delay(): number {
    const [oldest] = this.#underWay.values();
    return oldest === undefined ? 0 : performance.now() - oldest;
  }

  /** The seed of the node's identity, drawn when the store was made. */
  identitySeed(): Promise<Uint8Array> {
    return this.#whileOpen(() => Promise.resolve(this.database.seed()));
  }

  summary(): Promise<Summary> {
    return this.read(async (sql) => {
      const bans = await sql<Ban>('SELECT peer, reason, time FROM issuer_bans ORDER BY time, peer');
      return {
        head: await readHead(sql),
        shares: await sql('SELECT epoch, digest FROM issuer_shares ORDER BY epoch, digest'),
        bans: bans.map((ban) => ({ ...ban, reason: JSON.parse(ban.reason) as string })),
        order: await readOrder(sql),
      };
    });
  }

  /** Keeps a share until a later epoch is adopted. */
  async addShare({ epoch, digest, secret }: Share): Promise<void> {
    const sealed = seal(this.database.key, shareLabel(epoch, digest), secret);
    await this.write((sql) =>
      sql(
        `INSERT INTO issuer_shares VALUES ($1, $2, $3)
         ON CONFLICT (digest) DO UPDATE SET epoch = excluded.epoch, secret = excluded.secret`,
        digest,
        epoch,
        sealed,
      ),
    );
  }

  async share(digest: string): Promise<Uint8Array | undefined> {
    const [row] = await this.read((sql) =>
      sql<Omit<Share, 'digest'>>(
        'SELECT epoch, secret FROM issuer_shares WHERE digest = $1',
        digest,
      ),
    );
    if (!row) return undefined;
    const secret = unseal(this.database.key, shareLabel(row.epoch, digest), row.secret);
    if (secret) return secret;
    throw new QuorateError(
      'damaged',
      `The stored share of epoch ${row.epoch} has been altered. Restore a backup of this epoch.`,
    );
  }

  /** The chain's certificates of epochs above `after`, oldest first. */
  chain(after: number, limit: number): Promise<Epoch[]> {
    return this.read((sql) => readChain(sql, after, limit));
  }

  /** The newest certificate's parent, if it is stored, and then the newest. */
  tip(): Promise<Epoch[]> {
    return this.read(readTip);
  }

  /**
   * Makes `epochs`, each the child of the one before, the end of the chain, unless the head is as
   * high already. In the same transaction it drops the certificates that they displace (all above
   * the first one's parent), and every share of the last epoch or below but that of the last digest.
   */
  adopt(epochs: readonly Epoch[]): Promise<boolean> {
    return this.#whileOpen(async () => {
      const isAdopted = await this.database.write((sql) => adopt(sql, epochs));
      if (isAdopted) await this.database.driver.scrub();
      return isAdopted;
    });
  }

  /** Replaces the order with what `change` gives, atomically. A change of state is audited. */
  updateOrder(change: (order: Order | undefined) => Order | undefined): Promise<Order | undefined> {
    return this.write(async (sql) => {
      const old = await readOrder(sql);
      const order = change(structuredClone(old));
      if (JSON.stringify(order) === JSON.stringify(old)) return order;
      await sql('DELETE FROM issuer_order');
      if (order) await sql('INSERT INTO issuer_order VALUES (1, $1)', JSON.stringify(order));
      if (order?.id !== old?.id || order?.state !== old?.state) {
        const { id, kind, fingerprint } = order ?? old ?? {};
        const state = order?.state ?? 'withdrawn';
        const failure = state === 'failed' ? order?.failure : undefined;
        await record(sql, 'ceremony', { id, kind, fingerprint, state, failure });
      }
      return order;
    });
  }

  /** What `charge` would say now. It writes nothing. */
  obstacle(charge: Charge): Promise<Obstacle | undefined> {
    return this.read((sql) => findObstacle(sql, charge));
  }

  /** Records the nonce, the quota, the key's count and the audit entry, or none of them. */
  charge(charge: Charge): Promise<Obstacle | undefined> {
    return this.#whileOpen(() => this.#charges.add(charge));
  }

  async counts(): Promise<Record<Purpose, number>> {
    const rows = await this.read((sql) =>
      sql<{ name: Purpose; total: number }>('SELECT name, total FROM issuer_counts'),
    );
    const totals = PURPOSES.map((key) => [key, rows.find(({ name }) => name === key)?.total ?? 0]);
    return Object.fromEntries(totals) as Record<Purpose, number>;
  }

  /**
   * Binds an account to a commitment until at least `until`. If another commitment binds it past
   * `now`, nothing changes and that binding's end is returned. `committee` is the epoch's digest.
   */
  enrol(claim: Claim, committee: string | undefined): Promise<number | Obstacle | undefined> {
    return this.write(async (sql): Promise<number | Obstacle | undefined> => {
      if ((await readHead(sql))?.digest !== committee) return { cause: 'old-epoch' };
      return (await isPaused(sql, committee)) ? { cause: 'paused' } : enrol(sql, claim);
    });
  }

  /** Frees an account on its operator's word. Gives whether it was bound. */
  unenrol(account: string): Promise<boolean> {
    return this.write((sql) => unenrol(sql, account));
  }

  /** Runs queries on a snapshot, such as those of the other files in this folder. */
  read<T>(work: Work<T>): Promise<T> {
    return this.#whileOpen(() => this.database.read(work));
  }

  write<T>(work: Work<T>): Promise<T> {
    return this.#whileOpen(() => this.database.write(work));
  }

  async ban(peer: string, reason: string): Promise<void> {
    await this.#audited('banned', { peer, reason }, (sql) =>
      sql(
        'INSERT INTO issuer_bans VALUES ($1, $2, $3) ON CONFLICT (peer) DO NOTHING RETURNING 1',
        peer,
        JSON.stringify(reason),
        Date.now(),
      ),
    );
  }

  /** Gives whether the peer was banned. */
  liftBan(peer: string): Promise<boolean> {
    const statement = 'DELETE FROM issuer_bans WHERE peer = $1 RETURNING 1';
    return this.#audited('lifted', { peer }, (sql) => sql(statement, peer));
  }

  audit(after: number, limit: number): Promise<AuditEntry[]> {
    return this.read((sql) => readAudit(sql, after, limit));
  }

  /** Each replica's latest word on itself, for `quorate status`. `undefined` withdraws it. */
  report(replica: number, status: IssuerStatus | undefined): Promise<void> {
    return this.write(async (sql) => {
      await sql('DELETE FROM issuer_reports WHERE replica = $1', replica);
      if (status) await insert(sql, 'issuer_reports', replica, Date.now(), JSON.stringify(status));
    });
  }

  async reports(): Promise<{ time: number; status: IssuerStatus }[]> {
    const rows = await this.read((sql) =>
      sql<{ time: number; status: string }>(
        'SELECT time, status FROM issuer_reports ORDER BY replica',
      ),
    );
    return rows.map(({ time, status }) => ({ time, status: JSON.parse(status) as IssuerStatus }));
  }

  close(): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#underWay.keys()).then(() =>
      this.database.driver.close(),
    );
    return this.#closed;
  }

  /** Audits `change` if it gives a row, and says whether it did. */
  #audited(
    event: AuditEntry['event'],
    details: AuditEntry['details'],
    change: Work<unknown[]>,
  ): Promise<boolean> {
    return this.write(async (sql) => {
      const isChanged = (await change(sql)).length > 0;
      if (isChanged) await record(sql, event, details);
      return isChanged;
    });
  }

  async #whileOpen<T>(task: () => Promise<T>): Promise<T> {
    if (this.#closed) throw new QuorateError('closed', "The issuer's store has been closed.");
    const done = task();
    this.#underWay.set(done, performance.now());
    try {
      return await done;
    } finally {
      this.#underWay.delete(done);
    }
  }
}

async function readOrder(sql: Sql): Promise<Order | undefined> {
  const [row] = await sql<{ body: string }>('SELECT body FROM issuer_order');
  return row && (JSON.parse(row.body) as Order);
}
