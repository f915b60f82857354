import { DIGEST_BYTES } from '@quorate/sdk/internal/boundary';
import { concat, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { hasCode } from '../errors.js';
import { Topic, type Channel } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import { newerRelease } from '../release.js';

/** A frame is its type, the request's digest, and a message of that exchange, if any. */
const [FIRST, SECOND, WITHDRAW] = [0, 1, 2];
const HEADER_BYTES = 1 + DIGEST_BYTES;

/** A peer may get a request before we do. This much is kept for it, the oldest dropped first. */
const MAX_EARLY_FRAMES = 1024;
const MAX_EARLY_BYTES = 8192;

/** A request, and its other signers. */
export interface Route {
  digest: Uint8Array;
  peers: readonly number[];
  /** Of each peer. */
  replicas: readonly number[];
}

/** One session's messages to and from its peers. */
export class SigningExchange {
  readonly #received: Map<number, Uint8Array[]>;
  readonly #ended = new AbortController();
  #round = FIRST;
  #wake: (() => void) | undefined;

  constructor(
    private readonly mesh: Mesh,
    readonly route: Route,
  ) {
    this.#received = new Map(route.peers.map((peer) => [peer, []]));
  }

  /** Aborts with the reason for which the session cannot go on. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** The peers that still owe a message for the current round. */
  get late(): number[] {
    return this.route.peers.filter((peer) => !this.#received.get(peer)?.[this.#round]);
  }

  /** Sends one message to each peer, and waits for one from each. */
  async sendAndReceive(messages: readonly Uint8Array[]): Promise<Uint8Array[]> {
    this.#send(this.#round, messages);
    while (this.late.length > 0 && !this.signal.aborted) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    this.signal.throwIfAborted();
    const round = this.#round++;
    return this.route.peers.flatMap((peer) => this.#received.get(peer)?.[round] ?? []);
  }

  /** Tells the peers not to wait for us (steps 7 and 14 of the paper's Protocol 4.1). */
  withdraw(): void {
    this.#send(WITHDRAW, []);
  }

  fail(reason: QuorateError): void {
    this.#ended.abort(reason);
    this.#wake?.();
  }

  uses({ peer, replica }: Channel): boolean {
    return this.route.replicas[this.route.peers.indexOf(peer)] === replica;
  }

  receive(channel: Channel, frame: Uint8Array): void {
    const { peer } = channel;
    const received = this.#received.get(peer);
    if (!received || !this.uses(channel)) return;
    if (frame[0] === WITHDRAW) {
      this.fail(new QuorateError('unreachable', `issuer ${peer} withdrew.`, { issuer: peer }));
    } else if (frame[0] === received.length) {
      received.push(frame.subarray(HEADER_BYTES));
      this.#wake?.();
    } else {
      const message = `issuer ${peer} sent a message out of turn.`;
      this.fail(new QuorateError('misbehaviour', message, { issuer: peer }));
    }
  }

  #send(type: number, messages: readonly Uint8Array[]): void {
    for (const [index, peer] of this.route.peers.entries()) {
      const frame = concat(
        Uint8Array.of(type),
        this.route.digest,
        messages[index] ?? new Uint8Array(),
      );
      this.mesh.channel(peer, this.route.replicas[index])?.send(Topic.signing, frame);
    }
  }
}

/** Routes the peers' frames to the sessions in progress. */
export class ExchangeRouter {
  readonly #open = new Map<string, SigningExchange>();
  readonly #early = new Map<Channel, Map<string, Uint8Array>>();

  constructor(private readonly mesh: Mesh) {
    mesh.on('message', (channel, topic, frame) => {
      if (topic === Topic.signing) this.#receive(channel, frame);
    });
    mesh.on('close', (channel) => {
      const { peer } = channel;
      this.#early.delete(channel);
      const lost = new QuorateError('unreachable', `the link to issuer ${peer} was lost.`, {
        issuer: peer,
      });
      for (const exchange of this.#open.values()) {
        if (exchange.uses(channel)) exchange.fail(lost);
      }
    });
  }

  /** Runs one session. If it throws, the peers are told. */
  async run<T>(route: Route, session: (exchange: SigningExchange) => Promise<T>): Promise<T> {
    const key = toHex(route.digest);
    if (this.#open.has(key)) {
      throw new QuorateError('replayed', 'this request is already running; make a new one.');
    }
    const exchange = new SigningExchange(this.mesh, route);
    this.#open.set(key, exchange);
    for (const [channel, early] of this.#early) {
      const frame = early.get(key);
      early.delete(key);
      if (frame) exchange.receive(channel, frame);
    }
    try {
      return await session(exchange);
    } catch (error) {
      // The wallet enrols only if every signer asks for it, so the peers must get as far as we did.
      if (!hasCode(error, 'not-enrolled')) exchange.withdraw();
      throw error;
    } finally {
      this.#open.delete(key);
    }
  }

  /** Tells the peers that no session will run here for this request, unless one does. */
  withdraw(route: Route): void {
    const key = toHex(route.digest);
    if (this.#open.has(key)) return;
    for (const early of this.#early.values()) early.delete(key);
    new SigningExchange(this.mesh, route).withdraw();
  }

  #receive(channel: Channel, frame: Uint8Array): void {
    const [type = FIRST] = frame;
    if (type > WITHDRAW) throw newerRelease('a signing message of an unknown type');
    if (frame.length < HEADER_BYTES) return channel.close('it sent a malformed signing frame');
    const key = toHex(frame.subarray(1, HEADER_BYTES));
    const exchange = this.#open.get(key);
    if (exchange) {
      exchange.receive(channel, frame);
    } else if (type !== SECOND && frame.length <= MAX_EARLY_BYTES) {
      const early = this.#early.get(channel) ?? new Map<string, Uint8Array>();
      this.#early.set(channel, early.set(key, frame));
      if (early.size > MAX_EARLY_FRAMES) early.delete(leastNeeded(early));
    }
  }
}

/** Anyone can make a peer withdraw, by sending it a bad request, so withdrawals make room first. */
function leastNeeded(early: ReadonlyMap<string, Uint8Array>): string {
  const [oldest = ''] = early.keys();
  const withdrawals = [...early].filter(([, frame]) => frame[0] === WITHDRAW);
  return (withdrawals.length > MAX_EARLY_FRAMES / 8 && withdrawals[0]?.[0]) || oldest;
}
