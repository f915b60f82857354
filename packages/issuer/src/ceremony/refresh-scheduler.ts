// Starts refreshes on a schedule, calls the other members to them, and answers their calls.
//
// A frame is CALL, or DECLINE and a reason. A call proves nothing but that a member wants a
// refresh: this node deals only if its own options allow it, and only to the present roster.

import { ceremonyFailed } from '../errors.js';
import type { Backups } from '../member/backups.js';
import type { EpochTracker } from '../member/epoch-tracker.js';
import { Topic, type Channel } from '../mesh/channel.js';
import type { IssuerEvent } from '../types/events.js';
import type { RefreshOptions } from '../types/options.js';
import type { CeremonyRunner } from './runner.js';

const [CALL, DECLINE] = [0, 1];
const REASONS = [
  'its configuration joins no refresh that another member starts',
  'its operator has approved another ceremony',
  'it has joined too many refreshes lately',
  'it has no storage.backup to write its new share to',
  'it cannot write its backup',
] as const;

const HOUR = 3_600_000;
/** Each refresh renews all links and lengthens the chain, so no member may call them at will. */
const MAX_JOINS_PER_HOUR = 12;
/** Acknowledged shares are kept until an epoch completes. */
const MAX_PENDING_SHARES = 64;
const LONGEST_RETRY = 600_000;

export class RefreshScheduler {
  /** Whether the attempt in progress is one that another member called. */
  #joined = false;
  #joins: number[] = [];
  #scheduledAt = -Infinity;
  #loggedAt = -Infinity;

  constructor(
    private readonly options: RefreshOptions,
    private readonly tracker: EpochTracker,
    private readonly runner: CeremonyRunner,
    private readonly backups: Pick<Backups, 'status'>,
    private readonly onEvent: (event: IssuerEvent) => void,
  ) {
    tracker.on('signer', ({ mesh }) =>
      mesh.on('message', (channel, topic, frame) => {
        if (topic === Topic.refresh) this.#receive(channel, frame);
      }),
    );
  }

  tick(): void {
    const { attempt } = this.runner;
    const { signer, summary } = this.tracker;
    if (!signer) return;
    if (
      attempt?.order.kind === 'refresh' &&
      attempt.progress?.stage === 'greeting' &&
      !this.#joined
    ) {
      for (const peer of attempt.progress.waitingFor)
        signer.mesh.channel(peer)?.send(Topic.refresh, Uint8Array.of(CALL));
    }
    const period = (this.options.every ?? Infinity) * 1000;
    const due = Date.now() - (summary.head?.since ?? Infinity) >= period;
    const rested = performance.now() - this.#scheduledAt >= Math.min(period, LONGEST_RETRY);
    if (due && rested && !attempt && !this.#awaitsOther()) {
      this.#scheduledAt = performance.now();
      if (this.backups.status.reason === undefined) void this.#start();
      else this.#logBackupFault();
    }
  }

  #receive(channel: Channel, [type, reason = 0]: Uint8Array): void {
    const { attempt } = this.runner;
    const refreshing = attempt?.order.kind === 'refresh';
    if (type === DECLINE && refreshing && attempt.progress?.stage === 'greeting') {
      const message = `The refresh failed: issuer ${channel.peer} declined, as ${REASONS[reason] ?? 'its newer release has a reason that this one does not know'}. Ask its operator to run the refresh too.`;
      attempt.cancel(ceremonyFailed(message, { issuers: [channel.peer] }));
    } else if (type === CALL && !refreshing && !this.#isFinishing()) {
      this.#answer(channel);
    }
  }

  #answer(channel: Channel): void {
    this.#joins = this.#joins.filter((time) => performance.now() - time < HOUR);
    const { state } = this.backups.status;
    const reason = [
      this.options.join === false,
      this.runner.attempt !== undefined || this.#awaitsOther(),
      this.#joins.length >= MAX_JOINS_PER_HOUR ||
        this.tracker.summary.shares.length >= MAX_PENDING_SHARES,
      state === 'unset',
      state === 'failing',
    ].indexOf(true);
    if (reason >= 0) this.#logBackupFault();
    if (reason >= 0) return channel.send(Topic.refresh, Uint8Array.of(DECLINE, reason));
    this.#joins.push(performance.now());
    this.#joined = true;
    void this.#start().finally(() => (this.#joined = false));
  }

  /** Tells the log if the backup is in the way, but not as often as a peer likes. */
  #logBackupFault(): void {
    const { reason } = this.backups.status;
    if (reason === undefined || performance.now() - this.#loggedAt < LONGEST_RETRY) return;
    this.#loggedAt = performance.now();
    this.onEvent({ type: 'ceremony', kind: 'refresh', state: 'failed', reason });
  }

  /** A ceremony has made the newest epoch, and its order is about to say so. The call comes again. */
  #isFinishing(): boolean {
    const { order, head } = this.tracker.summary;
    return order?.state === 'running' && order.parentEpoch !== head?.epoch;
  }

  /** A refresh would outdate a proposal that the operator has approved, or is about to try again. */
  #awaitsOther(): boolean {
    const { order } = this.tracker.summary;
    if (!order?.proposal || order.state === 'done') return false;
    return order.state !== 'failed' || Date.now() < (order.deadline ?? 0) + HOUR;
  }

  /** The runner stores and reports the outcome. */
  #start(): Promise<void> {
    return this.runner.run({ kind: 'refresh', automatic: true }).catch(() => undefined);
  }
}
