import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { encodeMetadata, marksOf, expectDefinitions } from '@quorate/sdk/internal/protocol';
import { abortable, QuorateError, throwIfAborted } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import { ceremonyFailed } from '../errors.js';
import type { EpochTracker } from '../member/epoch-tracker.js';
import { resume } from '../store/pause.js';
import { signingKey } from '../types/card.js';
import type { CeremonyOptions, CeremonyProgress, Proposal } from '../types/ceremony.js';
import type { Order } from '../types/order.js';
import { Attempt, DEFAULT_TIMEOUT, type CeremonyContext } from './attempt.js';

/** How long a failed attempt looks for a certificate that another member has completed. */
const LAST_CATCH_UP = 2_000;

type OnProgress = CeremonyOptions['onProgress'];
export type NewOrder = Pick<Order, 'kind' | 'proposal' | 'fingerprint' | 'automatic'>;

/** Carries out orders, one at a time. Only an issuer's first replica has one. */
export class CeremonyRunner {
  attempt: Attempt | undefined;
  /** Settles when the attempt in progress has written its outcome. */
  idle: Promise<unknown> = Promise.resolve();
  #attempts = 0;

  constructor(private readonly context: CeremonyContext) {
    context.tracker.on('changed', () => (this.#attempts = 0));
    context.node.closed.addEventListener('abort', () =>
      this.attempt?.cancel(ceremonyFailed('The ceremony was cancelled on this node.')),
    );
  }

  /** Acts on the order that the store held at the last sync. */
  async tick(): Promise<void> {
    const { tracker, backups } = this.context;
    const { order } = tracker.summary;
    if (this.attempt) {
      await this.#checkStillWanted(this.attempt, order);
    } else if (order?.state === 'ordered') {
      this.#carryOut(new Attempt(this.context, order), false).catch(() => undefined);
    } else if (order && order.state !== 'done' && isFulfilled(order, tracker)) {
      await backups.tryWrite();
      await this.#update(order, { state: 'done', failure: undefined }, order.state);
    } else if (order?.state === 'running') {
      const message =
        'The ceremony was interrupted when this node stopped. Run it again on all issuers.';
      const failure = { code: 'ceremony-failed', message } as const;
      await this.#update(order, { state: 'failed', failure }, 'running');
    }
  }

  /** Stores a new order and carries it out. */
  async run(what: NewOrder, options: CeremonyOptions = {}): Promise<void> {
    const { timeout = DEFAULT_TIMEOUT, onProgress, signal } = options;
    this.context.node.closed.throwIfAborted();
    throwIfAborted(signal);
    if (this.attempt) throw new QuorateError('busy', 'A ceremony is already running on this node.');
    const [id, deadline] = [randomUUID(), Date.now() + timeout];
    const attempt = new Attempt(this.context, { ...what, id, state: 'ordered', deadline });
    try {
      await abortable(this.#carryOut(attempt, true, onProgress), signal);
    } catch (error) {
      // An aborted call ends only once its attempt has written its outcome.
      attempt.cancel(error as QuorateError);
      await this.idle;
      throw error;
    }
  }

  async #checkStillWanted(attempt: Attempt, seen: Order | undefined): Promise<void> {
    if (seen?.id === attempt.order.id || attempt.order.state !== 'running') return;
    // The summary may be older than the attempt.
    const { order } = await this.context.node.store.summary();
    if (order?.id !== attempt.order.id) attempt.cancel(ceremonyFailed('The order was withdrawn.'));
  }

  #carryOut(attempt: Attempt, isNew: boolean, onProgress?: OnProgress): Promise<void> {
    this.attempt = attempt;
    const done = this.#record(attempt, isNew, onProgress).finally(() => (this.attempt = undefined));
    this.idle = done.catch(() => undefined);
    return done;
  }

  /** Makes the attempt, and keeps the stored order up with it. */
  async #record(attempt: Attempt, isNew: boolean, onProgress?: OnProgress): Promise<void> {
    const { node, tracker, catchUp, backups } = this.context;
    const order: Order = {
      ...attempt.order,
      state: 'running',
      parentEpoch: tracker.head?.epoch,
      progress: undefined,
      failure: undefined,
    };
    const stored = await node.store.updateOrder((old) =>
      isNew || (old?.id === order.id && old.state === 'ordered') ? order : old,
    );
    if (stored?.id !== order.id || stored.state !== 'running') return;
    attempt.order = order;
    node.onEvent({ type: 'ceremony', kind: order.kind, state: 'running' });

    const writes = pLimit(1);
    const update = (change: Partial<Order>): Promise<void> =>
      this.#update(order, change, 'running');
    const report = (progress: CeremonyProgress): void => {
      attempt.progress = progress;
      // Only the latest progress is worth a write.
      writes(async () => {
        if (attempt.progress === progress) await update({ progress });
      }).catch(node.onFailure);
      onProgress?.(progress);
    };
    try {
      await tracker.sync();
      if (!isFulfilled(order, tracker)) await attempt.run(() => ++this.#attempts, report);
    } catch (thrown) {
      // A backup that fails is no fault of the database, and has been reported.
      if (thrown !== backups.failure) node.onFailure(thrown);
      const error = (attempt.signal.reason ?? thrown) as Partial<QuorateError> & Error;
      const isAbandoned = node.closed.aborted || error.code === 'closed';
      if (attempt.progress?.stage === 'acknowledging' && !isAbandoned) {
        await tracker.sync().catch(node.onFailure);
        await Promise.race([catchUp.run(), sleep(LAST_CATCH_UP, undefined, { ref: false })]);
      }
      if (!isFulfilled(order, tracker)) {
        const { code = 'internal', message, issuer, issuers } = error;
        const failure = { code, message, issuer, issuers };
        await writes(() => update({ state: 'failed', failure })).catch(node.onFailure);
        throw error;
      }
    }
    // The backup still holds the old share.
    await backups.tryWrite();
    await writes(() => update({ state: 'done' }));
  }

  async #update({ id, kind }: Order, change: Partial<Order>, from: Order['state']): Promise<void> {
    const { store, onEvent } = this.context.node;
    let changed = false as boolean;
    if (change.state) await store.write(resume);
    await store.updateOrder((order) => {
      changed = order?.id === id && order.state === from;
      return order && changed ? { ...order, ...change } : order;
    });
    const { state = from, progress, failure } = change;
    const details = { ...(progress && { progress }), ...(failure && { reason: failure.message }) };
    if (changed) onEvent({ type: 'ceremony', kind, state, ...details });
  }
}

/** Whether the newest certificate is what the order asks for, whichever attempt made it. */
function isFulfilled(
  { proposal, parentEpoch }: Order,
  { file, head, state }: EpochTracker,
): boolean {
  if (!file || !head) return false;
  if (!proposal) return parentEpoch !== undefined && head.epoch > parentEpoch;
  const terms = ({ threshold, issuers, credentials = [] }: Omit<Proposal, 'parent'>): unknown => [
    threshold,
    issuers.map(({ url, replicas = [], identity }) => [url, replicas, signingKey(identity)]),
    expectDefinitions(credentials),
  ];
  const isMarked = Object.entries(proposal.selfAsserted ?? {}).every(([type, names]) =>
    names.every((name) => marksOf(file, type).includes(name)),
  );
  return (
    isMarked &&
    encodeMetadata(file) === encodeMetadata(proposal) &&
    head.epoch > (proposal.parent?.epoch ?? 0) &&
    isDeepStrictEqual(terms(file), terms(proposal)) &&
    state !== 'lost-share'
  );
}
