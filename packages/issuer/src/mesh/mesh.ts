import { EventEmitter } from 'node:events';

import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { messageOf } from '@quorate/sdk/internal/node';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { WebSocket } from 'ws';

import { newerRelease, UNKNOWN_RELEASE } from '../release.js';
import type { Member } from '../types/card.js';
import type { WasmInstance } from '../wasm.js';
import { Channel, type Topic } from './channel.js';
import { Connection, OTHER_VERSION_CLOSE } from './connection.js';
import { answer, dial } from './handshake.js';
import { LIMITS, type MeshLimits } from './limits.js';
import { ReconnectLimiter } from './reconnect-limiter.js';

export const NEWER_CALLER =
  'A caller sent a handshake of an unknown version. If it is an issuer, it runs a newer release. Update @quorate/issuer.';

interface MeshOptions {
  instance: WasmInstance;
  /** The handle of this node's identity. It stays the caller's. */
  identity: number;
  roster: readonly Member[];
  /** This node's number in the roster, from 1. */
  self: number;
  /** Which of that issuer's replicas this is: 1 unless given. */
  replica?: number;
  /** Where peers listen for this mesh: `peer` unless given. */
  path?: 'peer' | 'ceremony';
  limits?: Partial<MeshLimits>;
}

interface MeshEvents {
  /** Comes before any message of the channel, and after the `close` of the one that it replaces. */
  open: [channel: Channel];
  message: [channel: Channel, topic: Topic, bytes: Uint8Array];
  close: [channel: Channel, reason: string];
  /** One attempt to dial a peer failed. Another will follow. */
  unreachable: [peer: number, reason: string];
  /** Comes before the `close` or `unreachable` that a newer release causes, and not again until a channel has opened. */
  newer: [report: { issuer?: number; replica?: number; reason: string }];
}

interface Peer {
  readonly number: number;
  readonly replica: number;
  /** Where to dial, if that is this node's task. */
  readonly address: URL | undefined;
  readonly limiter: ReconnectLimiter;
  /** As its last channel said. */
  release: string;
  isNewer: boolean;
  channel?: Channel | undefined;
  attempt?: Connection;
  redial?: NodeJS.Timeout;
}

/**
 * Keeps one channel to each replica of each other issuer. Of two issuers, the one with the lower number dials.
 * A listener that throws closes the channel that its event was about, and nothing else.
 */
export class Mesh extends EventEmitter<MeshEvents> {
  readonly instance: WasmInstance;
  readonly #endpoint: number;
  readonly #limits: MeshLimits;
  readonly #replica: number;
  /** The replicas of each peer that is not excluded. */
  readonly #peers = new Map<number, Peer[]>();
  /** Incoming connections that are not yet authenticated, oldest first. */
  readonly #pending = new Set<Connection>();
  #state: 'new' | 'running' | 'closed' = 'new';
  /** Whether a handshake of an unknown version has come. Anybody can send one, so it is told only once. */
  hasNewerCaller = false;

  constructor(options: MeshOptions) {
    super();
    const { instance, identity, roster, self, replica = 1, path = 'peer', limits } = options;
    this.instance = instance;
    this.#limits = { ...LIMITS, ...limits };
    this.#replica = replica;
    for (const [index, { url, replicas = [] }] of roster.entries()) {
      const number = index + 1;
      if (number === self) continue;
      const ends = [url, ...replicas].map((each, k) => ({
        number,
        replica: k + 1,
        address: number > self ? peerAddress(each, path, number) : undefined,
        limiter: new ReconnectLimiter(this.#limits),
        release: UNKNOWN_RELEASE,
        isNewer: false,
      }));
      this.#peers.set(number, ends);
    }
    const identities = roster.map((member) => member.identity);
    this.#endpoint = instance.call('endpointOpen', identity, identities, self);
  }

  /** Begins to dial and to accept. Add listeners first. */
  start(): void {
    if (this.#state !== 'new') return;
    this.#state = 'running';
    for (const peer of [...this.#peers.values()].flat()) this.#dial(peer);
  }

  /** Takes over a socket that was upgraded at this mesh's path. */
  accept(socket: WebSocket): void {
    const timeout = this.#limits.handshakeTimeout;
    const connection: Connection = new Connection(this.instance, socket, timeout, () => {
      this.#pending.delete(connection);
      if (!connection.isNewer || this.hasNewerCaller) return;
      this.hasNewerCaller = true;
      this.#announce('newer', { reason: NEWER_CALLER });
    });
    if (this.#state !== 'running' || socket.extensions !== '')
      return connection.close('The socket is not wanted.');
    // The oldest goes, since refusing the newest would let idle sockets lock the peers out.
    const [oldest] = this.#pending;
    if (this.#pending.size >= this.#limits.pendingHandshakes) oldest?.close('Too many handshakes.');
    this.#pending.add(connection);
    answer(connection, this.#endpoint, this.#replica, (caller) => {
      this.#pending.delete(connection);
      this.#open(connection, caller);
    });
  }

  channel(peer: number, replica = 1): Channel | undefined {
    return this.#peers.get(peer)?.[replica - 1]?.channel;
  }

  get channels(): Channel[] {
    return [...this.#peers.values()].flat().flatMap(({ channel }) => channel ?? []);
  }

  /** What is known of a peer's release, also while no channel to it is open. */
  versionOf(number: number, replica = 1): Pick<Peer, 'release' | 'isNewer'> {
    const peer = this.#peers.get(number)?.[replica - 1];
    const release = (peer?.channel ?? peer)?.release ?? UNKNOWN_RELEASE;
    return { release, isNewer: peer?.isNewer ?? false };
  }

  /** Whether a channel to this peer may yet open. */
  wants(peer: number): boolean {
    return this.#state !== 'closed' && this.#peers.has(peer);
  }

  /** Closes the channels to a peer, and neither dials nor accepts it again. */
  exclude(peer: number): void {
    this.#drop(peer, 'The peer is excluded.');
  }

  /** Closes every channel, and leaves no timer, socket or handle behind. */
  close(reason = 'This issuer is closing.'): void {
    if (this.#state === 'closed') return;
    this.#state = 'closed';
    for (const connection of this.#pending) connection.close(reason);
    for (const peer of this.#peers.keys()) this.#drop(peer, reason);
    this.instance.call('release', this.#endpoint);
  }

  #drop(number: number, reason: string): void {
    const replicas = this.#peers.get(number) ?? [];
    this.#peers.delete(number);
    for (const peer of replicas) {
      clearTimeout(peer.redial);
      peer.attempt?.close(reason);
      peer.channel?.close(reason);
    }
  }

  #isWanted(peer: Peer): boolean {
    return this.#state === 'running' && this.#peers.has(peer.number);
  }

  #dial(peer: Peer): void {
    if (!peer.address) return;
    const options = { perMessageDeflate: false, maxPayload: MAX_PEER_FRAME };
    const socket = new WebSocket(peer.address, options);
    socket.on('close', (code) => {
      if (code === OTHER_VERSION_CLOSE && !peer.channel)
        connection.close(newerRelease('a refusal of this version of the channel'));
    });
    const timeout = this.#limits.handshakeTimeout;
    const connection: Connection = new Connection(this.instance, socket, timeout, (reason) => {
      if (connection.isNewer) this.#markNewer(peer, reason);
      this.#dialLater(peer);
      if (this.#isWanted(peer)) this.#announce('unreachable', peer.number, reason);
    });
    peer.attempt = connection;
    socket.once('open', () => {
      connection.attempt(() => {
        const replicas = { own: this.#replica, called: peer.replica };
        dial(connection, this.#endpoint, peer.number, replicas, (heartbeat) =>
          this.#open(connection, peer.replica, heartbeat),
        );
      });
    });
  }

  #markNewer(peer: Peer, reason: string): void {
    if (peer.isNewer) return;
    peer.isNewer = true;
    this.#announce('newer', { issuer: peer.number, replica: peer.replica, reason });
  }

  #dialLater(peer: Peer): void {
    if (!peer.address || !this.#isWanted(peer)) return;
    peer.redial = setTimeout(() => this.#dial(peer), peer.limiter.nextDelay());
  }

  #open(connection: Connection, replica: number, heartbeat?: Uint8Array): void {
    const channel = new Channel(connection, replica, this.#limits);
    if (heartbeat) channel.readHeartbeat(heartbeat);
    const peer = this.#peers.get(channel.peer)?.[replica - 1];
    if (!peer?.limiter.admit())
      return connection.close('The peer is excluded, or opens channels too often.');
    peer.channel?.close('A new channel replaces this one.');
    // A listener of that event may have excluded the peer or closed the mesh.
    if (!this.#isWanted(peer)) return connection.close('The peer is excluded.');

    peer.channel = channel;
    peer.isNewer = false;
    channel.start({
      message: (topic, bytes) => this.#deliver(connection, 'message', channel, topic, bytes),
      close: (reason) => {
        peer.channel = undefined;
        peer.release = channel.release;
        if (connection.isNewer) this.#markNewer(peer, reason);
        this.#dialLater(peer);
        this.#announce('close', channel, reason);
      },
    });
    this.#deliver(connection, 'open', channel);
  }

  /** Calls listeners while the connection stays open, so that none hears of it after `close`. */
  #deliver<Name extends 'open' | 'message'>(
    connection: Connection,
    name: Name,
    ...values: MeshEvents[Name]
  ): void {
    for (const listener of this.rawListeners<keyof MeshEvents>(name)) {
      connection.attempt(() => void Reflect.apply(listener, this, values));
    }
  }

  /** Calls every listener even if one throws: each has its own state to clear. */
  #announce<Name extends 'close' | 'unreachable' | 'newer'>(
    name: Name,
    ...values: MeshEvents[Name]
  ): void {
    for (const listener of this.rawListeners<keyof MeshEvents>(name)) {
      try {
        Reflect.apply(listener, this, values);
      } catch (error) {
        process.emitWarning(`A listener for '${name}' of a peer failed: ${messageOf(error)}`);
      }
    }
  }
}

function peerAddress(url: string, path: string, issuer: number): URL {
  const address = URL.parse(url);
  if (!address || !/^(ws|http)s?:$/.test(address.protocol) || address.href.includes('#')) {
    const message = `The address of issuer ${issuer} is not a WebSocket URL. Write it like wss://issuer.example.`;
    throw new QuorateError('invalid-argument', message, { issuer });
  }
  address.pathname = `${address.pathname.replace(/\/$/, '')}/${path}`;
  return address;
}
