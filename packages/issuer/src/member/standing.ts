import { EventEmitter } from 'node:events';

import type { CommitteeFile } from '@quorate/sdk';
import { decodeCommitteeFile, type Epoch } from '@quorate/sdk/internal/protocol';
import { type QuorateError } from '@quorate/sdk/internal/runtime';

import type { IssuerStatus } from '../status.js';
import type { Summary } from '../store/types.js';
import { publicIdentity, signingKey, withSecrets } from './card.js';
import type { NodeParts } from './parts.js';
import { Seat } from './seat.js';

/**
 * Keeps the node as its store says it should be: in the newest epoch, and apart from banned peers.
 * Ceremonies, commands and other replicas all act on a node by writing to the store.
 */
export class Standing extends EventEmitter<{ changed: []; seated: [Seat] }> {
  head: Epoch | undefined;
  file: CommitteeFile | undefined;
  seat: Seat | undefined;
  state: IssuerStatus['state'] = 'new';
  /** The node's public keys, in hex. */
  identity = '';
  summary: Summary = { head: undefined, shares: [], bans: [], order: undefined };

  #banned = new Set<string>();
  /** Bans that the store has not taken yet, with their reasons. */
  readonly #unsaved = new Map<string, string>();
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor(private readonly node: NodeParts) {
    super();
  }

  /** Resolves once all that was stored before this call is in force. */
  sync(): Promise<void> {
    const synced = this.#lastInLine.then(() => this.#sync());
    this.#lastInLine = synced.catch(() => undefined);
    return synced;
  }

  numberOf(operator: string): number {
    return (
      1 + (this.file?.issuers ?? []).findIndex(({ identity }) => signingKey(identity) === operator)
    );
  }

  /** Call it after the node's `closed` signal has fired. */
  async close(): Promise<void> {
    this.seat?.close();
    this.seat = undefined;
    await this.#lastInLine;
  }

  async #sync(): Promise<void> {
    const { store, closed, onEvent } = this.node;
    closed.throwIfAborted();
    for (const [peer, reason] of this.#unsaved) {
      await store.ban(peer, reason);
      this.#unsaved.delete(peer);
    }
    const summary = await store.summary();
    const banned = new Set([...summary.bans.map(({ peer }) => peer), ...this.#unsaved.keys()]);
    const lifted = [...this.#banned].filter((peer) => !banned.has(peer));
    // A readmitted peer meets new OT state, so its earlier guesses are worth nothing.
    if (this.identity === '' || summary.head?.digest !== this.head?.digest || lifted.length > 0) {
      await this.#reseat();
    }
    for (const peer of lifted) {
      this.#banned.delete(peer);
      onEvent({ type: 'ban', issuer: this.numberOf(peer), lifted: true });
    }
    for (const peer of banned) this.#exclude(peer);
    this.seat?.mesh.start();
    this.summary = summary;
  }

  async #reseat(): Promise<void> {
    const { store, replica, closed, onEvent } = this.node;
    const head = (await store.tip()).at(-1);
    const file = head && decodeCommitteeFile(head.certificate);
    const { identity, issuer, seat } = await withSecrets(
      store,
      head?.digest,
      async ({ seed, share }) => {
        const identity = await publicIdentity({ seed, share });
        const issuer =
          1 +
          (file?.issuers ?? []).findIndex(
            (card) => signingKey(card.identity) === signingKey(identity),
          );
        if (!head || !file || !share) return { identity, issuer, seat: undefined };
        if (replica > 1 + (file.issuers[issuer - 1]?.replicas?.length ?? 0))
          return { identity, issuer: 0, seat: undefined };
        const convict = (peer: string, verdict: QuorateError): Promise<void> =>
          this.#convict(peer, verdict);
        return {
          identity,
          issuer,
          seat: await Seat.open(this.node, { head, file, issuer, seed, share, convict }),
        };
      },
    );
    if (closed.aborted) seat?.close();
    closed.throwIfAborted();

    const old = this.seat;
    Object.assign(this, { head, file, identity, seat });
    this.state = seat ? 'serving' : !head ? 'new' : issuer > 0 ? 'lost-share' : 'retired';
    // Wallets hear of the new epoch before their requests under the old one fail.
    this.emit('changed');
    old?.close();
    if (seat) this.emit('seated', seat);
    if (head) onEvent({ type: 'epoch', epoch: head.epoch, state: this.state });
  }

  async #convict(peer: string, verdict: QuorateError): Promise<void> {
    const { store, onFailure } = this.node;
    this.#unsaved.set(peer, verdict.message);
    // If the store fails, the ban holds in memory and each later sync tries again.
    await store.ban(peer, verdict.message).catch(onFailure);
    this.#exclude(peer);
    this.node.onBan(verdict);
  }

  #exclude(peer: string): void {
    this.seat?.exclude(peer);
    if (this.#banned.has(peer)) return;
    this.#banned.add(peer);
    this.node.onEvent({ type: 'ban', issuer: this.numberOf(peer), lifted: false });
  }
}
