import { EventEmitter, once, setMaxListeners } from 'node:events';

import { readStep } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import { Topic, type Channel, type Mesh } from '../mesh/mesh.js';
import type { Crew, Hand } from '../threads/crew.js';
import { release } from '../threads/thread.js';
import type { Verdicts } from './verdicts.js';

const FLIGHTS = 3;
/** Members enter an epoch moments apart, so at first a missing link is worth waiting for. */
const SETTLING_TIME = 3_000;

interface Setup {
  hand: Hand;
  /** The handle of the state that waits for the peer's next flight, or 0 if there is none. */
  stage: Promise<number>;
  flights: number;
  ready: boolean;
}

/** Runs the OT setup on each new channel, and erases it when the channel closes. */
export class Links extends EventEmitter<{
  change: [channel: Channel, up: boolean, reason?: string];
  settled: [];
}> {
  readonly #setups = new Map<Channel, Setup>();
  #settling: NodeJS.Timeout | undefined;

  constructor(
    private readonly crew: Crew,
    private readonly verdicts: Verdicts,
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
    this.#settling = setTimeout(() => this.close(), SETTLING_TIME);
  }

  isUp(peer: number, replica: number): boolean {
    const channel = this.mesh.channel(peer, replica);
    return channel !== undefined && this.#setups.get(channel)?.ready === true;
  }

  /** Waits for a link that is on its way, and throws if none is. */
  async expect(peer: number, replica: number, signal: AbortSignal): Promise<void> {
    while (!this.isUp(peer, replica)) {
      if (!this.mesh.wants(peer) || (!this.#settling && !this.mesh.channel(peer, replica))) {
        throw new QuorateError('unreachable', `it has no link to issuer ${peer}.`, {
          issuer: peer,
        });
      }
      await once(this, 'settled', { signal }).catch(() => signal.throwIfAborted());
    }
  }

  /** Stops waiting for links that have not begun. */
  close(): void {
    clearTimeout(this.#settling);
    this.#settling = undefined;
    this.emit('settled');
  }

  #begin(channel: Channel): void {
    const hand = this.crew.leastBusy();
    const { peer, replica, binding } = channel;
    const opening = hand.thread.call('linkOpen', hand.signer, peer, replica, binding);
    // A thread refuses to link to a peer that it has convicted, which tells of that verdict too.
    const first = this.verdicts.inOrder([peer], opening, (step) =>
      release(hand.thread, readStep(step).handle),
    );
    this.#setups.set(channel, {
      hand,
      stage: this.#pass(channel, first),
      flights: 0,
      ready: false,
    });
  }

  #receive(channel: Channel, flight: Uint8Array): void {
    const setup = this.#setups.get(channel);
    if (!setup) return;
    if (++setup.flights > FLIGHTS) return channel.close('it sent a link message out of turn');
    const { thread, signer } = setup.hand;
    const isLast = setup.flights === FLIGHTS;
    setup.stage = setup.stage.then((stage) => {
      if (stage === 0 || !this.#setups.has(channel)) return stage;
      const step = thread.call('linkReceive', signer, stage, flight);
      // Only the last flight meets a check.
      return this.#pass(
        channel,
        isLast ? this.verdicts.inOrder([channel.peer], step, (link) => link.fill(0)) : step,
      );
    });
  }

  /** Sends a step's flight or attaches its link, and gives the next stage. */
  async #pass(channel: Channel, step: Promise<Uint8Array>): Promise<number> {
    try {
      const packed = await step;
      const { handle, messages } = readStep(packed);
      const [message = new Uint8Array()] = messages;
      if (handle !== 0) channel.send(Topic.link, message);
      else
        await this.#attach(channel, message).finally(() =>
          [packed, message].forEach((bytes) => bytes.fill(0)),
        );
      return handle;
    } catch (error) {
      this.onFailure(error);
      channel.close((error as Error).message);
      return 0;
    }
  }

  async #attach(channel: Channel, link: Uint8Array): Promise<void> {
    if (!this.#setups.has(channel)) return;
    await this.verdicts.inOrder([channel.peer], this.crew.attach(link), () => undefined);
    const setup = this.#setups.get(channel);
    if (!setup) return;
    setup.ready = true;
    this.emit('change', channel, true);
    this.emit('settled');
  }

  #erase(channel: Channel, reason: string): void {
    const setup = this.#setups.get(channel);
    if (!setup) return;
    this.#setups.delete(channel);
    this.crew.unlink(channel.peer, channel.replica);
    void setup.stage.then((stage) => release(setup.hand.thread, stage));
    if (setup.ready) this.emit('change', channel, false, reason);
    this.emit('settled');
  }
}
