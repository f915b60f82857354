import { EventEmitter, once, setMaxListeners } from 'node:events';

import { type LinkStep } from '@quorate/sdk/internal/boundary';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import pLimit, { type LimitFunction } from 'p-limit';

import { Topic, type Channel } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import type { SignerPool, ThreadSigner } from '../threads/signer-pool.js';
import { release } from '../threads/thread.js';
import type { OtChecks } from './ot-checks.js';

const FLIGHTS = 3;
/** Members enter an epoch moments apart, so at first a missing link is worth waiting for. */
const FIRST_LINK_WAIT = 3_000;

interface Setup {
  worker: ThreadSigner;
  queue: LimitFunction;
  /** Of the state that waits for the peer's next flight, or 0 if there is none. */
  handle: number;
  flights: number;
  ready: boolean;
}

/** Runs the OT setup on each new channel, and erases it when the channel closes. */
export class Links extends EventEmitter<{
  change: [channel: Channel, up: boolean, reason?: string];
  recheck: [];
}> {
  readonly #setups = new Map<Channel, Setup>();
  #firstLinkTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pool: SignerPool,
    private readonly otChecks: OtChecks,
    private readonly mesh: Mesh,
    private readonly onFailure: (error: unknown) => void,
  ) {
    super();
    setMaxListeners(0, this);
    mesh.on('open', (channel) => this.#begin(channel));
    mesh.on('message', (channel, topic, flight) => {
      if (topic === Topic.link) this.#receive(channel, flight);
    });
    mesh.on('close', (channel, reason) => this.#erase(channel, reason));
    this.#firstLinkTimer = setTimeout(() => this.close(), FIRST_LINK_WAIT);
  }

  isUp(peer: number, replica: number): boolean {
    const channel = this.mesh.channel(peer, replica);
    return channel !== undefined && this.#setups.get(channel)?.ready === true;
  }

  /** Waits for a link that is on its way, and throws if none is. */
  async expect(peer: number, replica: number, signal: AbortSignal): Promise<void> {
    while (!this.isUp(peer, replica)) {
      if (!this.mesh.wants(peer) || (!this.#firstLinkTimer && !this.mesh.channel(peer, replica))) {
        const why = this.mesh.versionOf(peer, replica).isNewer
          ? ', which runs a newer release'
          : '';
        const message = `it has no link to issuer ${peer}${why}.`;
        throw new QuorateError('unreachable', message, { issuer: peer });
      }
      await once(this, 'recheck', { signal }).catch(() => signal.throwIfAborted());
    }
  }

  /** Stops waiting for links that have not begun. */
  close(): void {
    clearTimeout(this.#firstLinkTimer);
    this.#firstLinkTimer = undefined;
    this.emit('recheck');
  }

  #begin(channel: Channel): void {
    const worker = this.pool.leastBusy();
    const { peer, replica, binding } = channel;
    const opening = worker.thread.call('linkOpen', worker.signer, peer, replica, binding);
    // A thread refuses to link to a peer that it has banned, which reveals that result too.
    const first = this.otChecks.inOrder([peer], opening, (step) =>
      release(worker.thread, step.handle ?? 0),
    );
    const setup = { worker, queue: pLimit(1), handle: 0, flights: 0, ready: false };
    this.#setups.set(channel, setup);
    void setup.queue(() => this.#advance(channel, setup, first));
  }

  #receive(channel: Channel, flight: Uint8Array): void {
    const setup = this.#setups.get(channel);
    if (!setup) return;
    const number = ++setup.flights;
    if (number > FLIGHTS) return channel.close('it sent a link message out of turn');
    const { thread, signer } = setup.worker;
    void setup.queue(async () => {
      if (setup.handle === 0 || !this.#setups.has(channel)) return;
      let step = thread.call('linkReceive', signer, setup.handle, flight);
      // Only the last flight meets a check.
      if (number === FLIGHTS)
        step = this.otChecks.inOrder([channel.peer], step, ({ bytes }) => bytes.fill(0));
      await this.#advance(channel, setup, step);
    });
  }

  /** Sends a step's flight, or attaches its link. */
  async #advance(channel: Channel, setup: Setup, step: Promise<LinkStep>): Promise<void> {
    setup.handle = 0;
    try {
      const { handle = 0, bytes } = await step;
      setup.handle = handle;
      if (handle !== 0) return channel.send(Topic.link, bytes);
      await this.#attach(channel, bytes).finally(() => bytes.fill(0));
    } catch (error) {
      this.onFailure(error);
      channel.close(error);
    }
  }

  async #attach(channel: Channel, link: Uint8Array): Promise<void> {
    if (!this.#setups.has(channel)) return;
    await this.otChecks.inOrder([channel.peer], this.pool.attach(link), () => undefined);
    const setup = this.#setups.get(channel);
    if (!setup) return;
    setup.ready = true;
    this.emit('change', channel, true);
    this.emit('recheck');
  }

  #erase(channel: Channel, reason: string): void {
    const setup = this.#setups.get(channel);
    if (!setup) return;
    this.#setups.delete(channel);
    this.pool.unlink(channel.peer, channel.replica);
    void setup.queue(() => release(setup.worker.thread, setup.handle));
    if (setup.ready) this.emit('change', channel, false, reason);
    this.emit('recheck');
  }
}
