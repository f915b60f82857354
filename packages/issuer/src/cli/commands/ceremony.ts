// `keygen`, `reshare` and `refresh`. They only write an order and watch it: the node does the rest.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { interruption, messageOf, note, say } from '@quorate/sdk/internal/node';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import { ceremonyFailed, invalid } from '../../errors.js';
import { isPostgres } from '../../store/driver.js';
import type { Store } from '../../store/store.js';
import { isUnderWay, type Order } from '../../types/order.js';
import type { Config } from '../config/config.js';
import { requireCommittee, runningReplicas, withStore } from '../config/storage.js';
import { warn } from '../io/terminal.js';
import { describeProgress } from '../proposals/summary.js';
import { updateCopy } from './committee.js';
import { TemporaryNode } from './temporary-node.js';

type Kind = Order['kind'];

const POLL = 100;
/** A running node takes an order much sooner than this. */
const UNCLAIMED = 2_000;
/** How long after the deadline the node may take to record the failure. */
const OVERDUE = 15_000;

export function ceremony(config: Config, kind: Kind, timeout: number): Promise<void> {
  const interrupted = interruption();
  return withStore(config, async (store) => {
    const outcome = (await isDone(store, kind))
      ? 'Nothing to do'
      : await new CeremonyCommand(config, store, kind, timeout * 1000, interrupted).finish();
    const file = await requireCommittee(store);
    await updateCopy(config, file);
    say(
      `${outcome}: the committee is in epoch ${file.epoch}, with ${file.threshold} of ${file.issuers.length} issuers. Its file is ${config.committeeFile}.`,
    );
    const { head, shares } = await store.summary();
    if (config.storage.backup === undefined && shares.some(({ digest }) => digest === head?.digest))
      warn(
        'storage.backup is not set, and backups of earlier epochs are useless. Run "quorate backup" now.',
      );
  });
}

async function isDone(store: Store, kind: Kind): Promise<boolean> {
  const { head, order } = await store.summary();
  if (kind === 'refresh') await requireCommittee(store);
  if (kind === 'keygen') return head !== undefined;
  return kind === 'reshare' && order?.kind === kind && order.state === 'done';
}

class CeremonyCommand {
  #id = '';
  #temporaryNode: TemporaryNode | undefined;

  constructor(
    private readonly config: Config,
    private readonly store: Store,
    private readonly kind: Kind,
    private readonly timeout: number,
    private readonly interrupted: AbortSignal,
  ) {}

  async finish(): Promise<string> {
    const served = await this.#isServed();
    await this.#order(served);
    try {
      if (!served) await this.#startNode();
      await this.#watch();
      await this.#temporaryNode?.awaitPeers(this.interrupted);
      return 'Done';
    } catch (error) {
      // What a running node has begun is its own to finish.
      const { order } = await this.store.summary();
      await this.#temporaryNode?.issuer.close();
      if (this.#temporaryNode || order?.state === 'ordered') await this.#recordFailure(error);
      throw error;
    } finally {
      await this.#temporaryNode?.issuer.close();
    }
  }

  async #isServed(): Promise<boolean> {
    return (await runningReplicas(this.store)).some(({ replica }) => replica === 1);
  }

  /** Orders a new attempt, unless a node is `served` and has one under way. */
  async #order(served: boolean): Promise<void> {
    const { kind } = this;
    const id = randomUUID();
    const conflicts = (old: Order | undefined): boolean =>
      kind === 'refresh' ? old?.proposal !== undefined && old.state !== 'done' : old?.kind !== kind;
    const order = await this.store.updateOrder((old) => {
      if (conflicts(old) || (served && isUnderWay(old))) return old;
      const { proposal, fingerprint } = (kind !== 'refresh' && old) || {};
      const deadline = Date.now() + this.timeout;
      return { id, kind, proposal, fingerprint, state: 'ordered', deadline };
    });
    if (!order || conflicts(order)) {
      throw invalid(
        kind === 'refresh'
          ? `A refresh would outdate the approved proposal. Run "quorate ${order?.kind}" or "quorate withdraw" first.`
          : `No proposal for a ${kind} is approved. Run "quorate approve" first.`,
      );
    }
    this.#id = order.id;
    if (order.id !== id) note(`The ${kind} is already in progress.`);
  }

  async #startNode(): Promise<void> {
    if (this.config.replica !== 1)
      throw invalid(
        'Ceremonies run on replica 1, which is not running. Start it, and run this again.',
      );
    this.#temporaryNode = await TemporaryNode.start(this.config);
  }

  async #watch(): Promise<void> {
    const { store, kind, interrupted } = this;
    // A killed node's last report outlives it. On one machine, its free port gives it away sooner.
    let probeAt = isPostgres(this.config.storage.database) ? Infinity : Date.now() + UNCLAIMED;
    for (let shown = ''; ; await sleep(POLL)) {
      const { order } = await store.summary();
      if (order?.id !== this.#id) throw ceremonyFailed(`The ${kind} was withdrawn or replaced.`);
      if (order.state === 'done') return;
      if (order.failure) throw new QuorateError(order.failure.code, order.failure.message);
      const line = order.progress ? describeProgress(order.progress) : shown;
      if (line !== shown) note((shown = line));

      if (interrupted.aborted) {
        throw ceremonyFailed(
          this.#temporaryNode || order.state === 'ordered'
            ? `The ${kind} was interrupted. Run it again.`
            : `The ${kind} goes on in the running node. Run this again to watch it, or "quorate withdraw" to stop it.`,
        );
      }
      const hasStopped = this.#temporaryNode?.issuer.status().state === 'closing';
      if (Date.now() > (order.deadline ?? Infinity) + OVERDUE || hasStopped)
        throw ceremonyFailed(
          `The node did not finish the ${kind}. Check its log, and run this again.`,
        );
      if (this.#temporaryNode) continue;
      if (!(await this.#isServed())) {
        await this.#order(false);
        await this.#startNode();
      } else if (order.state === 'ordered' && Date.now() > probeAt) {
        probeAt = Infinity;
        await this.#startNode().catch(() => undefined);
      }
    }
  }

  async #recordFailure(error: unknown): Promise<void> {
    const failure = { code: 'ceremony-failed', message: messageOf(error) } as const;
    await this.store.updateOrder((order) =>
      order?.id === this.#id && order.state !== 'done' && order.failure?.message !== failure.message
        ? { ...order, state: 'failed', failure }
        : order,
    );
  }
}
