import { Reader, Writer } from '@quorate/sdk/internal/runtime';

import { newerRelease, RELEASE, UNKNOWN_RELEASE } from '../release.js';
import { unixTime } from '../time.js';
import type { Connection } from './connection.js';
import type { MeshLimits } from './limits.js';

/** Which part of a node a message is for. */
export const Topic = {
  ceremony: 0,
  link: 1,
  signing: 2,
  refresh: 3,
  revocation: 4,
  records: 5,
  salt: 6,
} as const;
export type Topic = (typeof Topic)[keyof typeof Topic];

interface ChannelEvents {
  message(topic: Topic, bytes: Uint8Array): void;
  close(reason: string): void;
}

/** Heartbeats are encrypted like messages, since anyone on the path could answer a ping. */
const HEARTBEAT = 255;
const TIME_BYTES = 8;
/** A peer's word on its release reaches terminals and logs, so only a plain version is taken. */
const RELEASE_FORM = /^[\w.+-]{1,32}$/;
const TOPICS: readonly Topic[] = Object.values(Topic);

/** An authenticated, encrypted and ordered channel to one peer, on a connection whose handshake is done. */
export class Channel {
  readonly peer: number;
  /** The Noise handshake hash: the same at both ends, and different for every channel. */
  readonly binding: Uint8Array;
  /** How many seconds the peer's clock was ahead of ours at its last heartbeat, if that said. */
  clockOffset: number | undefined;
  release = UNKNOWN_RELEASE;
  #silentIntervals = 0;
  #overflowed = false;

  constructor(
    private readonly connection: Connection,
    /** Which of that issuer's processes, counted from 1. */
    readonly replica: number,
    private readonly limits: MeshLimits,
  ) {
    this.peer = connection.instance.call('channelPeer', connection.handle);
    this.binding = connection.instance.call('channelBinding', connection.handle);
  }

  /** Takes over the connection. The first heartbeat tells a caller that it was accepted. */
  start(events: ChannelEvents): void {
    const { connection } = this;
    clearTimeout(connection.handshakeTimer);
    const timer = setInterval(() => this.#tick(), this.limits.heartbeatInterval);
    connection.onClose = (reason) => {
      clearInterval(timer);
      events.close(reason);
    };
    connection.onFrame = (frame) => {
      const opened = connection.instance.call('channelOpen', connection.handle, frame);
      this.#silentIntervals = 0;
      const topic = TOPICS.find((known) => known === opened.topic);
      if (topic !== undefined) events.message(topic, opened.message);
      else if (opened.topic === HEARTBEAT) this.readHeartbeat(opened.message);
      else throw newerRelease('a message of an unknown topic');
    };
    this.#sendHeartbeat();
  }

  /** It has the time, and then the release after its length. Earlier releases send less, and later ones may send more. */
  readHeartbeat(heartbeat: Uint8Array): void {
    const time = heartbeat.subarray(0, TIME_BYTES);
    if (time.length < TIME_BYTES) return;
    this.clockOffset = Number(Reader.whole(time, (reader) => reader.u64())) - Date.now() / 1000;
    const [length = 0] = heartbeat.subarray(TIME_BYTES);
    const release = String.fromCharCode(...heartbeat.subarray(1 + TIME_BYTES).subarray(0, length));
    this.release = RELEASE_FORM.test(release) ? release : UNKNOWN_RELEASE;
  }

  /** Sends up to 256 KiB. It does nothing on a closed channel, and never fires an event itself. */
  send(topic: Topic | typeof HEARTBEAT, bytes: Uint8Array): void {
    const { connection } = this;
    if (connection.closed || this.#overflowed) return;
    connection.send(connection.instance.call('channelSeal', connection.handle, topic, bytes));
    if (connection.buffered <= this.limits.bufferedBytes) return;
    this.#overflowed = true;
    // Later, so that no listener tears down the state of whoever is sending.
    queueMicrotask(() => this.close('The peer does not read what is sent to it.'));
  }

  /** Fires `close` at once, and drops output that is still buffered. The cause is not sent. */
  close(cause: unknown): void {
    this.connection.close(cause);
  }

  /** Silence is counted in ticks, not by the clock, so a stall of this process blames no peer. */
  #tick(): void {
    if (this.#silentIntervals++ < this.limits.silentIntervals) this.#sendHeartbeat();
    else this.close('The peer has gone silent.');
  }

  #sendHeartbeat(): void {
    const heartbeat = new Writer().u64(unixTime()).u8(RELEASE.length).array(Buffer.from(RELEASE));
    this.connection.attempt(() => this.send(HEARTBEAT, heartbeat.finish()));
  }
}
