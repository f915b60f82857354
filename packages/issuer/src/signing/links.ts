import { EventEmitter } from 'node:events';

import { QuorateError, readStep } from '@quorate/sdk/internal';

import type { Engine } from '../engine.js';
import { Topic, type Channel, type Mesh } from '../mesh/mesh.js';

interface Setup {
  /** The handle of the state that waits for the peer's next flight. */
  stage?: number | undefined;
  /** A peer that finishes the ceremony first sends its first flight before we can take it. */
  early?: Uint8Array | undefined;
  ready?: boolean;
}

/** Runs the OT setup on each new channel, and erases it when the channel closes. */
export class Links extends EventEmitter<{ up: [peer: number]; failed: [QuorateError] }> {
  readonly #setups = new Map<Channel, Setup>();
  #signer: number | undefined;

  constructor(
    private readonly engine: Engine,
    mesh: Mesh,
  ) {
    super();
    mesh.on('open', (channel) => {
      this.#setups.set(channel, {});
      this.#begin(channel);
    });
    mesh.on('message', (channel, topic, flight) => {
      if (topic === Topic.link) this.#receive(channel, flight);
    });
    mesh.on('close', (channel) => this.#erase(channel));
  }

  /** Starts linking, once the ceremony has given a signer. */
  start(signer: number): void {
    this.#signer = signer;
    for (const channel of this.#setups.keys()) this.#begin(channel);
  }

  /** The peers to which a link stands. */
  get peers(): number[] {
    return [...this.#setups].filter(([, { ready }]) => ready).map(([{ peer }]) => peer);
  }

  #begin(channel: Channel): void {
    const [signer, setup] = [this.#signer, this.#setups.get(channel)];
    if (signer === undefined || !setup) return;
    const { peer, binding } = channel;
    this.#advance(channel, setup, () => this.engine.call('linkOpen', signer, peer, binding));
    if (setup.early) this.#receive(channel, setup.early);
    setup.early = undefined;
  }

  #receive(channel: Channel, flight: Uint8Array): void {
    const [signer, setup] = [this.#signer, this.#setups.get(channel)];
    if (!setup) return;
    const { stage } = setup;
    if (signer !== undefined && stage !== undefined) {
      this.#advance(channel, setup, () => this.engine.call('linkReceive', signer, stage, flight));
    } else if (signer === undefined && !setup.early) {
      setup.early = flight;
    } else {
      channel.close('it sent a link message out of turn');
    }
  }

  #advance(channel: Channel, setup: Setup, round: () => Uint8Array | undefined): void {
    try {
      const packed = round();
      const step = packed && readStep(packed);
      setup.stage = step?.handle;
      setup.ready = !step;
      for (const flight of step?.messages ?? []) channel.send(Topic.link, flight);
    } catch (error) {
      if (!(error instanceof QuorateError)) throw error;
      this.emit('failed', error);
      channel.close(error.message);
    }
    if (setup.ready) this.emit('up', channel.peer);
  }

  #erase(channel: Channel): void {
    const stage = this.#setups.get(channel)?.stage;
    this.#setups.delete(channel);
    if (stage !== undefined) this.engine.call('release', stage);
    if (this.#signer !== undefined) this.engine.call('signerUnlink', this.#signer, channel.peer);
  }
}
