import type { Socket } from 'node:net';

import { networkOf } from './address.js';
import type { Limits } from './options.js';

interface Visitor {
  socket: Socket;
  name: string;
  network: string;
  timer: NodeJS.Timeout;
}

/**
 * Holds the TCP connections that are nobody's yet: those in their TLS handshake or HTTP request,
 * and those that were turned away and have not left. When it is full, the address with most loses
 * its oldest, since refusing the newest would let idle sockets lock the peers out.
 */
export class Lobby {
  readonly #limits: Limits;
  readonly #onCut: (cause: 'connections' | 'slow') => void;
  readonly #visitors = new Map<string, Visitor>();
  readonly #byNetwork = new Map<string, Set<Visitor>>();

  constructor(limits: Limits, onCut: (cause: 'connections' | 'slow') => void) {
    this.#limits = limits;
    this.#onCut = onCut;
  }

  enter(socket: Socket): void {
    const name = nameOf(socket);
    // A connection that was reset at once has no address, or has left its own to a successor.
    this.#remove(this.#visitors.get(name))?.destroy();
    if (socket.remoteAddress === undefined) return void socket.destroy();
    if (this.#visitors.size >= this.#limits.handshakes) this.#makeRoom();

    const network = networkOf(socket.remoteAddress);
    const timer = setTimeout(() => this.#cut(visitor, 'slow'), this.#limits.handshakeTimeout);
    const visitor: Visitor = { socket, name, network, timer };
    this.#visitors.set(name, visitor);
    this.#byNetwork.set(network, (this.#byNetwork.get(network) ?? new Set<Visitor>()).add(visitor));
    socket.once('close', () => this.#remove(visitor));
  }

  /** Takes the socket that entered, or the TLS socket on top of it. */
  leave(socket: Socket): void {
    this.#remove(this.#visitors.get(nameOf(socket)));
  }

  close(): void {
    for (const visitor of this.#visitors.values()) this.#remove(visitor)?.destroy();
  }

  #makeRoom(): void {
    let largest = new Set<Visitor>();
    for (const group of this.#byNetwork.values()) if (group.size > largest.size) largest = group;
    const [oldest] = largest;
    this.#cut(oldest, 'connections');
  }

  #cut(visitor: Visitor | undefined, cause: 'connections' | 'slow'): void {
    this.#remove(visitor)?.destroy();
    this.#onCut(cause);
  }

  #remove(visitor: Visitor | undefined): Socket | undefined {
    const group = visitor && this.#byNetwork.get(visitor.network);
    if (!visitor || !group?.delete(visitor)) return undefined;
    if (group.size === 0) this.#byNetwork.delete(visitor.network);
    this.#visitors.delete(visitor.name);
    clearTimeout(visitor.timer);
    return visitor.socket;
  }
}

function nameOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return [localAddress, remoteAddress, remotePort].join(' ');
}
