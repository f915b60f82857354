import { Reader, Writer } from '@quorate/sdk/internal/runtime';

import type { Connection } from './connection.js';
import type { Limits } from './limits.js';

/** Which part of a node a message is for. */
export const Topic = { ceremony: 0, link: 1, signing: 2, refresh: 3, records: 5 } as const;
export type Topic = (typeof Topic)[keyof typeof Topic];

/** An authenticated, encrypted and ordered channel to one peer. */
export interface Channel {
  readonly peer: number;
  /** Which of that issuer's processes, counted from 1. */
  readonly replica: number;
  /** The Noise handshake hash: the same at both ends, and different for every channel. */
  readonly binding: Uint8Array;
  /** How many seconds the peer's clock was ahead of ours at its last heartbeat, if that said. */
  readonly clockOffset: number | undefined;
  /** Sends up to 256 KiB. It does nothing on a closed channel, and never fires an event itself. */
  send(topic: Topic, bytes: Uint8Array): void;
  /** Fires `close` at once, and drops output that is still buffered. The reason is not sent. */
  close(reason: string): void;
}

interface ChannelEvents {
  message(topic: Topic, bytes: Uint8Array): void;
  close(reason: string): void;
}

/** Heartbeats are encrypted like messages, since anyone on the path could answer a ping. */
const HEARTBEAT = 255;
const TIME_BYTES = 8;
const TOPICS: readonly Topic[] = Object.values(Topic);

/** The channel on a connection whose handshake is done. */
export class LiveChannel implements Channel {
  readonly peer: number;
  readonly replica: number;
  readonly binding: Uint8Array;
  clockOffset: number | undefined;

  readonly #connection: Connection;
  readonly #limits: Limits;
  #silentIntervals = 0;
  #overflowed = false;

  constructor(connection: Connection, replica: number, limits: Limits) {
    this.replica = replica;
    this.#connection = connection;
    this.#limits = limits;
    this.peer = connection.instance.call('channelPeer', connection.handle);
    this.binding = connection.instance.call('channelBinding', connection.handle);
  }

  /** Takes over the connection. The first heartbeat tells a caller that it was accepted. */
  start(events: ChannelEvents): void {
    const connection = this.#connection;
    const timer = setInterval(() => {
      this.#tick();
    }, this.#limits.heartbeatInterval);
    connection.onClose = (reason) => {
      clearInterval(timer);
      events.close(reason);
    };
    connection.onFrame = (frame) => {
      const opened = connection.instance.call('channelOpen', connection.handle, frame);
      this.#silentIntervals = 0;
      const topic = TOPICS.find((known) => known === opened[0]);
      if (topic !== undefined) events.message(topic, opened.subarray(1));
      else if (opened[0] === HEARTBEAT) this.hear(opened);
      else this.close('The peer sent a message of an unknown topic.');
    };
    this.#heartbeat();
  }

  /** Reads the time from an opened heartbeat. What may follow the time is for later versions. */
  hear(heartbeat: Uint8Array): void {
    const time = heartbeat.subarray(1, 1 + TIME_BYTES);
    if (time.length < TIME_BYTES) return;
    this.clockOffset = Number(Reader.whole(time, (reader) => reader.u64())) - Date.now() / 1000;
  }

  send(topic: Topic | typeof HEARTBEAT, bytes: Uint8Array): void {
    const connection = this.#connection;
    if (connection.closed || this.#overflowed) return;
    connection.send(connection.instance.call('channelSeal', connection.handle, topic, bytes));
    if (connection.buffered > this.#limits.bufferedBytes) {
      this.#overflowed = true;
      // Later, so that no listener tears down the state of whoever is sending.
      queueMicrotask(() => {
        this.close('The peer does not read what is sent to it.');
      });
    }
  }

  close(reason: string): void {
    this.#connection.close(reason);
  }

  /** Silence is counted in ticks, not by the clock, so a stall of this process blames no peer. */
  #tick(): void {
    if (this.#silentIntervals++ < this.#limits.silentIntervals) this.#heartbeat();
    else this.close('The peer has gone silent.');
  }

  #heartbeat(): void {
    this.#connection.attempt(() => {
      this.send(HEARTBEAT, new Writer().u64(Math.floor(Date.now() / 1000)).finish());
    });
  }
}
