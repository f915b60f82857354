// Gives each account's generation and handle, once the node has the salt and may trust its orders.

import { setTimeout as sleep } from 'node:timers/promises';

import type { Generation } from '@quorate/sdk/internal/boundary';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { NodeContext } from '../context.js';
import { Topic } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import { isBehind, readStanding } from '../store/revocations.js';

/** The shares and the merges come within moments of a start, or not at all. */
const READY_WAIT = 3_000;
const READY_POLL = 20;

export const BEHIND =
  'This node was restored, or has been offline for a week, so it may lack revocations. It must hear from every other issuer first. If one is gone for good, run `quorate revocations waive`.';

/** Where no type is revocable, an account stays in generation 0 and has no handle. */
export interface Account {
  name: string;
  generation: number;
  handle: Uint8Array | undefined;
}

export class Accounts {
  /** When the node last had no reason to think that it lacks an order. Unknown until the store is read. */
  mergedAt: number | undefined;
  readonly #shares: number;
  readonly #ownShare: Uint8Array;
  #salt: number | undefined;

  /** `signer` is a handle in the node's own instance. Call it before the mesh starts. */
  constructor(
    private readonly node: Pick<NodeContext, 'instance' | 'store'>,
    signer: number,
    mesh: Mesh,
  ) {
    const { instance } = node;
    const { handle, messages } = instance.call('saltBegin', signer);
    [this.#shares, this.#ownShare] = [handle, messages[0] as Uint8Array];
    const heard = new WeakSet<object>();
    mesh.on('open', (channel) => channel.send(Topic.salt, this.#ownShare));
    mesh.on('message', (channel, topic, share) => {
      if (topic !== Topic.salt) return;
      if (heard.has(channel)) return channel.close('it sent its share of the salt twice');
      heard.add(channel);
      const salt = instance.call('saltAdd', signer, this.#shares, channel.peer, share);
      share.fill(0);
      if (this.#salt === undefined) this.#salt = salt;
      else if (salt !== undefined) instance.call('release', salt);
    });
  }

  get isBehind(): boolean {
    return isBehind(this.mergedAt);
  }

  get isReady(): boolean {
    return this.hasSalt && this.mergedAt !== undefined && !this.isBehind;
  }

  get hasSalt(): boolean {
    return this.#salt !== undefined;
  }

  /** Its error sends a wallet on to other issuers. */
  async expectReady(signal: AbortSignal): Promise<void> {
    for (const deadline = performance.now() + READY_WAIT; !this.isReady; await sleep(READY_POLL)) {
      signal.throwIfAborted();
      if (performance.now() > deadline)
        throw new QuorateError('unreachable', "it has yet to get the other issuers' revocations.");
    }
  }

  /** Refuses an account that is barred. */
  async current(name: string, signal: AbortSignal): Promise<Account> {
    await this.expectReady(signal);
    const { generation, isBarred } = await this.node.store.read((sql) => readStanding(sql, name));
    if (isBarred) throw new QuorateError('refused', 'This account has been revoked.');
    return { name, generation, handle: this.handles([{ account: name, generation }])[0] };
  }

  /** It needs the salt. */
  handles(generations: readonly Generation[]): readonly Uint8Array[] {
    return this.node.instance.call('saltHandles', this.#salt ?? 0, generations);
  }

  close(): void {
    this.#ownShare.fill(0);
    for (const handle of [this.#shares, this.#salt ?? 0])
      this.node.instance.call('release', handle);
  }
}

export async function currentAccount(
  accounts: Accounts | undefined,
  name: string,
  signal: AbortSignal,
): Promise<Account> {
  return accounts ? accounts.current(name, signal) : { name, generation: 0, handle: undefined };
}
