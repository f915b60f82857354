import { EventEmitter } from 'node:events';

import type { CommitteeFile } from '@quorate/sdk';
import { decodeCommitteeFile, type Epoch } from '@quorate/sdk/internal/protocol';
import type { QuorateError } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import type { NodeContext } from '../context.js';
import type { Summary } from '../store/types.js';
import { numberAmong } from '../types/card.js';
import type { IssuerStatus } from '../types/status.js';
import { EpochSigner } from './epoch-signer.js';
import { publicIdentity, withSecrets } from './identity.js';
import { issuerModule } from '../wasm.js';

/**
 * Keeps the node as its store says it should be: in the newest epoch, and apart from banned peers.
 * Ceremonies, commands and other replicas all act on a node by writing to the store.
 */
export class EpochTracker extends EventEmitter<{ changed: []; signer: [EpochSigner] }> {
  head: Epoch | undefined;
  file: CommitteeFile | undefined;
  signer: EpochSigner | undefined;
  state: IssuerStatus['state'] = 'new';
  /** The node's public keys, in hex. */
  identity = '';
  summary: Summary = { head: undefined, shares: [], bans: [], order: undefined };

  #banned = new Set<string>();
  /** Bans that the store has not taken yet, with their reasons. */
  readonly #unsaved = new Map<string, string>();
  readonly #syncs = pLimit(1);

  constructor(private readonly node: NodeContext) {
    super();
  }

  /** Resolves once all that was stored before this call is in force. */
  sync(): Promise<void> {
    return this.#syncs(() => this.#sync());
  }

  #numberOf(operator: string): number {
    return numberAmong(this.file?.issuers ?? [], { identity: operator });
  }

  /** Call it after the node's `closed` signal has fired. */
  async close(): Promise<void> {
    this.signer?.close();
    this.signer = undefined;
    await this.#syncs(() => undefined);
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
      await this.#enterEpoch();
    }
    for (const peer of lifted) {
      this.#banned.delete(peer);
      onEvent({ type: 'ban', issuer: this.#numberOf(peer), lifted: true });
    }
    for (const peer of banned) this.#exclude(peer);
    this.signer?.mesh.start();
    this.summary = summary;
  }

  async #enterEpoch(): Promise<void> {
    const { store, replica, closed, onEvent } = this.node;
    const head = (await store.tip()).at(-1);
    const file = head && (await decodeCommitteeFile(issuerModule, head.certificate));
    const { identity, issuer, signer } = await withSecrets(store, head?.digest, async (secrets) => {
      const [identity, { seed, share }] = [await publicIdentity(secrets), secrets];
      const issuer = numberAmong(file?.issuers ?? [], { identity });
      if (!head || !file || !share) return { identity, issuer };
      if (replica > 1 + (file.issuers[issuer - 1]?.replicas?.length ?? 0))
        return { identity, issuer: 0 };
      const options = { head, file, issuer, seed, share, ban: this.#ban.bind(this) };
      return { identity, issuer, signer: await EpochSigner.open(this.node, options) };
    });
    if (closed.aborted) signer?.close();
    closed.throwIfAborted();

    const old = this.signer;
    Object.assign(this, { head, file, identity, signer });
    this.state = signer ? 'serving' : !head ? 'new' : issuer > 0 ? 'lost-share' : 'retired';
    // Wallets hear of the new epoch before their requests under the old one fail.
    this.emit('changed');
    old?.close();
    if (signer) this.emit('signer', signer);
    if (head) onEvent({ type: 'epoch', epoch: head.epoch, state: this.state });
  }

  async #ban(peer: string, failure: QuorateError): Promise<void> {
    const { store, onFailure } = this.node;
    this.#unsaved.set(peer, failure.message);
    // If the store fails, the ban holds in memory and each later sync tries again.
    await store.ban(peer, failure.message).catch(onFailure);
    this.#exclude(peer);
    this.node.onError(failure);
  }

  #exclude(peer: string): void {
    this.signer?.exclude(peer);
    if (this.#banned.has(peer)) return;
    this.#banned.add(peer);
    this.node.onEvent({ type: 'ban', issuer: this.#numberOf(peer), lifted: false });
  }
}
