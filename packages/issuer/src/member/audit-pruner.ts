import type { NodeContext } from '../context.js';
import { lastUnprunedEntry, pruneAudit } from '../store/retention.js';

/** In seconds. It outlasts a credential of the default validity. */
const DEFAULT_RETENTION = 400 * 86_400;
/** Milliseconds between looks for entries that have grown old. */
const INTERVAL = 600_000;

/**
 * Keeps the audit log to its retention. Unless the operator has set one, entries from before the
 * node first ran with a pruner stay for good: they were written with no end in sight.
 */
export class AuditPruner {
  #after: number | undefined;
  #deleted = 0;
  #due = -Infinity;

  constructor(
    private readonly node: Pick<NodeContext, 'store' | 'onEvent'>,
    private readonly retention: number | 'forever' | undefined,
  ) {}

  /** Does one short step. `isClockRight` must rest on other issuers: a wrong clock could prune all. */
  async tick(isClockRight: boolean): Promise<void> {
    const { node, retention } = this;
    if (retention === 'forever') return;
    const after = (this.#after ??=
      retention === undefined ? await node.store.write(lastUnprunedEntry) : 0);
    if (!isClockRight || performance.now() < this.#due) return;
    const before = Date.now() - (retention ?? DEFAULT_RETENTION) * 1000;
    const { deleted, next } = await node.store.write((sql) => pruneAudit(sql, after, before));
    this.#deleted += deleted;
    if (next > after) return void (this.#after = next);
    if (this.#deleted > 0) node.onEvent({ type: 'audit-pruned', entries: this.#deleted });
    [this.#deleted, this.#due] = [0, performance.now() + INTERVAL];
  }
}
