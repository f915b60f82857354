// The requests under a quota that a member has authorised and not yet charged.

import { randomUUID } from 'node:crypto';

import { insert } from '../store/driver.js';
import type { Store } from '../store/store.js';

/** No session lasts longer, so the row of a replica that died counts no longer either. */
const LIFETIME = 60_000;

export interface Pending {
  /** Gives the function that takes it out again. */
  add(meter: string, ticket: string): Promise<() => void>;
  tickets(meter: string): Promise<string[]>;
}

export function ownPending(): Pending {
  const byMeter = new Map<string, Set<{ ticket: string }>>();
  return {
    add(meter, ticket) {
      const entries = byMeter.get(meter) ?? new Set();
      const entry = { ticket };
      byMeter.set(meter, entries.add(entry));
      return Promise.resolve(() => {
        entries.delete(entry);
        if (entries.size === 0) byMeter.delete(meter);
      });
    },
    tickets: (meter) => Promise.resolve([...(byMeter.get(meter) ?? [])].map((it) => it.ticket)),
  };
}

/** For replicas, which have only their store in common. */
export function sharedPending(store: Store, onFailure: (error: unknown) => void): Pending {
  return {
    async add(meter, ticket) {
      const id = randomUUID();
      const expires = Date.now() + LIFETIME;
      await store.write((sql) => insert(sql, 'issuer_pending', id, meter, ticket, expires));
      const remove = 'DELETE FROM issuer_pending WHERE id = $1 OR expires <= $2';
      return () => void store.write((sql) => sql(remove, id, Date.now())).catch(onFailure);
    },
    async tickets(meter) {
      const select = 'SELECT ticket FROM issuer_pending WHERE meter = $1 AND expires > $2';
      const rows = await store.read((sql) => sql<{ ticket: string }>(select, meter, Date.now()));
      return rows.map(({ ticket }) => ticket);
    },
  };
}
