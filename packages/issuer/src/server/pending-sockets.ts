import type { Socket } from 'node:net';

import { networkOf } from '@quorate/sdk/internal/node';

import type { Limits } from '../types/options.js';

interface PendingSocket {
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
export class PendingSockets {
  readonly #byName = new Map<string, PendingSocket>();
  readonly #byNetwork = new Map<string, Set<PendingSocket>>();

  constructor(
    private readonly limits: Limits,
    private readonly onCut: (cause: 'connections' | 'slow') => void,
  ) {}

  add(socket: Socket): void {
    const name = nameOf(socket);
    // A connection that was reset at once has no address, or has left its own to a successor.
    this.#remove(this.#byName.get(name))?.destroy();
    if (socket.remoteAddress === undefined) return void socket.destroy();
    if (this.#byName.size >= this.limits.handshakes) this.#makeRoom();

    const network = networkOf(socket.remoteAddress);
    const timer = setTimeout(() => this.#cut(pending, 'slow'), this.limits.handshakeTimeout);
    const pending: PendingSocket = { socket, name, network, timer };
    this.#byName.set(name, pending);
    this.#byNetwork.set(
      network,
      (this.#byNetwork.get(network) ?? new Set<PendingSocket>()).add(pending),
    );
    socket.once('close', () => this.#remove(pending));
  }

  /** Takes the socket that was added, or the TLS socket on top of it. */
  delete(socket: Socket): void {
    this.#remove(this.#byName.get(nameOf(socket)));
  }

  close(): void {
    for (const pending of this.#byName.values()) this.#remove(pending)?.destroy();
  }

  #makeRoom(): void {
    let largest = new Set<PendingSocket>();
    for (const group of this.#byNetwork.values()) if (group.size > largest.size) largest = group;
    const [oldest] = largest;
    this.#cut(oldest, 'connections');
  }

  #cut(pending: PendingSocket | undefined, cause: 'connections' | 'slow'): void {
    this.#remove(pending)?.destroy();
    this.onCut(cause);
  }

  #remove(pending: PendingSocket | undefined): Socket | undefined {
    const group = pending && this.#byNetwork.get(pending.network);
    if (!pending || !group?.delete(pending)) return undefined;
    if (group.size === 0) this.#byNetwork.delete(pending.network);
    this.#byName.delete(pending.name);
    clearTimeout(pending.timer);
    return pending.socket;
  }
}

function nameOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return [localAddress, remoteAddress, remotePort].join(' ');
}
