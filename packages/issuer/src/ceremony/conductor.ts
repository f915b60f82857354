import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import type { CommitteeFile } from '@quorate/sdk';
import {
  checkEpoch,
  encodeCommitteeFile,
  marksOf,
  writeDefinitions,
  type Epoch,
} from '@quorate/sdk/internal/protocol';
import { QuorateError, toHex, Writer } from '@quorate/sdk/internal/runtime';
import type { WebSocket } from 'ws';

import { invalid } from '../errors.js';
import type { Backups } from '../member/backups.js';
import { signingKey, withSecrets } from '../member/card.js';
import type { CatchUp } from '../member/catch-up.js';
import { ancestorsIn } from '../member/history.js';
import { checkerOf, type NodeParts } from '../member/parts.js';
import type { Standing } from '../member/standing.js';
import { Mesh } from '../mesh/mesh.js';
import { Handover, termsOfHandover } from '../records/handover.js';
import { resume } from '../store/pause.js';
import type { Share } from '../store/types.js';
import type { Thread } from '../threads/thread.js';
import type { CeremonyProgress, Order } from './order.js';
import { checkProposal, planRefresh, type Plan, type Proposal } from './proposal.js';
import { runCeremony } from './run.js';

export const DEFAULT_TIMEOUT = 120_000;
/**
 * How far above its own a node lets others push the epoch's number. It grows with each failed
 * attempt, so that members whom a cheater has driven apart meet again, but only an operator's
 * order lifts the cap.
 */
const EPOCH_STEP = 16;
const AUTOMATIC_CAP = 256;
/** How long a failed attempt looks for a certificate that another member has completed. */
const LAST_LOOK = 2_000;

export type NewOrder = Pick<Order, 'kind' | 'proposal' | 'fingerprint' | 'automatic'>;

interface Attempt {
  order: Order;
  /** The latest stage. */
  progress: CeremonyProgress | undefined;
  /** Ends it with this reason. */
  cancel(reason: QuorateError): void;
}

/** Carries out orders, one at a time. Only an issuer's first replica has one. */
export class Conductor {
  attempt: Attempt | undefined;
  /** Settles when the attempt in progress has written its outcome. */
  idle: Promise<unknown> = Promise.resolve();
  #mesh: Mesh | undefined;
  #attempts = 0;

  constructor(
    private readonly node: NodeParts,
    private readonly standing: Standing,
    private readonly catchUp: CatchUp,
    private readonly backups: Backups,
  ) {
    standing.on('changed', () => (this.#attempts = 0));
  }

  /** Takes over a socket that was upgraded at `/ceremony`. */
  accept(socket: WebSocket): void {
    if (this.#mesh) this.#mesh.accept(socket);
    else socket.terminate();
  }

  /** Acts on the order that the store held at the last sync. */
  async tick(): Promise<void> {
    const { order } = this.standing.summary;
    if (this.attempt) {
      await this.#checkStillWanted(this.attempt, order);
    } else if (order?.state === 'ordered') {
      this.#carryOut(order, false).catch(() => undefined);
    } else if (order && order.state !== 'done' && this.#isFulfilled(order)) {
      await this.backups.tryWrite();
      await this.#update(order, { state: 'done', failure: undefined }, order.state);
    } else if (order?.state === 'running') {
      const message =
        'The ceremony was interrupted when this node stopped. Run it again on all issuers.';
      await this.#update(
        order,
        { state: 'failed', failure: { code: 'ceremony-failed', message } },
        'running',
      );
    }
  }

  /** Stores a new order and carries it out. */
  async run(
    what: NewOrder,
    timeout: number,
    onProgress?: (progress: CeremonyProgress) => void,
  ): Promise<void> {
    if (this.attempt) throw new QuorateError('busy', 'A ceremony is already running on this node.');
    const order: Order = {
      ...what,
      id: randomUUID(),
      state: 'ordered',
      deadline: Date.now() + timeout,
    };
    return this.#carryOut(order, true, onProgress);
  }

  async #checkStillWanted(attempt: Attempt, seen: Order | undefined): Promise<void> {
    if (seen?.id === attempt.order.id || attempt.order.state !== 'running') return;
    // The summary may be older than the attempt.
    const { order } = await this.node.store.summary();
    if (order?.id !== attempt.order.id)
      attempt.cancel(new QuorateError('ceremony-failed', 'The order was withdrawn.'));
  }

  #carryOut(
    order: Order,
    isNew: boolean,
    onProgress?: (progress: CeremonyProgress) => void,
  ): Promise<void> {
    const cancelled = new AbortController();
    const attempt: Attempt = {
      order,
      progress: undefined,
      cancel: (reason) => cancelled.abort(reason),
    };
    const stop = (): void => cancelled.abort();
    this.node.closed.addEventListener('abort', stop);
    this.attempt = attempt;
    const done = this.#record(attempt, isNew, cancelled.signal, onProgress).finally(() => {
      this.node.closed.removeEventListener('abort', stop);
      this.attempt = undefined;
    });
    this.idle = done.catch(() => undefined);
    return done;
  }

  /** Makes one attempt, and keeps the stored order up with it. */
  async #record(
    attempt: Attempt,
    isNew: boolean,
    signal: AbortSignal,
    onProgress?: (progress: CeremonyProgress) => void,
  ): Promise<void> {
    const { node, standing } = this;
    const order: Order = {
      ...attempt.order,
      state: 'running',
      parentEpoch: standing.head?.epoch,
      progress: undefined,
      failure: undefined,
    };
    const stored = await node.store.updateOrder((old) =>
      isNew || (old?.id === order.id && old.state === 'ordered') ? order : old,
    );
    if (stored?.id !== order.id || stored.state !== 'running') return;
    attempt.order = order;
    node.onEvent({ type: 'ceremony', kind: order.kind, state: 'running' });

    let written: Promise<unknown> = Promise.resolve();
    const report = (progress: CeremonyProgress): void => {
      attempt.progress = progress;
      // Only the latest progress is worth a write.
      written = written
        .then(async () => {
          if (attempt.progress === progress) await this.#update(order, { progress }, 'running');
        })
        .catch(node.onFailure);
      onProgress?.(progress);
    };
    try {
      await standing.sync();
      if (!this.#isFulfilled(order)) await this.#conduct(order, signal, report);
    } catch (thrown) {
      // A backup that fails is no fault of the database, and has been reported.
      if (thrown !== this.backups.failure) node.onFailure(thrown);
      if (attempt.progress?.stage === 'acknowledging' && !node.closed.aborted) {
        await standing.sync().catch(node.onFailure);
        await Promise.race([this.catchUp.run(), sleep(LAST_LOOK, undefined, { ref: false })]);
      }
      if (!this.#isFulfilled(order)) {
        const reason: unknown = signal.reason;
        const error = reason instanceof QuorateError ? reason : thrown;
        const {
          code = 'internal',
          message,
          issuer,
          issuers,
        } = error as Partial<QuorateError> & Error;
        await written;
        await this.#update(
          order,
          { state: 'failed', failure: { code, message, issuer, issuers } },
          'running',
        ).catch(node.onFailure);
        throw error;
      }
    }
    // The backup still holds the old share.
    await this.backups.tryWrite();
    await written;
    await this.#update(order, { state: 'done' }, 'running');
  }

  async #conduct(
    order: Order,
    signal: AbortSignal,
    onProgress: (progress: CeremonyProgress) => void,
  ): Promise<void> {
    const { node, standing } = this;
    const { instance, store } = node;
    const deadline = order.deadline ?? Date.now() + DEFAULT_TIMEOUT;
    const plan = await (order.proposal
      ? checkProposal(order.proposal)
      : planRefresh(this.#refreshable()));
    const parent = await this.#parentOf(plan, deadline, signal);
    const self = this.#numberIn(plan);
    if (order.proposal) await this.#checkHistory(order.proposal);
    const { shares } = await store.summary();
    const step = EPOCH_STEP * ++this.#attempts;

    // A certificate that arrives while we wait for the others means that they will not come.
    const overtaken = (): void => {
      if (this.attempt?.progress?.stage !== 'greeting' || standing.head?.digest === parent?.digest)
        return;
      this.attempt.cancel(
        new QuorateError('ceremony-failed', 'The committee has moved to another epoch meanwhile.'),
      );
    };
    standing.on('changed', overtaken);
    const certificate = await withSecrets(store, parent?.digest, async (secrets) => {
      const identity = instance.call('identityOpen', secrets.seed, secrets.share);
      try {
        const mesh = (this.#mesh = new Mesh({
          instance,
          identity,
          roster: plan.participants,
          self,
          path: 'ceremony',
        }));
        const terms = termsOfHandover(plan);
        const setting = { store, mesh, self, deadline, onFailure: node.onFailure };
        const handover =
          parent && terms && new Handover(terms, { ...setting, committee: parent.digest });
        return await runCeremony({
          thread: node.threads[0] as Thread,
          mesh,
          kind: order.kind,
          plan,
          self,
          secrets,
          signal,
          onProgress,
          highest: Math.max(0, ...shares.map(({ epoch }) => epoch)),
          tolerance: order.automatic ? Math.min(step, AUTOMATIC_CAP) : AUTOMATIC_CAP + step,
          timeout: Math.max(1, deadline - Date.now()),
          keep: (share) => this.#keep(share, handover, deadline, signal),
        });
      } finally {
        this.#mesh?.close();
        this.#mesh = undefined;
        instance.call('release', identity);
      }
    }).finally(() => standing.off('changed', overtaken));

    const epoch = await checkEpoch(checkerOf(node), certificate, parent);
    await store.adopt(parent && !standing.head ? [parent, epoch] : [epoch]);
    await standing.sync();
  }

  /** Once the others have our acknowledgement they erase their old shares, and ours is useless. */
  async #keep(
    share: Share,
    handover: Handover | undefined,
    deadline: number,
    signal: AbortSignal,
  ): Promise<void> {
    // A dealer that leaves stores only the epoch's number.
    const isLeaving = share.secret.length === 0;
    if (!isLeaving) await handover?.receive(signal);
    await this.node.store.addShare(share);
    if (isLeaving) return;
    const late = AbortSignal.timeout(Math.max(1, Math.ceil(deadline - Date.now())));
    await this.backups.write(AbortSignal.any([signal, late])).catch((error: unknown) => {
      if (error instanceof QuorateError) throw error;
      const message =
        'The ceremony ended before the new share was in storage.backup. Check its disk, and start again.';
      throw new QuorateError('ceremony-failed', message, { cause: error });
    });
  }

  #refreshable(): CommitteeFile {
    const { seat, file } = this.standing;
    if (!seat || !file) throw invalid('This node holds no share to refresh.');
    const banned = seat.links.find(({ state }) => state === 'banned');
    if (!banned) return file;
    throw invalid(
      `A refresh needs every member, and issuer ${banned.issuer} is banned. Lift the ban, or reshare without it.`,
    );
  }

  /** The plan's parent, once it is this node's newest epoch. */
  async #parentOf(
    { proposal }: Plan,
    deadline: number,
    signal: AbortSignal,
  ): Promise<Epoch | undefined> {
    const { standing } = this;
    if (!proposal.parent) {
      if (standing.head) throw invalid('This issuer already has keys.');
      return undefined;
    }
    const parent = await checkEpoch(checkerOf(this.node), encodeCommitteeFile(proposal.parent));
    if (standing.file && standing.file.keys.bbs.publicKey !== proposal.parent.keys.bbs.publicKey) {
      throw invalid(
        'The proposal is for another committee than the one that this node belongs to.',
      );
    }
    while (standing.head && standing.head.epoch < parent.epoch && Date.now() < deadline) {
      await this.catchUp.run();
      await sleep(250, undefined, { signal });
    }
    if (!standing.head || standing.head.digest === parent.digest) return parent;
    throw invalid(
      `The proposal builds on epoch ${parent.epoch}, but this node is in epoch ${standing.head.epoch}. Propose again from the current committee file.`,
    );
  }

  async #checkHistory(proposal: Proposal): Promise<void> {
    const { node } = this;
    if (!proposal.parent) return;
    const find = ancestorsIn(node.store, { check: checkerOf(node), closed: node.closed });
    const ancestors = await find(proposal.parent, proposal.credentials ?? []);
    if (ancestors.length > 0) await checkProposal(proposal, ancestors);
  }

  #numberIn({ participants }: Plan): number {
    const { identity } = this.standing;
    const listed = participants.map((participant) => toHex(participant.identity));
    if (listed.includes(identity)) return 1 + listed.indexOf(identity);
    throw invalid(
      listed.map(signingKey).includes(signingKey(identity))
        ? "The proposal lists an out-of-date card of this node. Propose again with the node's current card."
        : "The proposal lacks this node's card.",
    );
  }

  /** Whether the newest certificate is what the order asks for, whichever attempt made it. */
  #isFulfilled({ proposal, parentEpoch }: Order): boolean {
    const { file, head } = this.standing;
    if (!file || !head) return false;
    if (!proposal) return parentEpoch !== undefined && head.epoch > parentEpoch;
    const terms = ({ threshold, issuers, credentials = [] }: Omit<Proposal, 'parent'>): unknown => [
      threshold,
      issuers.map(({ url, replicas = [], identity }) => [url, replicas, signingKey(identity)]),
      toHex(writeDefinitions(new Writer(), credentials).finish()),
    ];
    const isMarked = Object.entries(proposal.selfAsserted ?? {}).every(([type, names]) =>
      names.every((name) => marksOf(file, type).includes(name)),
    );
    return (
      isMarked &&
      head.epoch > (proposal.parent?.epoch ?? 0) &&
      isDeepStrictEqual(terms(file), terms(proposal)) &&
      this.standing.state !== 'lost-share'
    );
  }

  async #update({ id, kind }: Order, change: Partial<Order>, from: Order['state']): Promise<void> {
    let changed = false as boolean;
    if (change.state) await this.node.store.write(resume);
    await this.node.store.updateOrder((order) => {
      changed = order?.id === id && order.state === from;
      return order && changed ? { ...order, ...change } : order;
    });
    const { state = from, progress, failure } = change;
    if (changed)
      this.node.onEvent({
        type: 'ceremony',
        kind,
        state,
        ...(progress && { progress }),
        ...(failure && { reason: failure.message }),
      });
  }
}
